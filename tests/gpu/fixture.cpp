#include "gpu/fixture.hpp"

int scalar_seen_while_loading = 0;

std::string plugin_path(const std::string& name) { return PLUGIN_START + name + PLUGIN_END; }

plugin load(const std::string& name) {
  plugin loaded = load_plugin(plugin_path(name));
  if (CUCONST_DETAIL_IS_WINDOWS) cuconst::preload();
  return loaded;
}

std::unique_ptr<sight> look(const module& file, cudaStream_t stream) {
  auto seen = std::make_unique<sight>();
  sight* on_device = nullptr;
  EXPECT_EQ(cudaMalloc(&on_device, sizeof(sight)), cudaSuccess);
  // Or a launch that fails would show what the last one saw.
  EXPECT_EQ(cudaMemsetAsync(on_device, 0x55, sizeof(sight), stream), cudaSuccess);
  file.look(on_device, stream != nullptr ? stream : cudaStreamLegacy);
  EXPECT_EQ(cudaMemcpyAsync(seen.get(), on_device, sizeof(sight), cudaMemcpyDeviceToHost, stream),
            cudaSuccess);
  EXPECT_EQ(cudaFree(on_device), cudaSuccess);
  return seen;
}

void in_every_file(const std::function<void(const sight&)>& expect, cudaStream_t stream) {
  ASSERT_GE(modules().size(), 2U);
  for (const module* file : modules()) {
    SCOPED_TRACE(file->name);
    expect(*look(*file, stream));
  }
}

void expect_scalar(int wanted, cudaStream_t stream) {
  in_every_file([&](const sight& seen) { EXPECT_EQ(seen.scalar, wanted); }, stream);
}

void Gpu::SetUp() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) GTEST_SKIP() << "no GPU";
  greet_modules_with([](const module& added) { scalar_seen_while_loading = look(added)->scalar; });
  acquire();
}

void Gpu::TearDown() {
  if (wrong == nullptr) return;
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  release();
}

void Gpu::acquire() {
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  ASSERT_CUDA(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  ASSERT_CUDA(cudaMalloc(&wrong, sizeof *wrong));
  ASSERT_CUDA(cudaMemset(wrong, 0, sizeof *wrong));
  ASSERT_CUDA(cudaDeviceSynchronize());
}

void Gpu::release() {
  cudaStreamDestroy(stream);
  cudaStreamDestroy(other);
  cudaFree(wrong);
}

void Gpu::load_kernels() {
  for (const module* file : modules()) file->check(0, 0, wrong, stream);
  wrong_reads();
  gate(stream).open();
}

unsigned Gpu::wrong_reads() {
  unsigned count = 0;
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_EQ(cudaMemcpy(&count, wrong, sizeof count, cudaMemcpyDeviceToHost), cudaSuccess);
  EXPECT_EQ(cudaMemset(wrong, 0, sizeof *wrong), cudaSuccess);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  return count;
}

cudaGraph_t Gpu::capture_graph(const std::function<void()>& work) {
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  work();
  if (cudaStreamEndCapture(stream, &graph) != cudaSuccess) throw std::runtime_error("the capture was ended");
  return graph;
}

cudaGraphExec_t Gpu::capture(const std::function<void()>& work) {
  cudaGraph_t graph = capture_graph(work);
  cudaGraphExec_t runnable = nullptr;
  EXPECT_EQ(cudaGraphInstantiateWithFlags(&runnable, graph, 0), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  return runnable;
}

std::size_t free_on_device() {
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  return free;
}

// With this set, the LeakNothing tests check the card's free memory, so run them alone.
bool has_the_card() { return std::getenv("CUCONST_TEST_HAS_THE_CARD") != nullptr; }

bool is_brief() { return std::getenv("CUCONST_TEST_BRIEFLY") != nullptr; }
