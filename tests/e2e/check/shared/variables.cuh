// One program with many ways to use a variable in files that include cuconst's headers. A variable's name
// starts with the rule that must report it, or with `fine`.
#pragma once
#include <cuconst/cuconst.hpp>

struct Pair {
  int first, second;
};

// The library takes each write of these to every copy.
CUCONST(int, fine_set);
CUCONST(int, fine_by_symbol, 7);
CUCONST(Pair, fine_member);
CUCONST(int[4], fine_from_host_file);
CUCONST(int, fine_stand_in);
CUCONST(int, fine_by_name);
CUCONST(int, fine_by_pointer);
CUCONST(int, fine_by_handle);
CUCONST(int, fine_by_address);
CUCONST(int, fine_by_cached_address);
CUCONST(int, fine_by_wrapper);
CUCONST(int, fine_wrapper_in_host_file);
CUCONST(int, fine_by_graph_node);
CUCONST(int, fine_template_argument);
CUCONST(int*, fine_pointer_in_host_file);
CUCONST_DEVICE(int*, fine_pointer);
CUCONST_DEVICE(int, fine_reduced);
CUCONST_DEVICE(int, fine_passed_on);
CUCONST_DEVICE(int, fine_relayed);
CUCONST_DEVICE(Pair, fine_mirror);  // the host keeps its own value in the placeholders of these two
CUCONST_DEVICE(int, fine_mirror_back);
namespace outer {
static __constant__ int fine_nested;
CUCONST_SHARE(fine_nested);
CUCONST(int, fine_by_full_name);
}  // namespace outer

// One file's kernel sets each of these, and CUDA's read finds that copy.
CUCONST_DEVICE(int, fine_flag);
CUCONST_DEVICE(int, fine_flag_in_host_file);

// These go to a library that is not linked with cuconst. It only reads the first, and each file hands it the
// second.
CUCONST(int, fine_read_by_helper, 7);
CUCONST(int, fine_by_hand);
CUCONST(int, bypass_symbol);
CUCONST(int, bypass_address);
CUCONST(int, bypass_after_set);
CUCONST(int, bypass_in_host_file);

CUCONST_DEVICE(int, kernel_write_read);
CUCONST_DEVICE(int, kernel_write_counter);
CUCONST(int, placeholder_in_host_file);

using Step = int (*)(int);
CUCONST(Step, function_pointer_step);

#ifdef __CUDACC__
// Each .cu file has the macro for this one, and only one has it for the next two.
static __constant__ int ambiguous_macro_in_each;
static __constant__ int split_macro_in_one;
static __constant__ int bypass_no_macro;

// These are not shared, but their calls pass through the wrappers too.
static __constant__ int split_plain = 7;
static __constant__ int split_array[4] = {7};
static __constant__ char split_text[8] = "old";
static __constant__ int split_by_address = 7;
static __device__ int* split_pointer;
static __device__ int split_counter;
static __constant__ int fine_table[4] = {1, 2, 3, 4};
static __device__ int* fine_own_pointer;
static __constant__ double fine_own_type[2] = {1, 2};
#endif

void upload(const void* symbol, const void* value);
void helper_upload(const void* symbol, int value);
void helper_clear(int bytes, void* address);
int helper_download(const void* symbol);
int write_from_host_file(int value, int* pointer);
void run_reader(int* out, int value);
