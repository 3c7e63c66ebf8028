// Scenes for each way of writing a copy.
#include "stage.cuh"

namespace {

// Gives both copies 1 by `write`, and then only the left one 2.
template <class Write>
auto going_stale(Write write) {
  return [write](const side& left, const side& right) {
    write(left, 1);
    write(right, 1);
    write(left, 2);
    REQUIRE(read(left) == 2 && read(right) == 1);
  };
}

// Gives both copies 1, and then 2: the left one plainly, and the right one from device memory by `forward`.
template <class Forward>
auto catching_up(Forward forward) {
  return [forward](const side& left, const side& right) {
    set_both(left, right, 1);
    set(left, 2);
    REQUIRE(read(left) == 2);
    forward(address_of(right), answer);
    REQUIRE(read(right) == 2);
  };
}

CUdeviceptr number_in(const side& copy) {
  return reinterpret_cast<CUdeviceptr>(address_of(copy)) + number_offset;
}

void partially(const side& copy, int number) {
  OK(cudaMemcpyToSymbolAsync(copy.symbol, &number, sizeof number, number_offset, cudaMemcpyHostToDevice,
                             stream));
}

void by_address(const side& copy, int number) { OK(cuMemcpyHtoD(number_in(copy), &number, sizeof number)); }

void from_pinned(const side& copy, int number) {
  *pinned = with(number);
  OK(cudaMemcpyAsync(address_of(copy), pinned, sizeof(value), cudaMemcpyHostToDevice, stream));
  OK(cudaStreamSynchronize(stream));
}

void of_default_kind(const side& copy, int number) {
  OK(cudaMemcpyToSymbol(copy.symbol, &number, sizeof number, number_offset, cudaMemcpyDefault));
}

void batched(const side& copy, int number) {
#if CUDART_VERSION >= 13000
  void* to[] = {answer, reinterpret_cast<void*>(number_in(copy))};
  const void* from[] = {&number, &number};
  size_t sizes[] = {sizeof number, sizeof number};
  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderDuringApiCall;
  OK(cudaMemcpyBatchAsync(to, from, sizes, 2, attributes, stream));
#else
  by_address(copy, number);
#endif
}

void as_stream_value(const side& copy, int number) {
  OK(cuStreamWriteValue32(stream, number_in(copy), number, 0));
}

void as_stream_batch(const side& copy, int number) {
  CUstreamBatchMemOpParams operation{};
  operation.writeValue.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32;
  operation.writeValue.address = number_in(copy);
  operation.writeValue.value = number;
  OK(cuStreamBatchMemOp(stream, 1, &operation, 0));
}

void as_fill(const side& copy, int number) { OK(cudaMemset(&address_of(copy)->parts[1], number, 1)); }

void as_rows(const side& copy, int number) {
  const int rows[2][2] = {{0, -1}, {number, -1}};
  OK(cudaMemcpy2D(address_of(copy), sizeof(int), rows, sizeof rows[0], sizeof(int), 2,
                  cudaMemcpyHostToDevice));
}

struct move {
  char padding;
  const value* from;
  value* to;
};

__global__ void make_move(char, move what) { *what.to = *what.from; }
// A cubin describes parameters of over 4 KB in another form.
struct filler {
  char bytes[CUDART_VERSION >= 12010 ? 20000 : 1];
};
__global__ void make_late_move(filler, move what) { *what.to = *what.from; }
__global__ void make_stored_move(const move* what) { *what->to = *what->from; }

void on_device(value* to, const value* from) {
  OK(cudaMemcpy(to, from, sizeof *to, cudaMemcpyDeviceToDevice));
}

void as_if_from_host(value* to, const value* from) {
  OK(cudaMemcpy(to, from, sizeof *to, cudaMemcpyHostToDevice));
}

void by_kernel(value* to, const value* from) { make_move<<<1, 1>>>(0, {0, from, to}); }

void by_large_kernel(value* to, const value* from) { make_late_move<<<1, 1>>>({}, {0, from, to}); }

void by_stored_pointer(value* to, const value* from) {
  const move what{0, from, to};
  move* stored = nullptr;
  OK(cudaMalloc(&stored, sizeof what));
  OK(cudaMemcpy(stored, &what, sizeof what, cudaMemcpyHostToDevice));
  make_stored_move<<<1, 1>>>(stored);
}

void through_pinned(value* to, const value* from) {
  *pinned = with(1);
  OK(cudaMemcpyAsync(pinned, from, sizeof *to, cudaMemcpyDeviceToHost, stream));
  OK(cudaMemcpyAsync(to, pinned, sizeof *to, cudaMemcpyHostToDevice, stream));
}

void refused(const side& left, const side& right) {
  set_both(left, right, 1);
  const value too_much[2] = {with(2), with(2)};
  REQUIRE(cudaMemcpyToSymbol(left.symbol, too_much, sizeof too_much) != cudaSuccess);
  cudaGetLastError();
  REQUIRE(read(left) == 1 && read(right) == 1);
}

}  // namespace

void play_writes() {
  PLAY(going_stale(set), stale_plain);
  PLAY(going_stale(set), stale_global);
  PLAY(going_stale(partially), stale_partial);
  PLAY(going_stale(by_address), stale_by_address);
  PLAY(going_stale(from_pinned), stale_pinned);
  PLAY(going_stale(of_default_kind), stale_default_kind);
  PLAY(going_stale(batched), stale_batch);
  PLAY(going_stale(as_stream_value), stale_stream_value);
  PLAY(going_stale(as_stream_batch), stale_stream_batch);
  PLAY(going_stale(as_fill), stale_fill);
  PLAY(going_stale(as_rows), stale_rows);
  PLAY(catching_up(on_device), clean_device_source);
  PLAY(catching_up(as_if_from_host), clean_disguised_device_source);
  PLAY(catching_up(by_kernel), clean_written_by_kernel);
  PLAY(catching_up(by_large_kernel), clean_long_parameters);
  PLAY(catching_up(by_stored_pointer), clean_pointer_in_memory);
  PLAY(catching_up(through_pinned), clean_source_filled_later);
  PLAY(refused, clean_refused_write);
}
