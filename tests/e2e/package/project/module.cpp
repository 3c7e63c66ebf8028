#include <cuda_runtime_api.h>
#include <pybind11/pybind11.h>

#include "experiment.hpp"

PYBIND11_MODULE(sim, module) { module.def("gravity_after_writing", gravity_after_writing); }
