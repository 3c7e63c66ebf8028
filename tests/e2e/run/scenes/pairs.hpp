// Each scene has a header variable of its own, with one copy in left.cu and one in right.cu. Its name starts
// with the verdict that `cuconst run` must reach, so one run of the program tests them all.
#pragma once

struct value {
  int parts[4];
};

// clang-format off
#define CONSTANT_SCENES(X) \
  X(split_plain) X(stale_plain) X(stale_partial) X(stale_by_address) X(stale_pinned) X(stale_default_kind) \
  X(stale_batch) X(stale_stream_value) X(stale_stream_batch) X(stale_fill) X(stale_rows) \
  X(stale_extended_launch) X(stale_cooperative_launch) X(stale_driver_launch) X(stale_other_thread) \
  X(stale_replayed_launch) X(stale_replayed_write) X(stale_built_graph) X(stale_child_graph) \
  X(stale_changed_graph) X(stale_updated_graph) X(stale_general_nodes) X(clean_long_parameters) \
  X(split_second_context) X(split_after_reset) \
  X(clean_all_written) X(clean_always_different) X(clean_per_launch_buffer) X(clean_device_source) \
  X(clean_disguised_device_source) X(clean_written_by_kernel) X(clean_pointer_in_memory) \
  X(clean_source_filled_later) X(clean_captured_only) X(clean_replayed_writes) X(clean_disabled_node) \
  X(clean_threads) X(clean_contexts) X(clean_green_context) X(clean_refused_write)
#define DEVICE_SCENES(X) X(stale_global) X(split_global)
// clang-format on

// One file's copy of a variable, and the kernel there that copies it to its argument.
struct side {
  const void* symbol;
  const void* reader;
};

#define DECLARE(name) extern const side left_##name, right_##name;
CONSTANT_SCENES(DECLARE)
DEVICE_SCENES(DECLARE)
#undef DECLARE
