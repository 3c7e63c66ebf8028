// The file whose kernel reads the README's variable. Another file writes it.
#include "reader.cuh"
#include "world.cuh"

DEFINE_READER(bits_of_gravity, gravity)
