// A Python extension module called NAME, around the variable `params` of the header HEADER.
#include <Python.h>

#include <cuconst/cuconst.hpp>

#ifdef HEADER
#include HEADER
#else
CUCONST(long, params);
#endif

#define JOINED(left, right) left##right
#define INITIALISER(name) JOINED(PyInit_, name)

namespace {

__global__ void read_kernel(long* out) { *out = params; }

PyObject* read_params(PyObject*, PyObject*) {
  long* out = nullptr;
  if (cudaMallocHost(&out, sizeof *out) != cudaSuccess) return PyErr_NoMemory();
  read_kernel<<<1, 1>>>(out);
  return PyLong_FromLong(cudaDeviceSynchronize() == cudaSuccess ? *out : -1);
}

PyObject* write_params(PyObject*, PyObject* value) {
  cuconst::set(params, PyLong_AsLong(value));
  Py_RETURN_NONE;
}

PyMethodDef methods[] = {
    {"read", read_params, METH_NOARGS, nullptr}, {"write", write_params, METH_O, nullptr}, {}};
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "extension", nullptr, -1, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC INITIALISER(NAME)() { return PyModule_Create(&definition); }
