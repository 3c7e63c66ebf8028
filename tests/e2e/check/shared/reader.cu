// Has the kernels that read the variables.
#include "variables.cuh"

CUCONST_SHARE(ambiguous_macro_in_each);
CUCONST_SHARE(bypass_no_macro);

static __global__ void reader_kernel(int* out) {
  const int at = threadIdx.x;
  *out = fine_set + fine_by_symbol + fine_member.second + fine_from_host_file[at] + fine_stand_in +
         fine_by_name + fine_by_handle + fine_by_pointer + *fine_pointer + fine_passed_on +
         outer::fine_nested + fine_by_address + fine_by_cached_address + fine_by_wrapper +
         fine_wrapper_in_host_file + fine_by_graph_node + fine_template_argument +
         *fine_pointer_in_host_file + fine_own_type[at] + fine_table[at] + *fine_own_pointer +
         fine_mirror.first + fine_relayed + outer::fine_by_full_name + fine_read_by_helper + fine_by_hand;
  *out += bypass_symbol + bypass_address + bypass_after_set + bypass_in_host_file + bypass_no_macro +
          kernel_write_read + placeholder_in_host_file + function_pointer_step(at) + ambiguous_macro_in_each;
  *out +=
      split_macro_in_one + split_plain + split_array[at] + *split_pointer + split_text[at] + split_by_address;
  fine_flag = fine_flag_in_host_file = 1;
  atomicAdd(&fine_reduced, 1);
  atomicAdd(&kernel_write_counter, 1);
  atomicAdd(&split_counter, 1);
}

void run_reader(int* out, int value) {
  helper_upload(&fine_by_hand, value);
  cuconst::set(bypass_no_macro, value);
  cudaMemcpyToSymbol(fine_own_pointer, &out, sizeof out);
  reader_kernel<<<1, 1>>>(out);
}
