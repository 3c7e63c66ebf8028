// Modules that the program loads for itself.
#include <thread>

#include "lib/fixture.hpp"

#if CUCONST_DETAIL_IS_AMD
using loaded_module = hipModule_t;
#else
using loaded_module = CUmodule;
#endif

class LibraryWithModules : public Library {
 protected:
  template <class T>
  static fake::variable variable(const std::string& mangled, const T& initial,
                                 const std::string& finder = "") {
    const auto* const first = reinterpret_cast<const std::byte*>(&initial);
    return {nullptr, mangled, {first, first + sizeof initial}, finder};
  }

  static loaded_module load(const std::vector<fake::variable>& variables = {variable("value", 0)}) {
    return reinterpret_cast<loaded_module>(fake::load_module({variables}));
  }

  static int& in(void* loaded, const std::string& mangled = "value") {
    return *static_cast<int*>(fake::variable_in(loaded, mangled));
  }

  static void unload(loaded_module module) {
#if CUCONST_DETAIL_IS_AMD
    ASSERT_EQ(hipModuleUnload(module), hipSuccess);
#else
    ASSERT_EQ(cuModuleUnload(module), CUDA_SUCCESS);
#endif
  }

  template <class Loaded>
  static std::string refusal_of(Loaded loaded) {
    try {
      static_cast<void>(cuconst::attach(loaded));
    } catch (const cuconst::error& problem) {
      return problem.what();
    }
    return "";
  }

  using names = std::vector<std::string>;
};

TEST_F(LibraryWithModules, AModuleGetsThePresentValueAndEveryWriteUntilItsAttachmentEnds) {
  const auto copies = in_files<int>(2);
  in_files<int>(1, "elsewhere");
  const int* const from_device = new_on_device(4);
  ASSERT_EQ(cudaMemcpyToSymbol(*copies[0], from_device, 4, 0, cudaMemcpyDeviceToDevice), cudaSuccess);
  const loaded_module module = load({variable("own", 1), variable("value", 9)});
  cuconst::attachment joined = cuconst::attach(module);
  EXPECT_EQ(joined.variables(), names{"value"});
  EXPECT_EQ(in(module), 4);
  cuconst::set(*copies[1], 5, stream);
  joined = {};
  EXPECT_EQ(in(module), 5);
  EXPECT_EQ(joined.variables(), names{});
  cuconst::set(*copies[1], 6);
  EXPECT_EQ(in(module), 5);
  EXPECT_EQ(in(module, "own"), 1);
}

TEST_F(LibraryWithModules, AWriteThroughTheModulesAddressReachesTheFiles) {
  const auto copies = in_files<int>(2);
  const loaded_module module = load();
  const auto joined = cuconst::attach(module);
  const int value = 8;
  ASSERT_EQ(cudaMemcpy(&in(module), &value, 4, cudaMemcpyHostToDevice), cudaSuccess);
  EXPECT_TRUE(all_are(copies, 8));
}

TEST_F(LibraryWithModules, TheInitialValueComesFromAFileOrFromTheHost) {
  using pair = std::array<int, 2>;
  file& with_device_code = files.emplace_back();
  auto& value = with_device_code.declare<pair>("value", "src/shared.cuh", 0);
  with_device_code.module.variables[0].initial = variable("", pair{3, 4}).initial;
  with_device_code.load();
  file& host_only = files.emplace_back("main.cpp", built::host_only);
  host_only.declare<int>("other") = 7;
  host_only.load();
  pair* const copy = on_device(value);
  ASSERT_EQ(with_device_code.launch(stream, [=] { (*copy)[0] = 99; }), 0);
  cuconst::set(value[1], 5, stream);
  fake::finish_all();

  const loaded_module module = load({variable("value", pair{}), variable("other", 0)});
  const auto joined = cuconst::attach(module);
  EXPECT_EQ(joined.variables(), (names{"value", "other"}));
  if (!CUCONST_DETAIL_IS_WINDOWS) {  // which sees no launch
    EXPECT_EQ(in(module), 3);
  }
  EXPECT_EQ((&in(module))[1], 5);
  EXPECT_EQ(in(module, "other"), 7);
}

