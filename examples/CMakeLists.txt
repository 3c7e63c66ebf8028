# A project of its own, as yours would be. Each program checks its result.
cmake_minimum_required(VERSION 3.25)
project(cuconst_examples LANGUAGES CXX CUDA)

if(NOT TARGET cuconst::cuconst)
  find_package(cuconst REQUIRED)
endif()

add_executable(manager manager/manager.cu manager/fall.cu manager/glide.cu)
add_executable(pass_target pass_target/main.cu pass_target/filters.cu pass_target/kernels.cu)
add_executable(matrix matrix/main.cu matrix/add.cu)
add_executable(aligned_struct aligned_struct/main.cu aligned_struct/upload.cu)
add_executable(by_name by_name/main.cpp by_name/east.cu by_name/up.cu)
foreach(example manager pass_target matrix aligned_struct by_name)
  target_link_libraries(${example} PRIVATE cuconst::cuconst)
endforeach()

add_subdirectory(nvrtc)
add_subdirectory(portable)

# The fault itself, for `cuconst check` to find.
add_executable(broken EXCLUDE_FROM_ALL broken/manager.cu broken/fall.cu broken/glide.cu)
