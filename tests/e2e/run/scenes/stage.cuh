// What the scenes are written in. Every launch checks the value that its kernel really read, so a scene
// cannot claim a fault, or a lack of one, that the GPU does not confirm.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

#include "pairs.hpp"

#define REQUIRE(condition) ((condition) ? void() : give_up(#condition, __FILE__, __LINE__))
#define OK(call) REQUIRE((call) == 0)
#define PLAY(scene, name) scene(left_##name, right_##name)

inline void give_up(const char* what, const char* file, int line) {
  std::printf("%s:%d: %s failed (%s)\n", file, line, what, cudaGetErrorName(cudaGetLastError()));
  std::exit(1);
}

inline cudaStream_t stream;
inline value* answer;
inline value* pinned;
inline void* answer_argument[] = {&answer};

inline void set_up() {
  OK(cudaStreamCreate(&stream));
  OK(cudaMalloc(&answer, sizeof(value)));
  OK(cudaMallocHost(&pinned, sizeof(value)));
}

// The scenes change one part of the value.
inline value with(int number) { return {{0, number, 0, 0}}; }
constexpr size_t number_offset = sizeof(int);

inline void set(const side& copy, int number) {
  const value whole = with(number);
  OK(cudaMemcpyToSymbol(copy.symbol, &whole, sizeof whole));  // the write's line
}

inline void set_both(const side& left, const side& right, int number) {
  set(left, number);
  set(right, number);
}

inline value* address_of(const side& copy) {
  void* address = nullptr;
  OK(cudaGetSymbolAddress(&address, copy.symbol));
  return static_cast<value*>(address);
}

inline void launch(const side& copy) { OK(cudaLaunchKernel(copy.reader, 1, 1, answer_argument, 0, stream)); }

inline int last_read() {
  value seen{};
  OK(cudaDeviceSynchronize());
  OK(cudaMemcpy(&seen, answer, sizeof seen, cudaMemcpyDeviceToHost));
  return seen.parts[1];
}

inline int read(const side& copy) {
  OK(cudaDeviceSynchronize());
  launch(copy);
  return last_read();
}

void play_writes();
void play_graphs();