TEST_F(LibraryWithModules, AnInitialPointerStaysTheModulesOwn) {
  file& host_only = files.emplace_back("main.cpp", built::host_only);
  host_only.declare<int*>("value") = &host_only.declare<int>("other");
  host_only.load();
  int* const on_the_device = new_on_device(0);
  const loaded_module module = load({variable("value", on_the_device)});
  const auto joined = cuconst::attach(module);
  EXPECT_EQ(*static_cast<int**>(fake::variable_in(module, "value")), on_the_device);
}

TEST_F(LibraryWithModules, AConstantsAddressOutlivesTheModule) {
  file& host_only = files.emplace_back("main.cpp", built::host_only);
  const int& value = host_only.declare<int>("value");
  host_only.load();
  const loaded_module first = load();
  const loaded_module second = load();
  cuconst::attachment joined[] = {cuconst::attach(first), cuconst::attach(second)};
  void* address = nullptr;
  ASSERT_EQ(cudaGetSymbolAddress(&address, value), cudaSuccess);
  joined[0] = {};
  unload(first);
  const int written = 8;
  ASSERT_EQ(cudaMemcpy(address, &written, 4, cudaMemcpyHostToDevice), cudaSuccess);
  EXPECT_EQ(in(second), 8);
}

TEST_F(LibraryWithModules, EndingAnAttachmentWaitsForAQueuedRead) {
  const auto copies = in_files<int>(1, "value", CUCONST_IN_GLOBAL);
  const loaded_module module = load();
  auto joined = cuconst::attach(module);
  in(module) = 5;
  int* const seen = new_on_device(0, CU_MEMORYTYPE_HOST);
  ASSERT_EQ(cudaMemcpyFromSymbolAsync(seen, *copies[0], 4, 0, cudaMemcpyDeviceToHost, stream), cudaSuccess);
  joined = {};
  unload(module);
  fake::finish_all();
  EXPECT_EQ(*seen, 5);
}

TEST_F(LibraryWithModules, AValueOutlivesTheOnlyModuleThatHadIt) {
  file& host_only = files.emplace_back("main.cpp", built::host_only);
  int& value = host_only.declare<int>("value");
  host_only.load();
  const loaded_module first = load();
  {
    const auto joined = cuconst::attach(first);
    ASSERT_EQ(
        cuconst::memcpy_to_symbol_async(value, new_on_device(6), 4, 0, cudaMemcpyDeviceToDevice, stream),
        cudaSuccess);
  }
  unload(first);
  const loaded_module second = load();
  const auto joined = cuconst::attach(second);
  EXPECT_EQ(in(second), 6);
  EXPECT_EQ(cuconst::get(value), 6);
}

TEST_F(LibraryWithModules, WhatItsKernelsWriteIsReadAndFolded) {
  const auto copies = in_files<int>(2, "value", CUCONST_IN_GLOBAL);
  const loaded_module module = load();
  const auto joined = cuconst::attach(module);
  in(module) = 5;
  int seen = 0;
  ASSERT_EQ(cudaMemcpyFromSymbol(&seen, *copies[0], 4), cudaSuccess);
  EXPECT_EQ(seen, 5);
  *on_device(*copies[1]) = 2;
  EXPECT_EQ(cuconst::reduce(*copies[0], std::plus<>()), 7);
}

