// The second file with a copy.
#include "loop.cuh"

void upload_other(const parameters& value, bool wait) { upload(value, wait); }
void spin_other() { spin<<<1, 1>>>(); }
