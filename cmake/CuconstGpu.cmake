# Sets the variable `result` to CUDA or HIP: what CUCONST_GPU says, or else HIP for a project that compiles only
# that: by CMake's HIP language, by linking hip::device, or with one of ROCm's compilers for C++.
function(cuconst_choose_gpu result)
  set(gpu CUDA)
  if(CUCONST_GPU MATCHES "^(CUDA|HIP)$")
    set(gpu ${CUCONST_GPU})
  elseif(CUCONST_GPU AND NOT CUCONST_GPU MATCHES "^AUTO$")
    message(FATAL_ERROR "cuconst: CUCONST_GPU is '${CUCONST_GPU}'; it can be CUDA, HIP or AUTO")
  elseif((CMAKE_HIP_COMPILER_LOADED OR TARGET hip::device OR CMAKE_CXX_COMPILER MATCHES "(hipcc|amdclang)[^/]*$")
      AND NOT CMAKE_CUDA_COMPILER_LOADED AND NOT "${CMAKE_HIP_PLATFORM}${HIP_PLATFORM}$ENV{HIP_PLATFORM}" MATCHES "nvidia")
    set(gpu HIP)
  endif()
  set(${result} ${gpu} PARENT_SCOPE)
endfunction()
