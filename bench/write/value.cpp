// "Write a value, then launch a kernel that reads it", for as many copies as were linked in.
#include <unistd.h>

#include <cuconst/cuconst.hpp>
#include <fstream>

#include "file.hpp"
#include "race.hpp"

std::vector<file>& files() {
  static std::vector<file> all;
  return all;
}

namespace {

constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;
std::vector<unsigned> data(value_words);

void race_writes(std::size_t size, cudaStream_t stream, unsigned* wrong) {
  const cuconst::any_symbol value = cuconst::find("value");
  const auto last = static_cast<unsigned>(size / 4 - 1);
  const auto way = [=](const char* name, auto write, const file* only = nullptr) {
    return runner{name, [=](unsigned step) {
                    data[0] = data[last] = step;
                    write(only != nullptr ? *only : files()[step % files().size()], step);
                  }};
  };
  const auto then_launch = [=](auto write) {
    return [=](const file& reader, unsigned step) {
      write(reader.symbols[0]);
      reader.check(step, last, wrong, stream);
    };
  };
  const auto one = [=](const void* symbol) {
    must(__real_cudaMemcpyToSymbolAsync(symbol, data.data(), size, 0, up, stream));
  };

  std::vector<runner> runners = {
      way("loop", then_launch([=](const void*) {
            for (const file& each : files()) one(each.symbols[0]);
          })),
      way("set", then_launch([=](const void*) { value.write(data.data(), size, 0, stream); })),
  };
  if (stream != nullptr && (size == 8 || size == 64 || size == 4096)) {
    struct prefix {
      const unsigned* data() const { return ::data.data(); }
      std::size_t size() const { return words; }
      std::size_t words;
    };
    const auto typed = value.as<unsigned[value_words]>();
    runners.insert(runners.end(),
                   {way("blocking loop", then_launch([=](const void*) {
                          for (const file& each : files())
                            must(__real_cudaMemcpyToSymbol(each.symbols[0], data.data(), size, 0, up));
                        })),
                    way("one -rdc copy", then_launch(one), &rdc_file()),
                    way("scatter", then_launch([=](const void*) {
                          cuconst::set(typed, prefix{size / 4}, cuconst::scatter(stream));
                        })),
                    way("repair", then_launch([=](const void* symbol) {
                          must(cudaMemcpyToSymbolAsync(symbol, data.data(), size, 0, up, stream));
                        }))});
  }
  const std::string label = std::string(stream != nullptr ? "stream" : "legacy") + "\t" +
                            std::to_string(files().size()) + "\t" + std::to_string(size);
  race(label, runners, files().size() > 4 ? 15 : 31, 60);
}

// Last, because a variable that was ever held costs a little more to write.
void race_hold(cudaStream_t stream, unsigned* wrong) {
  const auto value = cuconst::find("value").as<unsigned[value_words]>();
  const auto launch = [=](unsigned step) { files()[step % files().size()].check(step, 1, wrong, stream); };
  race("hold\t" + std::to_string(files().size()) + "\t8",
       {{"set",
         [=](unsigned step) {
           cuconst::set(value, std::array{step, step}, stream);
           launch(step);
         }},
        {"hold",
         [=](unsigned step) {
           const auto held = cuconst::hold(value, std::array{step, step}, stream);
           launch(step);
         }}},
       31, 100);
}

// What the repair adds to calls that concern no shared variable, once the address of one has been taken.
void race_bystanders(cudaStream_t stream) {
  void* buffer = nullptr;
  must(cudaGetSymbolAddress(&buffer, files()[0].symbols[0]));
  must(cudaMalloc(&buffer, 64));
  const void* unnamed = rdc_file().symbols[0];
  race("cudaMemcpyAsync\t1\t64",
       {{"plain", [=](unsigned) { must(__real_cudaMemcpyAsync(buffer, data.data(), 64, up, stream)); }},
        {"repair", [=](unsigned) { must(cudaMemcpyAsync(buffer, data.data(), 64, up, stream)); }}},
       501, 100);
  race(
      "cudaMemcpyToSymbolAsync\t1\t64",
      {{"plain",
        [=](unsigned) { must(__real_cudaMemcpyToSymbolAsync(unnamed, data.data(), 64, 0, up, stream)); }},
       {"repair", [=](unsigned) { must(cudaMemcpyToSymbolAsync(unnamed, data.data(), 64, 0, up, stream)); }}},
      501, 100);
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
  const long before = resident_kilobytes();
  for (unsigned step = 0; step < 20000; ++step) {
    if (step % 5000 == 0)
      must(cudaLaunchHostFunc(
          stream, [](void*) { usleep(100000); }, nullptr));
    data[0] = data[4095] = step;
    value.write(data.data(), 16384, 0, stream);
    files()[step % files().size()].check(step, 4095, wrong, stream);
  }
  must(cudaDeviceSynchronize());
  std::printf("run ahead\t%zu\t16384\tgrowth in KB\t%ld\t1\n", files().size(), resident_kilobytes() - before);
}

}  // namespace

int main() try {
  const tally wrong;
  cudaStream_t stream = nullptr;
  must(cudaStreamCreate(&stream));
  for (const file& each : files()) each.check(0, 0, wrong.counter(), nullptr);
  must(cudaDeviceSynchronize());
  for (cudaStream_t on : {stream, cudaStream_t{}}) {
    for (const std::size_t size : {4, 8, 16, 64, 1024, 4096, 16384, 65536})
      race_writes(size, on, wrong.counter());
  }
  if (files().size() == 16) run_ahead(stream, wrong.counter());
  if (files().size() == 1) race_bystanders(stream);
  race_hold(stream, wrong.counter());
  return wrong.exit_status();
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
