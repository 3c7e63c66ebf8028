// Work that is captured or added to a graph counts at each replay, and not before.
#include <thread>

#include "tool/observer/scripted_process.hpp"

namespace cuconst::tool::observer {
namespace {

class graphs_test : public scripted_process {
 protected:
  void SetUp() override {
    start_in_step();
    thread->new_graph = graph;
    call_with("cuStreamBeginCapture_v2", captured);
  }

  // As the driver does in the middle of a captured call.
  handle next_node(handle in) {
    thread->new_node = handle_number(++nodes_);
    process.recorded.add_node(in, thread->new_node);
    return thread->new_node;
  }
  handle capture_write(const file& to, handle in = handle_number(0x300)) {
    const handle node = next_node(in);
    call_with("cuMemcpyHtoDAsync_v2", to.address, &source, 4, captured);
    return node;
  }
  handle capture_launch(const file& in) {
    const handle node = next_node(graph);
    launch_on(captured, in);
    return node;
  }
  void instantiate(handle from) { call_with("cuGraphInstantiateWithFlags", &executable, from); }
  std::string replay() {
    call_with("cuGraphLaunch", executable, 0);
    return sightings();
  }

  const handle captured = handle_number(0x200);
  const handle graph = handle_number(0x300);
  const handle executable = handle_number(0x400);
  int source = 2;

 private:
  std::uint64_t nodes_ = 0x500;
};

TEST_F(graphs_test, a_replay_reads_the_source_again) {
  capture_write(a);
  capture_launch(b);
  instantiate(graph);
  process.recorded.destroy(graph);
  launch(b);
  source = 1;
  EXPECT_EQ(replay(), "");
  source = 3;
  EXPECT_EQ(replay(), "stale 0:1>3;");
}

TEST_F(graphs_test, nodes_run_in_order) {
  capture_launch(b);
  capture_write(a);
  instantiate(graph);
  EXPECT_EQ(replay(), "");
  EXPECT_EQ(replay(), "stale 0:1>2;");
}

TEST_F(graphs_test, a_circle_of_edges_makes_the_writes_unseen) {
  const handle reader = capture_launch(b);
  const handle writer = capture_write(b);
  call_with("cuGraphAddDependencies", graph, &writer, &reader, 1);
  instantiate(graph);
  set(a, 2);
  EXPECT_EQ(replay(), "");
}

TEST_F(graphs_test, a_disabled_node_does_nothing) {
  const handle writer = capture_write(a);
  capture_launch(b);
  instantiate(graph);
  call_with("cuGraphNodeSetEnabled", executable, writer, 0);
  call_with("cuGraphExecUpdate_v2", executable, graph);
  EXPECT_EQ(replay(), "");
  call_with("cuGraphNodeSetEnabled", executable, writer, 1);
  EXPECT_EQ(replay(), "stale 0:1>2;");
}

TEST_F(graphs_test, a_kernel_node_can_be_changed_after_instantiation) {
  const handle reader = capture_launch(a);
  instantiate(graph);
  set(a, 2);
  EXPECT_EQ(replay(), "");
  CUDA_KERNEL_NODE_PARAMS other{};
  other.func = CUfunction(b.kernel);
  call_with("cuGraphExecKernelNodeSetParams_v2", executable, reader, &other);
  EXPECT_EQ(replay(), "stale 0:1>2;");
}

TEST_F(graphs_test, a_clone_is_followed_until_one_of_its_nodes_changes) {
  capture_write(a);
  capture_launch(b);
  const handle clone = handle_number(0x301);
  call_with("cuGraphClone", &clone, graph);
  instantiate(clone);
  const handle before_the_change = executable;
  const handle after_the_change = handle_number(0x401);
  call_with("cuGraphDestroyNode", 0x999);
  call_with("cuGraphInstantiateWithFlags", &after_the_change, clone);
  call_with("cuGraphLaunch", after_the_change, 0);
  EXPECT_EQ(sightings(), "");
  call_with("cuGraphLaunch", before_the_change, 0);
  EXPECT_EQ(sightings(), "stale 0:1>2;");
}

TEST_F(graphs_test, a_host_function_may_change_the_source) {
  next_node(graph);
  call_with("cuLaunchHostFunc", captured);
  capture_write(a);
  capture_launch(b);
  instantiate(graph);
  EXPECT_EQ(replay(), "");
}

TEST_F(graphs_test, a_write_in_a_conditional_body_may_happen_at_any_time) {
  capture_write(b, handle_number(0x399));
  set(a, 2);
  launch(b);
  EXPECT_EQ(sightings(), "");
}

TEST_F(graphs_test, edges_that_are_added_later_give_the_order) {
  const handle reader = capture_launch(b);
  const handle writer = capture_write(a);
  call_with("cuGraphRemoveDependencies", graph, &reader, &writer, 1);
  call_with("cuGraphAddDependencies", graph, &writer, &reader, 1);
  instantiate(graph);
  EXPECT_EQ(replay(), "stale 0:1>2;");
}

TEST_F(graphs_test, nodes_with_no_path_between_them_race) {
  const handle writer = capture_write(a);
  CUDA_KERNEL_NODE_PARAMS kernel{};
  kernel.func = CUfunction(a.kernel);
  const handle empty = next_node(graph);
  call_with("cuGraphAddEmptyNode", &empty, graph, &writer, 1);
  for (const int dependencies : {1, 0}) {
    const handle reader = next_node(graph);
    call_with("cuGraphAddKernelNode_v2", &reader, graph, &empty, dependencies, &kernel);
    instantiate(graph);
    set(a, 1);
    replay();
    EXPECT_EQ(hazards(), dependencies == 1 ? "" : "launch 0:1>2;");
  }
}

TEST_F(graphs_test, a_local_source_is_good_until_its_function_returns) {
  const auto capture_local = [this]() __attribute__((noinline)) {
    const int local = 9;
    next_node(graph);
    call_with("cuMemcpyHtoDAsync_v2", a.address, &local, 4, captured);
    instantiate(graph);
    replay();
    EXPECT_EQ(hazards(), "");
  };
  capture_local();
  replay();
  replay();
  const std::vector<hazard> found = read_journal(folder.path).hazards;
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].kind, hazard::form::dead_source);
  EXPECT_EQ(found[0].copy.device_name, "v");
}

