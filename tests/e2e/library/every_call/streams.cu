#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include "table.cuh"

namespace {

void by_the_runtime(int* const to) {
  ARRIVES(1, cudaMemcpy(to + 1, next.on_device, 4, cudaMemcpyDeviceToDevice));
  ARRIVES(4, cudaMemcpy2D(to, 16, next.pinned, 4, 4, 2, cudaMemcpyDefault));
  EXPECT(far_table(1) != next.value);
  ARRIVES(4, cudaMemcpy2DAsync(to, 16, next.on_device, 4, 4, 2, cudaMemcpyDefault, stream));
  const cudaMemcpy3DParms rows = two_rows();
  ARRIVES(4, cudaMemcpy3D(&rows));
  ARRIVES(4, cudaMemcpy3DAsync(&rows, stream));
  ARRIVES(0, cudaMemcpyPeer(to, 0, next.on_device, 0, 4));
  ARRIVES(0, cudaMemcpyPeerAsync(to, 0, next.on_device, 0, 4, stream));
  cudaMemcpy3DPeerParms of_peers{};
  of_peers.dstPtr = rows.dstPtr;
  of_peers.srcPtr = {next.on_device, 4, 4, 2};
  of_peers.extent = rows.extent;
  ARRIVES(4, cudaMemcpy3DPeer(&of_peers));
  ARRIVES(4, cudaMemcpy3DPeerAsync(&of_peers, stream));
  ARRIVES(0, cudaMemcpyFromArray(to, next.array, 0, 0, 4, cudaMemcpyDeviceToDevice));
  ARRIVES(4, cudaMemcpy2DFromArrayAsync(to, 16, next.array, 0, 0, 4, 2, cudaMemcpyDeviceToDevice, stream));
  ARRIVES(7, cudaMemset(to, next.value, 32));
  ARRIVES(4, cudaMemset2DAsync(to, 16, next.value, 4, 2, stream));
  ARRIVES(4, cudaMemset3D(rows.dstPtr, next.value, rows.extent));
  EXPECT(cudaMemset(to + 7, 0, 8) == cudaErrorInvalidValue && cudaGetLastError() == cudaErrorInvalidValue);
}

void in_batches([[maybe_unused]] int* const to) {
#if CUDART_VERSION >= 13000
  int* plain = nullptr;
  OK(cudaMallocHost(&plain, 8));
  void* const targets[] = {plain, to + 2, plain + 1, to + 3};
  const void* const from[] = {next.on_device, next.pinned, next.on_device, next.on_device};
  const size_t sizes[] = {4, 4, 4, 4};
  size_t first = 0;
  cudaMemcpyAttributes in_order{};
  in_order.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  ARRIVES(2, cudaMemcpyBatchAsync(targets, from, sizes, 4, &in_order, &first, 1, stream));
  EXPECT(far_table(3) == next.value && plain[0] == next.value && plain[1] == next.value);

  cudaMemcpy3DBatchOp rows{};
  rows.dst.type = rows.src.type = cudaMemcpyOperandTypePointer;
  rows.dst.op.ptr = {to, 16, 2, {}};
  rows.src.op.ptr = {next.pinned, 4, 2, {}};
  rows.extent = {4, 2, 1};
  rows.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  ARRIVES(4, cudaMemcpy3DBatchAsync(1, &rows, 0, stream));
#endif
}

void by_the_driver(const CUdeviceptr to) {
  CUcontext context = nullptr;
  OK(cuCtxGetCurrent(&context));
  ARRIVES(0, cuMemcpyHtoD(to, &next.value, 4));
  ARRIVES(1, cuMemcpyHtoDAsync(to + 4, next.pinned, 4, stream));
  ARRIVES(0, cuMemcpyDtoD(to, as_number(next.on_device), 4));
  ARRIVES(0, cuMemcpyAsync(to, as_number(next.pinned), 4, stream));
  ARRIVES(0, cuMemcpyPeer(to, context, as_number(next.on_device), context, 4));
  ARRIVES(0, cuMemcpyAtoD(to, reinterpret_cast<CUarray>(next.array), 0, 4));
  const auto rows = two_rows_for_driver<CUDA_MEMCPY2D>();
  ARRIVES(4, cuMemcpy2D(&rows));
  ARRIVES(4, cuMemcpy2DUnaligned(&rows));
  auto block = two_rows_for_driver<CUDA_MEMCPY3D>();
  block.Depth = 1;
  ARRIVES(4, cuMemcpy3DAsync(&block, stream));
  ARRIVES(7, cuMemsetD8(to, next.value, 32));
  ARRIVES(7, cuMemsetD16Async(to, next.value, 16, stream));
  ARRIVES(7, cuMemsetD32(to, next.value, 8));
  ARRIVES(4, cuMemsetD2D32Async(to, 16, next.value, 1, 2, stream));
  ARRIVES(1, cuStreamWriteValue32(stream, to + 4, next.value, 0));
}

// Only a kernel of main.cu changes its copy.
void reads() {
  void* own = nullptr;
  int read = 0;
  OK(cudaGetSymbolAddress(&own, counts));
  set_far_count(5);
  OK(cudaStreamSynchronize(stream));
  EXPECT(cudaMemcpyFromSymbol(&read, counts, 4) == cudaSuccess && read == 5);
  set_far_count(6);
  OK(cudaMemcpyAsync(next.pinned, own, 4, cudaMemcpyDefault, stream));
  OK(cudaMemcpyToSymbolAsync(table, own, 4, 0, cudaMemcpyDeviceToDevice, stream));
  EXPECT(far_table(0) == 6 && *next.pinned == 6);
  EXPECT(cuMemcpyDtoH(&read, as_number(own), 4) == CUDA_SUCCESS && read == 6);
}

}  // namespace

void write_on_streams() {
  by_the_runtime(own_table());
  in_batches(own_table());
  by_the_driver(as_number(own_table()));
  reads();
}
