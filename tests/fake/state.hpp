// What the fake driver keeps. Every entry point takes the one lock.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <set>
#include <thread>

#include "fake/fake.hpp"

struct CUctx_st {
  int device = 0;
  unsigned long long id = 0;   // 0 while it is not running
  CUcontext parent = nullptr;  // of a green one
  std::map<std::thread::id, CUstream> per_thread;
  CUstream legacy = nullptr;
  std::vector<CUstream> blocking;
  std::map<const fake::module*, std::byte*> banks;

  CUcontext family() { return parent != nullptr ? parent : this; }
};

namespace fake {

struct owned {
  CUcontext context = nullptr;
  unsigned long long born_in = 0;
  bool is_alive() const { return born_in != 0 && context->id == born_in; }
};

// A place in a stream's queue: done when the stream has run that many operations.
struct mark {
  CUstream stream = nullptr;
  std::size_t count = 0;
};

struct operation {
  std::function<void()> run;
  mark after;
  std::shared_ptr<bool> is_shut = nullptr;
};

struct allocation : owned {
  std::vector<std::byte> bytes;
  std::size_t size = 0;  // that may be used
  CUmemorytype type = CU_MEMORYTYPE_DEVICE;
  unsigned long long id = 0;
};

}  // namespace fake

struct CUgraphNode_st {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  std::function<void(CUstream)> step = nullptr;  // of any type but the next three
  CUDA_MEMCPY3D copy{};
  CUDA_MEMSET_NODE_PARAMS fill{};
  CUgraph child = nullptr;

  // What can be read of a kernel that the driver API launched.
  CUfunction function = nullptr;
  unsigned blocks = 0;
  std::vector<std::byte> parameter = {};
  void* first_argument = nullptr;

  CUgraph graph = nullptr;
  std::vector<CUgraphNode> after = {};
  CUgraphNode origin = nullptr;
  bool is_enabled = true;
};

struct CUgraph_st {
  std::list<CUgraphNode_st> nodes;
  std::vector<CUuserObject> objects;
  bool is_broken = false;
  bool is_destroyed = false;
  bool suits_any = true;
};

struct CUstream_st : fake::owned {
  unsigned long long id = 0;
  bool is_blocking = false;
  std::deque<fake::operation> queue;
  std::size_t done = 0;
  CUgraph capture = nullptr;
  std::vector<CUgraphNode> frontier;  // what the next captured node depends on
  fake::mark tail() { return {this, done + queue.size()}; }
};

struct CUevent_st : fake::owned {
  fake::mark recorded;
  CUstream last_stream = nullptr;  // which HIP remembers
  bool is_captured = false;
};

struct CUuserObject_st {
  void* data;
  CUhostFn destroy;
  int users;
};

// A kernel's handle is that of an instance with only its variable, if it is a finder.
struct CUmod_st : fake::owned {
  fake::module code = {};
  bool is_library = false;
  std::byte* found = nullptr;
};

namespace fake {

struct state {
  machine spec;
  std::deque<CUctx_st> contexts;
  std::list<CUstream_st> streams;
  std::deque<CUevent_st> events;
  std::deque<CUmod_st> instances;
  std::list<CUgraph_st> graphs;
  std::map<const std::byte*, allocation> memory;
  std::vector<std::byte*> graph_memory;
  std::set<const module*> modules;
  std::map<std::thread::id, std::vector<CUcontext>> stacks;
  std::map<std::string, int> calls;
  std::vector<std::string> violations;
  unsigned long long next_id = 1;
  int until_failure = 0;
  int resources = 0;
  int valid_device = 0;
  int shut_gates = 0;
  int waiting_threads = 0;
  CUresult refusal = CUDA_SUCCESS;  // of every call, during exit or in a forked child
  bool is_started = false;
};

state& now();

// Recursive, and let go while a thread waits for a gate.
struct lock {
  lock();
  lock(const lock&) = delete;
  lock& operator=(const lock&) = delete;
  ~lock();
};

template <class T, class Value>
CUresult answer(T* result, Value value) {
  if (result != nullptr) *result = static_cast<T>(value);
  return CUDA_SUCCESS;
}

CUresult violation(const std::string& what);
CUcontext current();
CUcontext start(int device);
owned here();
CUstream real_stream(CUstream stream);  // null, with a violation, if it is dead
allocation* allocation_at(const void* address, std::size_t size);
std::byte* bytes_at(CUdeviceptr address);

// The graph that using this stream would end, if it is the legacy stream.
CUgraph capture_in_the_way(CUstream real);
CUresult end_capture_in_the_way(CUstream real);

// Adds the node if the stream is being captured. Otherwise it runs `at_once`, or else the node's step.
CUresult submit(CUstream stream, const CUgraphNode_st& node,
                const std::function<void(CUstream)>& at_once = nullptr);
CUgraphNode add_node(CUgraph graph, CUgraphNode_st node, const CUgraphNode* after, std::size_t count);
void release(CUuserObject object);

void enqueue(CUstream real, operation next);
void enqueue_copy(CUstream real, const CUDA_MEMCPY3D& copy, bool takes_pageable_now);
void enqueue_fill(CUstream real, const CUDA_MEMSET_NODE_PARAMS& fill);
std::function<void(CUstream)> recording(CUevent event);
std::function<void(CUstream)> waiting_for(CUevent event);
void run_until(mark wanted);
void wait_for_running_kernels();

// Where the variable is in that context, which gets the module's memory on first use.
std::byte* address_in(const module& code, const variable& wanted, CUcontext context);

// modules.cpp
CUresult find_global(CUdeviceptr* address, std::size_t* size, CUmodule loaded, const char* name);
CUresult find_finder(CUfunction* kernel, CUmodule loaded, const char* name);
CUresult run_finder(CUmodule finder, CUstream stream, void** arguments);
CUresult unload_loaded(CUmodule loaded);

}  // namespace fake
