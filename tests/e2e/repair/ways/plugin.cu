#include "variables.cuh"

FILE_FUNCTIONS(plugin)
