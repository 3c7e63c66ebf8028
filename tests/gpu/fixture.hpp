// What every GPU test starts with. Tests whose name has "Gate" stall a stream, which compute-sanitizer cannot
// run.
#pragma once

#include <gtest/gtest.h>

#include <cuconst/cuconst.hpp>
#include <functional>
#include <memory>
#include <vector>

#include "gpu/gate.hpp"
#include "gpu/modules.hpp"
#include "gpu/variables.cuh"
#include "support/errors.hpp"
#include "support/platform.hpp"
#include "support/plugin.hpp"

#define ASSERT_CUDA(call) ASSERT_EQ((call), cudaSuccess)

std::string plugin_path(const std::string& name);
// Afterwards the plug-in's kernels may run.
plugin load(const std::string& name);

// What the last file that could launch from its static initialiser saw there.
extern int scalar_seen_while_loading;

std::unique_ptr<sight> look(const module& file, cudaStream_t stream = nullptr);

// Runs `expect` on what each file's kernel reads.
void in_every_file(const std::function<void(const sight&)>& expect, cudaStream_t stream = nullptr);
void expect_scalar(int wanted, cudaStream_t stream = nullptr);

std::size_t free_on_device();
// Whether no other process changes that.
bool has_the_card();
// Whether loops should be short, as under compute-sanitizer.
bool is_brief();

class Gpu : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  // Call these two around a device reset.
  void acquire();
  void release();

  // So that a later launch does not wait for a stalled stream while its kernel loads.
  void load_kernels();
  unsigned wrong_reads();
  cudaGraph_t capture_graph(const std::function<void()>& work);
  cudaGraphExec_t capture(const std::function<void()>& work);

  cudaStream_t stream = nullptr;
  cudaStream_t other = nullptr;
  unsigned* wrong = nullptr;
};
