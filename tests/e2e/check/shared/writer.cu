// Writes the variables.
#pragma nv_diag_suppress 20091, 20092  // the host reads and writes placeholders on purpose
#include <functional>

#include "variables.cuh"

CUCONST_SHARE(ambiguous_macro_in_each);
CUCONST_SHARE(split_macro_in_one);

static __device__ int doubled(int value) { return 2 * value; }
static __device__ Step doubled_address = doubled;

static __global__ void writer_kernel(int* out) {
  *out = fine_by_hand + *fine_own_pointer;
  atomicAdd(&fine_reduced, 1);
  atomicAdd(&kernel_write_counter, 1);
  fine_mirror_back = fine_passed_on = fine_relayed = kernel_write_read = *out;
}

__attribute__((noinline)) void upload_int(const void* symbol, int value) {
  cudaMemcpyToSymbol(symbol, &value, sizeof value);
}

static void* cached;

__attribute__((noinline)) void write_cached(int value) {
  cudaMemcpy(cached, &value, sizeof value, cudaMemcpyHostToDevice);
}

__attribute__((noinline)) void write_by_address(int value) {
  void* address = nullptr;
  cudaGetSymbolAddress(&address, fine_by_address);
  cudaMemcpy(address, &value, sizeof value, cudaMemcpyHostToDevice);
  cudaGetSymbolAddress(&address, split_by_address);
  cudaMemset(address, 0, sizeof value);
}

__attribute__((noinline)) int use_helper(int value) {
  helper_upload(&fine_by_hand, value);
  helper_upload(&bypass_symbol, value);
  cuconst::set(bypass_after_set, 1);
  helper_upload(&bypass_after_set, value);
  void* address = nullptr;
  cudaGetSymbolAddress(&address, bypass_address);
  helper_clear(sizeof value, address);
  return helper_download(&fine_read_by_helper);
}

int main(int count, char**) {
  int* out = nullptr;
  cudaMalloc(&out, sizeof *out);
  cuconst::set(fine_set, count);
  cuconst::set(fine_member.second, count);
  cuconst::memcpy_to_symbol(fine_stand_in, &count, sizeof count);
  cuconst::find("fine_by_name").write(&count, sizeof count);
  cuconst::find("outer::fine_by_full_name").write(&count, sizeof count);
  cuconst::set(cuconst::ref(fine_by_handle), count);
  for (int turn = 0; turn < count; ++turn) cudaMemcpyToSymbolAsync(fine_by_symbol, &turn, sizeof turn);
  cudaMemcpyToSymbol(fine_pointer, &out, sizeof out);
  upload_int(&fine_by_pointer, count);
  upload(&fine_by_wrapper, &count);
  cudaMemcpyToSymbol<int>(fine_template_argument, &count, sizeof count);
  fine_mirror.first = count;
  cudaMemcpyToSymbol(fine_mirror, &fine_mirror, sizeof fine_mirror);
  cuconst::set(fine_mirror_back, 0);

  write_by_address(use_helper(count));
  cudaGetSymbolAddress(&cached, fine_by_cached_address);
  write_cached(count);
  cudaGraphNode_t node;
  cudaGraphAddMemcpyNodeToSymbol(&node, nullptr, nullptr, 0, fine_by_graph_node, &count, sizeof count, 0,
                                 cudaMemcpyDefault);

  Step step = nullptr;
  cudaMemcpyFromSymbol(&step, doubled_address, sizeof step);
  cudaMemcpyToSymbol(function_pointer_step, &step, sizeof step);

  cudaMemcpyToSymbol(ambiguous_macro_in_each, &count, sizeof count);
  cudaMemcpyToSymbol(bypass_no_macro, &count, sizeof count);
  cudaMemcpyToSymbol(split_macro_in_one, &count, sizeof count);
  cudaMemcpyToSymbol(split_plain, &count, sizeof count);
  cudaMemcpyToSymbolAsync(split_array, &count, sizeof count);
  cudaMemcpyToSymbol(split_text, "new", sizeof "new");
  cudaMemcpyToSymbol(split_pointer, &out, sizeof out);
  cudaMemcpyToSymbol(fine_own_pointer, &out, sizeof out);

  writer_kernel<<<1, 1>>>(out);
  cuconst::set(fine_passed_on, cuconst::reduce(fine_passed_on, std::plus<>()));
  cudaMemcpyFromSymbol(&count, fine_relayed, sizeof count);
  cudaMemcpyToSymbol(fine_relayed, &count, sizeof count);
  run_reader(out, write_from_host_file(count, out));

  size_t size = 0;
  cudaGetSymbolSize(&size, fine_table);
  cudaGetSymbolSize(&size, fine_own_type);
  cudaMemcpyFromSymbol(&count, fine_own_type, size / 4);
  cudaMemcpyFromSymbol(&count, fine_table, size / 4);
  cudaMemcpyFromSymbol(&count, kernel_write_counter, sizeof count);
  cudaMemcpyFromSymbol(&count, fine_flag, sizeof count);
  cudaMemcpyFromSymbol(&count, split_counter, sizeof count);
  cudaMemcpyFromSymbol(&fine_mirror_back, fine_mirror_back, sizeof count);
  return count + fine_mirror_back + cuconst::reduce(fine_reduced, std::plus<>());
}
