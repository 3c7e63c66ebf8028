// One more copy of each variable. NAME is the function that gives this file.
#include "variables.cuh"

namespace {

const void* symbol(int which) {
  const void* const all[] = {tiny, wide, flags, table};
  return all[which];
}

__global__ void probe_kernel(probe asked, int which) {
  if (asked.is_store) return store_for(asked, which == 2 ? flags : table);
  if (which == 0) load_for(asked, tiny);
  if (which == 1) load_for(asked, wide);
  if (which == 2) load_for(asked, flags);
  if (which == 3) load_for(asked, table);
}

cudaError_t forgotten(cudaError_t status) { return cudaGetLastError(), status; }

}  // namespace

extern "C" file NAME() {
  return {symbol,
          [](int which, probe asked, cudaStream_t stream) {
            asked.placeholder = symbol(which);
            probe_kernel<<<1, dim3(1, 1, probe_depth), 0, stream>>>(asked, which);
            return cudaGetLastError();
          },
          [](void** result, const void* of) { return cudaGetSymbolAddress(result, of); },
          [](const void* to, const void* from, size_t count, size_t offset, cudaStream_t stream) {
            return forgotten(cudaMemcpyToSymbolAsync(to, from, count, offset, cudaMemcpyDefault, stream));
          },
          [](const void* to, const void* from, size_t count, size_t offset) {
            return forgotten(cudaMemcpyToSymbol(to, from, count, offset, cudaMemcpyDefault));
          },
          [](void* to, const void* from, size_t count, size_t offset, cudaStream_t stream) {
            return forgotten(cudaMemcpyFromSymbolAsync(to, from, count, offset, cudaMemcpyDefault, stream));
          }};
}
