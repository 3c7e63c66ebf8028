#include "filters.cuh"

float* filter_for(bool keep_high) { return keep_high ? high_pass : low_pass; }
