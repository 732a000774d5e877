# A user's project, which packages.sh builds outside the tree. It has examples/hello.c as hello.cpp.
cmake_minimum_required(VERSION 3.19)
project(user C CXX)

# Print whether each request in the list REQUESTS finds the package.
foreach(request ${REQUESTS})
    separate_arguments(words UNIX_COMMAND "${request}")
    find_package(bindmap ${words} QUIET)
    message(STATUS "request ${request}: ${bindmap_FOUND}")
endforeach()

find_package(bindmap REQUIRED)
message(STATUS "built for ${bindmap_MPI} ${bindmap_MPI_MAJOR}")

add_executable(version version.c)
target_link_libraries(version PRIVATE bindmap::bindmap)
add_executable(hello hello.cpp)
target_link_libraries(hello PRIVATE bindmap::mpi)
