# test/install builds these against an installed bindmap.
EXTRA_DIST += examples/hello.c examples/cmake/CMakeLists.txt examples/placement.f90 \
	examples/shared_table.f90 examples/shared_table.py

check_PROGRAMS += examples/threaded_phase
check_PROGRAMS += examples/coupler examples/numa_leaders examples/shared_table
