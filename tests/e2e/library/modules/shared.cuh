// Every kind of name, for the program and for its modules. With PLAIN it has no macro.
#pragma once

#ifdef PLAIN
#define CUCONST(type, name, ...) __constant__ type name = __VA_ARGS__
#define CUCONST_SHARE(...)
#else
#include <cuconst/cuconst.hpp>
#endif

static __constant__ int plain = 1;
CUCONST_SHARE(plain);

namespace sim {
struct Grid {
  int rows, columns;
};
CUCONST(Grid, grid, {2, 3});
static __constant__ int hidden[2] = {0, 4};
CUCONST_SHARE(hidden);
static __device__ int hits;
CUCONST_SHARE(hits);
template <class Type, int Size>
__constant__ Type taps[Size];
}  // namespace sim
CUCONST_SHARE(sim::taps<int, 2>);
namespace glue {
using namespace sim;
CUCONST_SHARE(taps<Grid, 1>);
}  // namespace glue

// A digit for each variable.
static __device__ int digits() {
  atomicAdd(&sim::hits, 1);
  return plain * 10000 + sim::grid.columns * 1000 + sim::hidden[1] * 100 + sim::taps<int, 2>[1] * 10 +
         sim::taps<sim::Grid, 1>[0].rows;
}
