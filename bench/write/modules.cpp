// usage: modules
// What attaching costs, and a write to many attached modules. The files that are linked after this one share
// the variables v0, v1 and so on, and each module has only the first.
#include <cuda.h>

#include <cuconst/cuconst.hpp>

#include "race.hpp"

namespace {

CUmodule new_module() {
  CUmodule module = nullptr;
  must(static_cast<cudaError_t>(
      cuModuleLoadData(&module, ".version 7.0\n.target sm_50\n.address_size 64\n.const .b32 v0;")));
  return module;
}

// The median of 31 times.
double time_of(const std::function<void()>& work) {
  std::vector<double> times;
  for (int i = 0; i < 31; ++i) {
    const double start = microseconds();
    work();
    times.push_back(microseconds() - start);
  }
  return median(times);
}

}  // namespace

// Prints the microseconds to attach and detach a module, to write with 100 and with 1,000 attached, and to
// attach and detach one more then.
int main() try {
  must(cudaFree(nullptr));
  const auto value = cuconst::find("v0").as<int>();
  cuconst::set(value, 1);
  CUmodule first = new_module();
  std::printf("%.1f", time_of([&] { static_cast<void>(cuconst::attach(first)); }));
  std::vector<cuconst::attachment> joined;
  for (const std::size_t count : {100, 1000}) {
    while (joined.size() < count) joined.push_back(cuconst::attach(new_module()));
    std::printf(" %.1f", time_of([&] { cuconst::set(value, 2); }));
  }
  std::printf(" %.1f\n", time_of([&] { static_cast<void>(cuconst::attach(first)); }));
  return cuconst::get(value) == 2 ? 0 : 1;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
