// A stand-in for libcuda.so.1, with devices made of host memory. Queued work is put off for as long as its
// order allows, and pinned sources are read only then, so a missing wait shows as a wrong value. Any use of a
// dead handle, a wild address or a call that a capture forbids is noted as a violation.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace fake {

struct machine {
  int devices = 2;
  int driver_version = 13000;
  bool has_words = true;
  bool refuses_words_and_batches = false;  // they are there, but return "not supported"
  bool eager = false;                      // work runs as it is queued
};

// Forgets everything.
void boot(const machine& wanted = {});

void set_device(int device);
int current_device();  // -1 with no current context
void reset_device();
CUstream new_stream();
std::byte* new_memory(std::size_t size, CUmemorytype type);

void launch(CUstream stream, std::function<void()> kernel);
void finish(CUstream stream);
void finish_all(unsigned seed = 0);  // the streams take turns at random

void begin_capture(CUstream stream);
CUgraph end_capture(CUstream stream);
void replay(CUgraph graph, CUstream stream);
void destroy(CUgraph graph);

// A module is a set of variables that exist once in each context. Its address serves as its fat binary.
struct variable {
  const void* shadow;
  std::string name;
  std::vector<std::byte> initial;
};
struct module {
  std::vector<variable> variables;
  CUresult status = CUDA_SUCCESS;  // of a look-up in it
  int without_code_on = -1;        // a device
};
void load(const module& added);
void unload(const module& removed);
CUresult address_of(const void* shadow, void** address, std::size_t* size = nullptr);

// The `count`th call from now that can fail will. Returns how many calls the last such order still had to go.
int fail_call(int count);

int calls(const std::string& function);  // all of them if it is empty
int resources();  // allocations, streams, modules and user objects that the library made
int events();
std::vector<std::string> violations();

}  // namespace fake
#pragma GCC visibility pop