TEST_F(graphs_test, a_local_of_a_thread_that_has_ended_is_gone) {
  std::thread([this] {
    const int local = 9;
    next_node(graph);
    call_with("cuMemcpyHtoDAsync_v2", a.address, &local, 4, captured);
    instantiate(graph);
    std::thread([this] { replay(); }).join();
    EXPECT_EQ(hazards(), "");
  }).join();
  replay();
  EXPECT_EQ(read_journal(folder.path).hazards.at(0).kind, hazard::form::dead_source);
}

TEST_F(graphs_test, one_source_cannot_keep_two_values) {
  capture_write(a);
  capture_write(b);
  instantiate(graph);
  replay();
  EXPECT_EQ(hazards(), "");
  source = 3;
  capture_write(b);
  instantiate(graph);
  replay();
  EXPECT_EQ(hazards(), "reused 0:3>2;");
}

// As CUDA 13.5 lays it out.
TEST_F(graphs_test, a_node_of_batched_copies) {
  const std::array<std::uint64_t, 2> to{0x900000, a.address + 4};
  const std::array<const void*, 2> from{nullptr, &source};
  const std::array<std::size_t, 2> sizes{4, 4};
  const std::array<std::uint64_t, 6> parameters{
      14, 0, 2, std::uint64_t(to.data()), std::uint64_t(from.data()), std::uint64_t(sizes.data())};
  const handle node = next_node(graph);
  call_with("cuGraphAddNode_v3", &node, graph, 0, 0, 0, parameters.data());
  instantiate(graph);
  replay();
  launch(b);
  EXPECT_EQ(sightings(), "stale 4:0>2;");
}

TEST_F(graphs_test, a_node_of_an_unknown_type_is_not_judged_and_may_write_anything) {
  const std::array<std::uint64_t, 4> parameters{99};
  const handle node = next_node(graph);
  call_with("cuGraphAddNode_v2", &node, graph, 0, 0, 0, parameters.data());
  instantiate(graph);
  set(a, 2);
  replay();
  launch(b);
  EXPECT_EQ(sightings(), "");
  EXPECT_NE(read_journal(folder.path).unjudged.at(0).find("a graph node of type 99"), std::string::npos);
}

TEST_F(graphs_test, a_conditional_node_is_counted) {
  const std::array<std::uint64_t, 4> parameters{13};
  const handle node = next_node(graph);
  call_with("cuGraphAddNode_v2", &node, graph, 0, 0, 0, parameters.data());
  instantiate(graph);
  replay();
  EXPECT_EQ(log.totals().conditional_nodes, 1);
}

TEST_F(graphs_test, a_graph_that_is_captured_again_is_not_judged) {
  capture_write(a);
  capture_launch(b);
  call_with("cuStreamEndCapture", captured);
  call_with("cuStreamBeginRecaptureToGraph", captured, 0, graph);
  call_with("cuMemcpyHtoDAsync_v2", b.address, &source, 4, captured);
  launch_on(captured, a);
  call_with("cuStreamEndCapture", captured);
  EXPECT_EQ(log.totals().launches, 0);
  instantiate(graph);
  EXPECT_EQ(replay(), "");
  EXPECT_NE(read_journal(folder.path).unjudged.at(0).find("captured again"), std::string::npos);
}

}  // namespace
}  // namespace cuconst::tool::observer
