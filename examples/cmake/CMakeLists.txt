# Build hello.c against an installed bindmap with CMake:
#   cmake -S examples/cmake -B hello-build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build hello-build
cmake_minimum_required(VERSION 3.13)
project(hello C)

# bindmap-mpi brings along the flags of the MPI that it was built for.
find_package(PkgConfig REQUIRED)
pkg_check_modules(BINDMAP REQUIRED IMPORTED_TARGET bindmap-mpi)

add_executable(hello ../hello.c)
target_link_libraries(hello PRIVATE PkgConfig::BINDMAP)
