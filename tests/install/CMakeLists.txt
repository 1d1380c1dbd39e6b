# A user's project, which the install suite builds outside the checkout.
cmake_minimum_required(VERSION 3.13)
project(user C CXX)
find_package(halfcl 0.1 REQUIRED)
find_package(OpenCL REQUIRED)

add_executable(shared own_queue.c)
target_link_libraries(shared halfcl::halfcl OpenCL::OpenCL)
add_executable(static version.cpp)
target_link_libraries(static halfcl::static)
