// Every call in the manual.
#include <cstdio>
#include <cuconst/cuconst.hpp>

#include "steps.cuh"

extern "C" int read_steps();

namespace {

void show() {
  cudaDeviceSynchronize();
  std::printf("%d ", read_steps());
}

}  // namespace

int main() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cuconst::preload();
  cuconst::set(steps, 1), show();
  cuconst::set(cuconst::ref(steps), 2, cuconst::scatter(stream)), show();
  cuconst::batch().set(steps, 3).commit(cuconst::all_devices), show();
  static_cast<void>(cuconst::hold(steps, 4, stream)), show();
  int value = 5;
  cuconst::memcpy_to_symbol_async(steps, &value, sizeof value), show();
  const cuconst::any_symbol found = cuconst::find("steps");
  found.write(&++value, sizeof value);
  cuconst::restore(), show();
  cuconst::memcpy_from_symbol(&value, steps, sizeof value);
  std::printf("%d %s %zu ", cuconst::get(found.as<int>()) == value ? value : -1, found.name(), found.size());
  std::printf("%d ", cuconst::reduce(steps, [](int left, int right) { return left > right ? left : right; }));
  cudaMemcpyToSymbol(steps, &++value, sizeof value), show();
  try {
    found.write(&value, 1, 4);
  } catch (const cuconst::error& problem) {
    std::puts(problem.code() == cudaErrorInvalidValue ? "refused" : problem.what());
  }
}
