// Each variable is named for the rule that must report it, or `fine`.
#pragma once

// main.cu uploads the user's value, after kernels.cu has uploaded a default.
static __constant__ int unread_override;
static __device__ int unread_on_device;
// Each file has a setter, and that of kernels.cu is never called.
static __constant__ int split_forgotten;

// Both files call this one setter, though only one has a kernel that reads it.
static __constant__ int fine_one_setter;
static void set_in_each_file(int value) { cudaMemcpyToSymbol(fine_one_setter, &value, sizeof value); }
// Each file uploads it in its own way, and reads it.
static __constant__ int fine_both_read;
// main.cu uploads it beside one that it needs.
static __constant__ int fine_beside_useful;
// The host keeps a value in its own copy.
static __device__ int fine_read_back;
// The setter of kernels.cu is never called, but nor is the function that launches the reader.
static __constant__ int fine_retired;

void set_defaults(int value);
int* getter();
int& reference();
const void* void_getter();
int* dereferenced();
void launch(int* out);
