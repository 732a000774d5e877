# test/install builds these against an installed bindmap.
EXTRA_DIST += examples/hello.c examples/cmake/CMakeLists.txt examples/placement.f90

check_PROGRAMS += examples/threaded_phase
check_PROGRAMS += examples/coupler examples/numa_leaders
