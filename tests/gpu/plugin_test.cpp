#include <atomic>
#include <thread>

#include "gpu/fixture.hpp"

TEST_F(Gpu, PluginsLoadedAfterAWriteSeeItAndCanWrite) {
  const std::size_t own_files = modules().size();
  cuconst::set(scalar, 11);
  const int on_device = 12;
  ASSERT_CUDA(cudaMemcpy(wrong, &on_device, sizeof on_device, cudaMemcpyHostToDevice));
  ASSERT_CUDA(cuconst::memcpy_to_symbol(params, wrong, 4, 4, cudaMemcpyDeviceToDevice));
  std::vector<plugin> plugins;
  for (const char* name : {"static", "shared", "rdc_static", "rdc_shared"}) plugins.push_back(load(name));
  ASSERT_EQ(modules().size(), own_files + 6);
  EXPECT_EQ(scalar_seen_while_loading, modules()[own_files]->can_launch_at_once ? 11 : 0);
  in_every_file([](const sight& seen) { EXPECT_EQ(seen.scalar * 100 + seen.params.nz, 1112); });

  while (!plugins.empty()) {
    const int value = static_cast<int>(plugins.size());
    modules().back()->set_on_stream_0(value);
    plugins.pop_back();
    expect_scalar(value);
  }
  EXPECT_EQ(modules().size(), own_files);
}

TEST_F(Gpu, APluginCanGoWhileAWriteToItIsQueued) {
  plugin loaded = load("static");
  cuconst::set(scalar, 1);
  modules()[0]->check(1, 50000000, wrong, stream);
  cuconst::set(scalar, 2, stream);
  cuconst::set(table, std::vector<int>(table_size, 3), stream);
  loaded.reset();
  EXPECT_EQ(wrong_reads(), 0U);
  expect_scalar(2);
}

TEST_F(Gpu, AGraphFollowsPluginsThatGoAndCome) {
  plugin loaded = load("shared");
  cudaGraphExec_t graph = capture([&] { cuconst::set(scalar, 5, stream); });
  loaded.reset();
  // Where the library cannot change a graph, it keeps the plug-in.
  EXPECT_EQ(is_plugin_loaded(plugin_path("shared")), is_hip || CUCONST_DETAIL_IS_WINDOWS);
  for (int round = 0; round < (CUCONST_DETAIL_IS_WINDOWS ? 1 : 3); ++round) {
    cuconst::set(scalar, 6);
    ASSERT_CUDA(cudaGraphLaunch(graph, stream));
    expect_scalar(5, stream);
    loaded = load(round == 0 ? "static" : "rdc_shared");
  }
  ASSERT_CUDA(cudaGraphExecDestroy(graph));
}

TEST_F(Gpu, ManyRoundsOfLoadingLeakNothing) {
  const int rounds = is_brief() ? 30 : 1000;
  std::size_t heap = 0;
  std::size_t device = 0;
  for (int round = -20; round < rounds; ++round) {
    if (round == 0) heap = heap_in_use(), device = free_on_device();
    cuconst::set(scalar, round);
    const plugin loaded = load(round % 2 == 0 ? "shared" : "rdc_shared");
    modules().back()->check(round, 0, wrong, stream);
    ASSERT_EQ(wrong_reads(), 0U);
  }
  RecordProperty("heap_growth", std::to_string(static_cast<long>(heap_in_use() - heap)));
  EXPECT_LT(heap_in_use(), heap + (256 << 10));
  // Other processes share the card, so this catches only a leak of whole modules.
  if (has_the_card()) {
    EXPECT_GE(free_on_device() + (4 << 20), device);
  }
}

TEST_F(Gpu, OneThreadWritesWhileAnotherLoadsPlugins) {
  std::atomic<bool> done{false};
  std::thread writer([&] {
    for (int value = 0; !done; ++value) cuconst::set(neighbour, value, other);
  });
  cuconst::set(scalar, 8);
  for (int round = 0; round < 20; ++round) {
    const plugin loaded = load(round % 2 == 0 ? "static" : "rdc_static");
    EXPECT_EQ(look(*modules().back())->scalar, 8);
    EXPECT_GE(cuconst::get(neighbour, other), 0);
  }
  done = true;
  writer.join();
}
