// The differential test's variables, and what each of its .cu files offers. The oracle is one of those files,
// built with ORACLE, so that it has plain variables of its own.
#pragma once

#include <cuda_runtime.h>

#include "fake/probe.hpp"

constexpr int variable_count = 4;
constexpr unsigned sizes[variable_count] = {64, 6000, 256, 600000};
constexpr const char* names[variable_count] = {"tiny", "wide", "flags", "table"};
constexpr int first_in_global_memory = 2;

#ifdef ORACLE
static __constant__ unsigned char tiny[sizes[0]];
static __constant__ unsigned char wide[sizes[1]] = {1, 2, 3};
static __device__ unsigned char flags[sizes[2]] = {4, 5, 6};
static __device__ unsigned char table[sizes[3]];
#else
#include <cuconst/declare.hpp>
CUCONST(unsigned char[sizes[0]], tiny);
static __constant__ unsigned char wide[sizes[1]] = {1, 2, 3};
CUCONST_SHARE(wide);
static __device__ unsigned char flags[sizes[2]] = {4, 5, 6};
CUCONST_SHARE(flags);
CUCONST_DEVICE(unsigned char[sizes[3]], table);
#endif

// These run in the file's own executable or plug-in, and so go to its runtime.
struct file {
  const void* (*symbol)(int which);
  cudaError_t (*launch)(int which, probe asked, cudaStream_t stream);
  cudaError_t (*address)(void** result, const void* symbol);
  cudaError_t (*upload)(const void* symbol, const void* from, size_t count, size_t offset,
                        cudaStream_t stream);
  cudaError_t (*upload_and_wait)(const void* symbol, const void* from, size_t count, size_t offset);
  cudaError_t (*download)(void* to, const void* symbol, size_t count, size_t offset, cudaStream_t stream);
};