TEST_F(LibraryWithModules, AnotherSizeIsRefusedAndNothingIsJoined) {
  const auto fitting = in_files<int>(1, "fitting");
  in_files<int>(1);
  const loaded_module module = load({variable("fitting", 0), variable("value", 0.0)});
  EXPECT_TRUE(is_one_line_with(refusal_of(module) + "\n",
                               "'value' (shared.cuh:7) has 4 bytes in the program and 8 in the module"));
  cuconst::set(*fitting[0], 1);
  EXPECT_EQ(in(module, "fitting"), 0);
  EXPECT_NE(refusal_of(loaded_module{}).find("null"), std::string::npos);
}

TEST_F(LibraryWithModules, TheSizeTellsWhichOfTwoVariablesWithOneNameIsMeant) {
  file& added = files.emplace_back();
  added.declare<int>("value", "a.cuh");
  added.load();
  file& second = files.emplace_back();
  auto& wide = second.declare<double>("value", "b.cuh");
  second.load();
  const loaded_module module = load({variable("value", 0.0)});
  const auto joined = cuconst::attach(module);
  cuconst::set(wide, 1.5);
  EXPECT_EQ(*static_cast<double*>(fake::variable_in(module, "value")), 1.5);
}

TEST_F(LibraryWithModules, NamespacesTemplatesAndFindersAreKnown) {
  const std::string finder =
      "_ZN3sim14cuconst_finderILi0EEEvPN14cuconst_module6place_ILy12638206991764949794EEE";
  const std::map<std::string, fake::variable> cases{
      {"a::b::grid", variable("_ZN1a1b4gridE", 0)},
      {"level<long unsigned int>", variable("_Z5levelImE", 0)},
      {"sim::taps<Pair, 4>", variable("_ZN3sim4tapsI4PairLm4EEE", 0)},
      {"sim::s", variable("_ZN37_INTERNAL_00000000_7_rule_cu_293d193e3sim1sE", 0, finder)}};
  for (const auto& [name, in_module] : cases) {
    cuconst::set(*in_files<int>(1, name)[0], 3);
    const loaded_module module = load({in_module});
    EXPECT_EQ(cuconst::attach(module).variables(), names{name});
    EXPECT_EQ(in(module, in_module.name), 3) << name;
  }
}

TEST_F(LibraryWithModules, AModuleStaysUntilItsLastAttachmentEndsOrItIsUnloaded) {
  const auto copies = in_files<int>(1);
  const loaded_module module = load();
  const auto joined = cuconst::attach(module);
  EXPECT_EQ(cuconst::attach(module).variables(), names{"value"});
  cuconst::set(*copies[0], 1);
  EXPECT_EQ(in(module), 1);
  if (CUCONST_DETAIL_IS_WINDOWS) return;  // which sees no unloading
  cuconst::set(*copies[0], 2, stream);
  unload(module);
  cuconst::set(*copies[0], 3);
  EXPECT_FALSE(fake::is_loaded(module));
}

TEST_F(LibraryWithModules, AModuleBelongsToItsDevice) {
  const auto copies = in_files<int>(1);
  fake::set_device(1);
  const loaded_module module = load();
  cuconst::set(*copies[0], 1);
  fake::set_device(0);
  const auto joined = cuconst::attach(module);
  EXPECT_EQ(in(module), 1);
  fake::set_device(0);
  cuconst::set(*copies[0], 2);
  EXPECT_EQ(in(module), 1);
  cuconst::set(*copies[0], 3, cuconst::all_devices);
  EXPECT_EQ(in(module), 3);
}

TEST_F(LibraryWithModules, AGraphThatIsOutOfSightKeepsTheModuleLoaded) {
  if (CUCONST_DETAIL_IS_WINDOWS) GTEST_SKIP() << "unloading is not seen";
  const auto copies = in_files<int>(1);
  const loaded_module module = load();
  auto joined = cuconst::attach(module);
  fake::begin_capture(stream);
  cuconst::set(*copies[0], 4, stream);
  CUgraph graph = fake::end_capture(stream);
  joined = {};
  unload(module);
  fake::replay(graph, stream);
  fake::finish_all();
  EXPECT_TRUE(all_are(copies, 4));
  EXPECT_TRUE(fake::is_loaded(module));
  cuconst::set(*copies[0], 5);
  EXPECT_EQ(in(module), 4);

  fake::destroy(graph);
  unload(load());
  EXPECT_EQ(fake::is_loaded(module), is_hip);  // which does not tell when a graph is gone
}

