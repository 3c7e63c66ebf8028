// Gives a variable one value in every file. Put the macros at namespace scope, in a header that any .cu or
// .cpp file includes. Kernels read the plain variable. cudaMemcpyToSymbol writes it, and so does
// <cuconst/cuconst.hpp>. This header compiles as C++11 and under NVRTC, and may be included under #pragma
// pack, inside extern "C" and after a project's own macros.
#pragma once

#include <cuconst/detail/config.hpp>
#include <cuconst/version.hpp>

#if CUCONST_DETAIL_IS_MODULE
#include <cuconst/detail/in_module.hpp>
#else
#include <cuconst/detail/registration.hpp>
#if CUCONST_DETAIL_IS_WINDOWS
#include <cuconst/detail/windows_calls.hpp>
#endif
#endif

// Shares a __constant__ or __device__ variable that is already declared, or one instance of a variable
// template.
#define CUCONST_SHARE(...) CUCONST_DETAIL_SHARE(__COUNTER__, __VA_ARGS__)

// CUCONST(type, name) or CUCONST(type, name, initial value): declares a variable in constant memory and
// shares it.
#define CUCONST(type, ...) \
  CUCONST_DETAIL_DEFINE(__COUNTER__, CUCONST_DETAIL_CONSTANT, CUCONST_IN_CONSTANT, type, __VA_ARGS__)

// The same in global memory, for what 64 KB cannot hold.
#define CUCONST_DEVICE(type, ...) \
  CUCONST_DETAIL_DEFINE(__COUNTER__, CUCONST_DETAIL_DEVICE, CUCONST_IN_GLOBAL, type, __VA_ARGS__)
