# Build hello.c against an installed bindmap with CMake:
#   cmake -S examples/cmake -B hello-build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build hello-build
# CMAKE_PREFIX_PATH is not needed if PREFIX/bin is in PATH, or if bindmap's module is loaded.
cmake_minimum_required(VERSION 3.13)
project(hello C)

find_package(bindmap 0.2 REQUIRED)

# bindmap::mpi brings along the flags of the MPI that it was built for.
add_executable(hello ../hello.c)
target_link_libraries(hello PRIVATE bindmap::mpi)
