// What every recipe does: it writes `gravity` here, and lets another file's kernel read it.
#pragma once

#include <cstring>
#include <cuconst/cuconst.hpp>

#include "world.cuh"

extern "C" int bits_of_gravity();

static float gravity_after_writing(float value) {
  if (cudaMemcpyToSymbol(gravity, &value, sizeof value) != cudaSuccess) return -1;
  const int bits = bits_of_gravity();
  std::memcpy(&value, &bits, sizeof value);
  return value;
}
