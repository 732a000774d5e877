#!/bin/bash
# Legal programs that use rare corners of MPI. The ranks outnumber the CPUs, and only bindmap makes
# them yield.
# shellcheck source=test/preload/common.sh
. "$(dirname "$0")/common.sh"

! $MPI_CAN_IDLE || rank_prefix=("${without_test_yields[@]}")
job=preload/job_corners

BINDMAP_YIELD=1 cases 4 $job - inter_bcast
# The other MPIs refuse the arguments of the rank that takes no part.
[[ $MPI_NAME$MPI_MAJOR != mpich4 ]] || BINDMAP_YIELD=1 cases 4 $job - inter_reduce
[[ $MPI_HAS_LARGE_COUNTS != yes ]] || BINDMAP_YIELD=1 cases 4 $job - waitall_persistent
[[ -n $SANITIZER_FLAGS ]] || BINDMAP_YIELD=1 BINDMAP_COLLECTIVES=0 cases 2 $job - long_bcast

cases 4 $job - scratch_operand
cases 2 $job - in_place_rest
cases 5 $job - in_place_rest
cases 2 $job - retry
cases 2 $job - equal_calls
OMPI_MCA_mpi_param_check=0 cases 2 $job - no_type
cases 4 $job - same_bits
is "... all of which are served" "$(counts allreduce)" "2400 0"
cases 16 $job - address_space
[[ $MPI_HAS_SESSIONS != yes ]] || cases 3 $job - from_group
rank_prefix=()
# Open MPI 5 alone locks 16 MiB of /dev/shm for each rank.
[[ $MPI_NAME-$MPI_MAJOR == openmpi-5 ]] && shm=128m || shm=64m
[[ -n $SANITIZER_FLAGS ]] || HOSTS_SHM=$shm cases 0,0,0,0 $job - locked_memory
done_testing
