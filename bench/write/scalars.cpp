// Sixteen scalars in each file that was linked in: one batch, beside a loop over scalars and files.
#include <cuconst/cuconst.hpp>

#include "file.hpp"
#include "race.hpp"

int main() try {
  const tally wrong;
  cudaStream_t stream = nullptr;
  must(cudaStreamCreate(&stream));
  cuconst::batch frame;
  for (const unsigned group : {0U, 1U}) {
    const auto symbol = [=](const file& in, int index) { return in.symbols[group * scalar_count + index]; };
    const auto launch = [&](const std::vector<file>& among, unsigned step) {
      among[step % among.size()].check(step, group, wrong.counter(), stream);
    };
    const auto loop = [&](unsigned step) {
      for (const file& each : plain_files()) {
        for (int i = 0; i < scalar_count; ++i) {
          const unsigned value = step + i;
          must(__real_cudaMemcpyToSymbolAsync(symbol(each, i), &value, sizeof value, 0,
                                              cudaMemcpyHostToDevice, stream));
        }
      }
      launch(plain_files(), step);
    };
    const auto batch = [&](unsigned step) {
      for (int i = 0; i < scalar_count; ++i) {
        frame.set(*static_cast<unsigned*>(const_cast<void*>(symbol(files()[0], i))), step + i);
      }
      frame.commit(stream);
      launch(files(), step);
    };
    race(std::string(group == 0 ? "neighbours\t" : "scattered\t") + std::to_string(files().size()) + "\t64",
         {{"loop", loop}, {"batch", batch}}, 15, 30);
  }
  return wrong.exit_status();
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