TEST_F(LibraryWithModules, ThreadsAttachAndUnloadWhileAnotherWrites) {
  const auto copies = in_files<int>(2);
  cuconst::set(*copies[0], 1);
  std::atomic<int> running{3};
  std::vector<std::thread> threads;
  threads.reserve(3);
  for (int i = 0; i < 3; ++i) {
    threads.emplace_back([&] {
      for (int round = 0; round < 30; ++round) {
        const loaded_module module = load();
        EXPECT_EQ(cuconst::attach(module).variables(), names{"value"});
        EXPECT_GE(in(module), 1);
        unload(module);
      }
      --running;
    });
  }
  for (int value = 2; running != 0; ++value) cuconst::set(*copies[0], value, stream);
  for (std::thread& each : threads) each.join();
  fake::finish_all();
}

#if !CUCONST_DETAIL_IS_AMD

TEST_F(LibraryWithModules, ALibraryIsACopyOnEveryDeviceAndAfterAReset) {
  const auto copies = in_files<int>(1);
  cuconst::set(*copies[0], 1);
  auto* const library = static_cast<CUlib_st*>(fake::load_library({{variable("value", 9)}}));
  const auto joined = cuconst::attach(library);
  const auto of_context = cuconst::attach(load());
  EXPECT_EQ(in(library), 1);
  fake::set_device(1);
  cuconst::set(*copies[0], 2);
  EXPECT_EQ(in(library), 2);
  fake::set_device(0);
  EXPECT_EQ(in(library), 1);
  fake::reset_device();
  cuconst::restore();
  EXPECT_EQ(in(library), 1);
}

#if !CUCONST_DETAIL_IS_WINDOWS
TEST_F(LibraryWithModules, ACapturedReadFollowsTheValueAfterTheModuleHasLeft) {
  for (const unsigned space : {CUCONST_IN_CONSTANT, CUCONST_IN_GLOBAL}) {
    boot({});
    file& host_only = files.emplace_back("main.cpp", built::host_only);
    int& value = host_only.declare<int>("value", "src/shared.cuh", space);
    host_only.load();
    const loaded_module module = load();
    auto joined = cuconst::attach(module);
    cuconst::set(value, 2);
    int* const seen = new_on_device(0, CU_MEMORYTYPE_HOST);
    fake::begin_capture(stream);
    ASSERT_EQ(cudaMemcpyFromSymbolAsync(seen, value, 4, 0, cudaMemcpyDeviceToHost, stream), cudaSuccess);
    CUgraph graph = fake::end_capture(stream);
    joined = {};
    unload(module);
    cuconst::set(value, 3);
    fake::replay(graph, stream);
    fake::finish_all();
    EXPECT_EQ(*seen, 3);
    EXPECT_EQ(fake::violations(), std::vector<std::string>{});
  }
}

TEST_F(LibraryWithModules, AGraphReachesALaterModuleAndForgetsAnEarlierOne) {
  const auto copies = in_files<int>(1);
  const loaded_module early = load();
  auto joined = cuconst::attach(early);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  cuconst::set(*copies[0], 4, stream);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&runnable, graph, 0), cudaSuccess);
  ASSERT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);

  const loaded_module late = load();
  joined = cuconst::attach(late);
  EXPECT_EQ(in(early), 4);
  unload(early);
  EXPECT_FALSE(fake::is_loaded(early));
  cuconst::set(*copies[0], 5);
  ASSERT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
  fake::finish_all();
  EXPECT_EQ(in(late), 4);
}
#endif
#endif
