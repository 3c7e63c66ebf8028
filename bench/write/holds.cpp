// What a hold costs.
#include <mutex>

#include "ways.hpp"

void race_holds(cudaStream_t stream, unsigned* wrong) {
  const auto value = cuconst::find("value").as<unsigned[value_words]>();
  const auto launch = [=](unsigned step, cudaStream_t on) {
    files()[step % files().size()].check(step, 1, wrong, on);
  };
  const auto with_set = [=](unsigned step) {
    cuconst::set(value, std::array{step, step}, stream), launch(step, stream);
  };
  const auto with_hold = [=](unsigned step, cudaStream_t on) {
    const auto held = cuconst::hold(value, std::array{step, step}, on);
    launch(step, on);
  };
  race(label("hold", 8), {{"set", with_set}, {"hold", [=](unsigned step) { with_hold(step, stream); }}}, 31,
       100);

  if (files().size() == 2) {
    std::mutex one;
    const auto from_threads = [&](bool has_mutex) {
      return [&, has_mutex](unsigned) {
        on_threads(32, [&](cudaStream_t own) {
          for (unsigned step = 0; step < 200; ++step) {
            const auto lock = has_mutex ? std::unique_lock(one) : std::unique_lock<std::mutex>();
            with_hold(step, own);
          }
        });
      };
    };
    race(label("6,400 holds from 32 threads", 8),
         {{"behind one mutex", from_threads(true)}, {"hold", from_threads(false)}}, 5, 1);
  }

  cudaGraphExec_t graph = captured(stream, [&] {
    for (unsigned step = 0; step < 10; ++step) with_hold(step, stream);
  });
  race(label("graph", 8),
       {{"hold",
         [=](unsigned step) {
           if (step % 10 == 0) must(cudaGraphLaunch(graph, stream));
         }}},
       15, 100);
}
