// What the fake driver keeps. Every entry point takes the one lock.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

#include "fake/fake.hpp"

struct CUctx_st {
  int device = 0;
  unsigned long long id = 0;  // 0 while it is not running
  std::map<std::thread::id, CUstream> per_thread;
  CUstream legacy = nullptr;
  std::map<const fake::module*, std::byte*> banks;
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
};

struct allocation : owned {
  std::vector<std::byte> bytes;
  CUmemorytype type = CU_MEMORYTYPE_DEVICE;
  unsigned long long id = 0;
};

}  // namespace fake

struct CUstream_st : fake::owned {
  unsigned long long id = 0;
  std::deque<fake::operation> queue;
  std::size_t done = 0;
  CUgraph capture = nullptr;
  fake::mark tail() { return {this, done + queue.size()}; }
};

struct CUevent_st : fake::owned {
  fake::mark recorded;
};

struct CUgraph_st {
  std::vector<std::function<void(CUstream)>> steps;
  std::vector<CUuserObject> objects;
};

struct CUuserObject_st {
  void* data;
  CUhostFn destroy;
};

struct CUmod_st : fake::owned {
  const fake::module* of = nullptr;  // null for PTX
};

namespace fake {

struct state {
  machine spec;
  std::deque<CUctx_st> contexts;
  std::deque<CUstream_st> streams;
  std::deque<CUevent_st> events;
  std::deque<CUmod_st> instances;
  std::list<CUgraph_st> graphs;
  std::map<const std::byte*, allocation> memory;
  std::set<const module*> modules;
  std::map<std::thread::id, std::vector<CUcontext>> stacks;
  std::map<std::string, int> calls;
  std::vector<std::string> violations;
  unsigned long long next_id = 1;
  int until_failure = 0;
  int resources = 0;
};

state& now();
std::unique_lock<std::recursive_mutex> lock();

CUresult violation(const std::string& what);
CUcontext current();
CUcontext start(int device);
owned here();
CUstream real_stream(CUstream stream);  // null, with a violation, if it is dead
allocation* allocation_at(const void* address, std::size_t size);

// Runs `step` now, or at each replay if the stream is being captured.
CUresult submit(CUstream stream, const std::function<void(CUstream)>& step);
void enqueue(CUstream real, operation next);
void run_until(mark wanted);

}  // namespace fake
