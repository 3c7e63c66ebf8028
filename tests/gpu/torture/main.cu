// usage: torture SEED WRITES PLUGIN...
// Random writes by every route, on a stream that lags far behind the host. The model is an ordinary device
// buffer that gets the same bytes by cudaMemcpyAsync. After each write a kernel compares every byte of some
// copy with it.
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuconst/cuconst.hpp>
#include <random>
#include <vector>

#include "variables.cuh"

namespace {

using bytes = unsigned char*;
constexpr std::size_t pool_size = 2 * large_size;

void must(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

__global__ void stall_kernel(int milliseconds) {
  for (int i = 0; i < milliseconds * 10; ++i) __nanosleep(100000);
}

// Bytes from the pool, for a range of one variable.
struct change {
  int which;
  std::size_t offset;
  std::size_t size;
  std::size_t in_pool;
};

class torture {
 public:
  explicit torture(unsigned seed) : random_(seed), pageable_(large_size) {
    must(cudaMallocHost(&pool_, pool_size));
    must(cudaMallocHost(&pinned_, large_size));
    std::generate(pool_, pool_ + pool_size, [this] { return static_cast<unsigned char>(random_()); });
    for (bytes* each : {&pool_on_device_, &on_device_}) must(cudaMalloc(each, pool_size));
    must(cudaMemcpy(pool_on_device_, pool_, pool_size, cudaMemcpyDefault));
    for (int i = 0; i < variable_count; ++i) {
      must(cudaMalloc(&models_[i], sizes[i]));
      must(cudaMemset(models_[i], 0, sizes[i]));
    }
    must(cudaMalloc(&wrong_, sizeof *wrong_));
    must(cudaMemset(wrong_, 0, sizeof *wrong_));
    must(cudaStreamCreateWithFlags(&own_, cudaStreamNonBlocking));
    must(cudaStreamCreateWithFlags(&rival_, cudaStreamNonBlocking));
    must(cudaStreamCreate(&blocking_));
    must(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
  }

  void add_file(const char* path) {
    must(cudaDeviceSynchronize());
    void* const plugin = dlopen(path, RTLD_NOW);
    if (plugin == nullptr) throw std::runtime_error(dlerror());
    checks_.push_back(reinterpret_cast<check_function* (*)()>(dlsym(plugin, "get_check"))());
    for (int which = 0; which < variable_count; ++which) checks_.back()(which, models_[which], wrong_, own_);
  }

  // The legacy stream and blocking ones wait for each other, so there the checks go on the other kind.
  void run(int writes) {
    const std::pair<cudaStream_t, cudaStream_t> pairs[] = {
        {own_, own_}, {cudaStreamLegacy, blocking_}, {cudaStreamPerThread, cudaStreamLegacy}};
    for (const auto& [writing, checking] : pairs) {
      must(cudaDeviceSynchronize());
      stream_ = writing;
      checking_ = checking;
      for (int i = 0; i < (writes + 2) / 3; ++i) {
        if (i % 250 == 0) stall_kernel<<<1, 1, 0, checking_>>>(20);
        write_somehow();
      }
    }
    for (check_function* each : checks_) {
      for (int which = 0; which < variable_count; ++which) each(which, models_[which], wrong_, checking_);
    }
    must(cudaDeviceSynchronize());
    unsigned wrong = 0;
    must(cudaMemcpy(&wrong, wrong_, sizeof wrong, cudaMemcpyDefault));
    std::printf("%zu copies: %ld writes so far, %u wrong\n", checks_.size(), done_, wrong);
    if (wrong != 0) std::exit(1);
  }

  std::size_t files() const { return checks_.size(); }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  // Each number of binary digits is equally likely for the size.
  change pick(int which) {
    const std::size_t unit = below(3) == 0 ? 1 : 4;
    const std::size_t room = sizes[which];
    const std::size_t limit = std::size_t{2} << below(32 - __builtin_clz(sizes[which]));
    const std::size_t size = std::min(room, unit * (1 + below(std::max(limit / unit, std::size_t{1}))));
    return {which, below(room - size + 1) / unit * unit, size, below(pool_size - size)};
  }

  void apply(const change& made, cudaStream_t on) {
    must(cudaMemcpyAsync(models_[made.which] + made.offset, pool_on_device_ + made.in_pool, made.size,
                         cudaMemcpyDefault, on));
    checks_[below(checks_.size())](made.which, models_[made.which], wrong_, on);
    must(cudaGetLastError());
    ++done_;
  }

  // Calls write(source), and spoils the source as soon as that has returned.
  template <class Write>
  void from(bytes source, const change& made, Write write) {
    std::memcpy(source, pool_ + made.in_pool, made.size);
    write(source);
    std::memset(source, 0xEE, made.size);
  }

  static bytes variable(int which) {
    const bytes all[] = {tiny, small, large, repaired_small, repaired_large};
    return all[which];
  }

  static cuconst::any_symbol handle(int which) {
    return which == 0   ? cuconst::any_symbol(cuconst::ref(tiny))
           : which == 1 ? cuconst::any_symbol(cuconst::ref(small))
                        : cuconst::ref(large);
  }

  void set(const change& made, bytes source, cuconst::where to) {
    from(source, made, [&](bytes value) { handle(made.which).write(value, made.size, made.offset, to); });
  }

  // CUDA's own calls, by symbol as in an untyped wrapper, or by address. The repair shares some of the
  // variables.
  void upload(const change& made, const void* source) {
    const void* const symbol = variable(made.which);
    if (below(2) == 0)
      return must(
          cudaMemcpyToSymbolAsync(symbol, source, made.size, made.offset, cudaMemcpyDefault, stream_));
    void* address = nullptr;
    must(cudaGetSymbolAddress(&address, symbol));
    bytes target = static_cast<bytes>(address) + made.offset;
    must(below(4) != 0 ? cudaMemcpyAsync(target, source, made.size, cudaMemcpyDefault, stream_)
                       : cudaMemcpy2DAsync(target, made.size, source, made.size, made.size, 1,
                                           cudaMemcpyDefault, stream_));
  }

  void upload_somehow(const change& made) {
    const std::size_t kind = below(100);
    if (kind < 50) return from(pageable_.data(), made, [&](bytes source) { upload(made, source); });
    if (kind < 75) return upload(made, pool_ + made.in_pool);  // pinned, so it must stay as it is
    must(cudaMemcpyAsync(on_device_, pool_on_device_ + made.in_pool, made.size, cudaMemcpyDefault, stream_));
    upload(made, on_device_);
    must(cudaMemsetAsync(on_device_, 0xEE, made.size, stream_));
  }

  // A batch takes typed values, so these are prefixes.
  change add_prefix(cuconst::batch& frame) {
    change made = pick(below(20) == 0 ? 2 : static_cast<int>(below(2)));
    made.offset = 0;
    std::vector<unsigned char> value(pool_ + made.in_pool, pool_ + made.in_pool + made.size);
    made.which == 0   ? frame.set(tiny, value)
    : made.which == 1 ? frame.set(small, value)
                      : frame.set(large, value);
    return made;
  }

  void write_batch() {
    cuconst::batch frame;
    const change first = add_prefix(frame);
    const change second = add_prefix(frame);
    frame.commit(stream_);
    must(cudaMemcpyAsync(models_[first.which], pool_on_device_ + first.in_pool, first.size, cudaMemcpyDefault,
                         checking_));
    apply(second, checking_);
    checks_[below(checks_.size())](first.which, models_[first.which], wrong_, checking_);
  }

  // Only the hold keeps the rival's write behind the lagging stream's check.
  void hold_against_rival() {
    cuconst::batch frame;
    const change held = add_prefix(frame);
    {
      const auto guard = frame.hold(stream_);
      apply(held, stream_);
    }
    const change later = pick(held.which);
    set(later, pageable_.data(), rival_);
    apply(later, rival_);
    must(cudaEventRecord(event_, rival_));
    must(cudaStreamWaitEvent(stream_, event_));
  }

  void write_in_graph(const change& made) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    must(cudaStreamBeginCapture(own_, cudaStreamCaptureModeGlobal));
    set(made, pageable_.data(), own_);
    must(cudaStreamEndCapture(own_, &graph));
    must(cudaGraphInstantiate(&runnable, graph, 0));
    must(cudaGraphLaunch(runnable, stream_));
    must(cudaGraphDestroy(graph));
    must(cudaGraphExecDestroy(runnable));
  }

  void write_somehow() {
    const std::size_t way = below(1000);
    if (way < 100) return write_batch();
    if (way < 150) return hold_against_rival();
    const change made = pick(static_cast<int>(way < 350 ? shared_count + below(2) : below(shared_count)));
    if (way < 500) {
      upload_somehow(made);
    } else if (way < 600) {
      set(made, pageable_.data(), cuconst::scatter(stream_));
    } else if (way < 605) {
      write_in_graph(made);
    } else if (way < 610 && stream_ != own_) {
      set(made, pageable_.data(), {});
    } else {
      set(made, way < 750 ? pinned_ : pageable_.data(), stream_);
    }
    apply(made, checking_);
  }

  std::mt19937 random_;
  std::vector<unsigned char> pageable_;
  bytes pool_ = nullptr;
  bytes pool_on_device_ = nullptr;
  bytes pinned_ = nullptr;
  bytes on_device_ = nullptr;
  bytes models_[variable_count] = {};
  unsigned* wrong_ = nullptr;
  std::vector<check_function*> checks_{check_here};
  cudaStream_t own_ = nullptr;
  cudaStream_t rival_ = nullptr;
  cudaStream_t blocking_ = nullptr;
  cudaStream_t stream_ = nullptr;
  cudaStream_t checking_ = nullptr;
  cudaEvent_t event_ = nullptr;
  long done_ = 0;
};

}  // namespace

int main(int count, char** arguments) try {
  const std::size_t stages[] = {1, 2, 3, 5, 8, 16, 33, 64};
  if (count < 3 + 63) throw std::runtime_error("usage: torture SEED WRITES PLUGIN... (63 of them)");
  torture test(static_cast<unsigned>(std::atoi(arguments[1])));
  for (const std::size_t copies : stages) {
    while (test.files() < copies) test.add_file(arguments[2 + test.files()]);
    test.run(std::atoi(arguments[2]) / static_cast<int>(std::size(stages)));
  }
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
