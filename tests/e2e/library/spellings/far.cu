#include "../reader.cuh"
#include "shared.cuh"

DEFINE_READER(far_table, table)
DEFINE_READER(far_shape, sim::shape)
DEFINE_READER(far_buffer, buffer)
DEFINE_READER(far_unshared, unshared)

int* far_getter() { return table; }
