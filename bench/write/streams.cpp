// Writes on streams, and calls that concern no shared variable.
#include <unistd.h>

#include <fstream>

#include "ways.hpp"

namespace {

std::vector<unsigned> data(value_words);

void race_writes(std::size_t size, cudaStream_t stream, unsigned* wrong) {
  std::vector<runner> runners;
  for (const way& how : ways_to_write(size, stream))
    runners.push_back({how.name, [=](unsigned step) { how.step(data.data(), size, step, stream, wrong); }});
  race(label(stream != nullptr ? "stream" : "legacy", size), runners, files().size() > 4 ? 15 : 31, 60);
}

// Each thread has its own stream.
void race_threads() {
  constexpr int writes = 12800;
  const auto from = [](int threads) {
    return [=](unsigned) {
      on_threads(threads, [=](cudaStream_t stream) {
        for (int i = 0; i < writes / threads; ++i)
          must(cudaMemcpyToSymbolAsync(files()[0].symbols[0], data.data(), 64, 0, up, stream));
      });
    };
  };
  race(label("12,800 writes", 64), {{"one thread", from(1)}, {"64 threads", from(64)}}, 5, 1);
}

void race_large_writes(cudaStream_t stream) {
  void* pinned = nullptr;
  must(cudaMallocHost(&pinned, large_size));
  const auto loop = [=](unsigned) {
    for (const file& each : plain_files())
      must(__real_cudaMemcpyToSymbolAsync(each.symbols[1], pinned, large_size, 0, up, stream));
  };
  const auto shared = [=](unsigned) {
    must(cudaMemcpyToSymbolAsync(files()[0].symbols[1], pinned, large_size, 0, up, stream));
  };
  race(label("host time", large_size), {{"loop", loop}, {"cudaMemcpyToSymbol", shared}}, 31, 2,
       {nullptr, [] {}});
}

// What the wrappers add.
void race_bystanders(cudaStream_t stream) {
  void* buffer = nullptr;
  must(cudaMalloc(&buffer, 64));
  const auto pair = [](const char* name, auto plain, auto wrapped, auto... arguments) {
    race(label(name, 64),
         {{"plain", [=](unsigned) { must(plain(arguments...)); }},
          {"wrapped", [=](unsigned) { must(wrapped(arguments...)); }}},
         1001, 100);
  };
  const void* const source = data.data();
  pair("cudaMemcpyAsync", __real_cudaMemcpyAsync, cudaMemcpyAsync, buffer, source, 64, up, stream);
  pair("cudaMemcpyToSymbolAsync", __real_cudaMemcpyToSymbolAsync,
       static_cast<decltype(&__real_cudaMemcpyToSymbolAsync)>(cudaMemcpyToSymbolAsync),
       plain_files()[0].symbols[0], source, 64, 0, up, stream);
  pair("cudaLaunchKernel", __real_cudaLaunchKernel, cudaLaunchKernel, files()[0].empty_kernel, dim3(), dim3(),
       nullptr, 0, stream);
}

long resident_kilobytes() {
  long total = 0;
  long resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * sysconf(_SC_PAGESIZE) / 1024;
}

// The host runs as far ahead of a stalled stream as the driver lets it.
void run_ahead(cudaStream_t stream, unsigned* wrong) {
  const cuconst::any_symbol value = cuconst::find("value");
  const auto stall = [](void*) { usleep(100000); };
  const long before = resident_kilobytes();
  for (unsigned step = 0; step < 20000; ++step) {
    if (step % 5000 == 0) must(cudaLaunchHostFunc(stream, stall, nullptr));
    data[0] = data[4095] = step;
    value.write(data.data(), 16384, 0, stream);
    files()[step % files().size()].check(step, 4095, wrong, stream);
  }
  must(cudaDeviceSynchronize());
  std::printf("run ahead\t%zu\t16384\tgrowth in KB\t%ld\t1\n", files().size(), resident_kilobytes() - before);
}

}  // namespace

void race_streams(cudaStream_t stream, unsigned* wrong) {
  for (cudaStream_t on : {stream, cudaStream_t{}}) {
    for (const std::size_t size : {8, 64, 640, 4096, 61440}) race_writes(size, on, wrong);
  }
  if (files().size() == 1) race_bystanders(stream);
  if (files().size() == 8) race_threads();
  if (files().size() == 16) race_large_writes(stream), run_ahead(stream, wrong);
}
