#include "shared.cuh"

DEFINE_READER(read_in_last)

void set_in_last(int value) { cuconst::set(early, value); }
