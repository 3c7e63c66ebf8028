// A stand-in for libcuda.so.1, with devices made of host memory. It is as hostile as the real driver is known
// to be. Queued work is put off for as long as its order allows, and sources are read as late as they may be,
// so a missing wait shows as a wrong value. Any use of a dead handle, a wild address or a call that ends a
// capture is noted as a violation.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "fake/probe.hpp"

#pragma GCC visibility push(default)
namespace fake {

// That of FAKE_HIP_VERSION in the environment, or else 5.2's.
int usual_hip_version();

struct machine {
  int devices = 2;
  int driver_version = 13000;
  bool has_words = true;
  bool refuses_words_and_batches = false;  // they are there, but return "not supported"
  bool eager = false;                      // work runs as it is queued
  int hip_version = usual_hip_version();
};

// Forgets everything.
void boot(const machine& wanted = {});

// From now on every call fails, as during exit.
void shut_down();

void set_device(int device);
int current_device();  // -1 with no current context
void reset_device();

// What a runtime does at its first call on a thread. It takes the valid device, which is 0 at first.
void start_runtime();
void set_valid_device(int device);

// A green context has its own handle and number, but its device's variables. What was made in it ends with
// it.
CUcontext new_green_context();
void make_current(CUcontext context);
void destroy(CUcontext green);

// A blocking stream and the legacy stream wait for each other.
CUstream new_stream(bool is_blocking = false);
// As if it were destroyed with its work still queued, and a new stream got the same handle.
void recycle(CUstream stream);
std::byte* new_memory(std::size_t size, CUmemorytype type);

// As from cudaMallocAsync during a capture: an address of no known kind, which the host cannot read.
void* as_graph_memory(std::byte* device_memory);

void launch(CUstream stream, std::function<void()> kernel);
CUresult queue_probe(CUstream stream, const probe& asked, const void* runtime = nullptr);
CUDA_MEMCPY3D copy_of(void* to, const void* from, std::size_t width, std::size_t rows = 1,
                      std::size_t to_pitch = 0, std::size_t from_pitch = 0);
CUresult queue_copy(CUstream stream, const CUDA_MEMCPY3D& copy);
CUresult queue_fill(CUstream stream, const CUDA_MEMSET_NODE_PARAMS& fill);
void finish(CUstream stream);
void finish_all(unsigned seed = 0);  // the streams take turns at random; it stops at a shut gate

// A kernel that runs until the host opens it. Whoever waits for it really waits.
class gate {
 public:
  explicit gate(CUstream stream);
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;
  ~gate() { open(); }
  void open();

 private:
  std::shared_ptr<bool> is_shut_;
};
void wait_until_a_thread_waits();  // for a gate

// The library sees none of these calls, as if they came from a library that is not linked with it.
CUgraph new_graph();
void begin_capture(CUstream stream);
CUgraph end_capture(CUstream stream);
void replay(CUgraph graph, CUstream stream);
void destroy(CUgraph graph);  // after all work that can be done
void drop(CUgraph graph);     // at once
// An executable graph is a clone. `node_in` finds what it has made of a node.
CUgraph clone(CUgraph graph);
CUgraphNode node_in(CUgraph runnable, CUgraphNode node);
bool update(CUgraph runnable, CUgraph graph);
// A conditional body and a graph that is launched from the device take no event nodes and no pageable memory.
bool suits_any_graph(CUgraph graph);
int longest_chain(CUgraph graph);

// A module is a set of variables that exist once in each context.
struct variable {
  const void* placeholder;
  std::string name;
  std::vector<std::byte> initial;
  std::string finder = {};  // the name of a kernel that reports where it is
};
struct module {
  std::vector<variable> variables;
  CUresult status = CUDA_SUCCESS;  // of a look-up in it
  int without_code_on = -1;        // a device
  std::size_t cut_off = 0;         // bytes that the device linker dropped from its end
  const void* runtime = nullptr;   // the only one that knows its symbols, if not all do
};
void load(const module& added);
void unload(const module& removed);

// The same as the driver API loads it: into the current context, or as a library for all. It is then
// unloaded through that API, and its variables are known by name.
CUmodule load_module(const module& code);
void* load_library(const module& code);
// The variable as a kernel of that module or library reads it in the current context.
void* variable_in(void* loaded, const std::string& name);
bool is_loaded(void* loaded);

// The first look-up in a module waits for running kernels.
CUresult address_of(const void* placeholder, void** address, std::size_t* size = nullptr,
                    const void* runtime = nullptr);

// Null if the fake has no such function in that version.
void* driver_function(const char* name, int version);

// The `count`th call from now that can fail will. Returns how many calls the last such order still had to go.
int fail_call(int count);

int calls(const std::string& function);  // all of them if it is empty
int resources();  // allocations, streams, modules and user objects that the library made
int events();
std::vector<std::string> violations();
void exit_on_violations();  // for a program that has no test to fail

// Whether this thread is in the fake, whose own use of the heap a test may not want to count.
bool is_inside();

}  // namespace fake
#pragma GCC visibility pop
