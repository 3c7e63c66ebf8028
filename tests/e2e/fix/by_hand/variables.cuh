// Each of these is split, and one line would not cure it, or would not compile. Only `curable` is otherwise.
#pragma once
#pragma nv_diag_suppress 20044  // an extern without -rdc, on purpose

#define EXTERN extern
#define DECLARE(name) __constant__ int name##_value

namespace {
struct local_type {
  int value;
};
__constant__ int anonymous;
}  // namespace

__device__ int lent;
__device__ int counter;
__constant__ int (*callback)(int);
EXTERN __constant__ int without_rdc;
DECLARE(made);
static __constant__ local_type of_local_type;
template <class Type>
static __constant__ int of_later_type;
__constant__ int curable;

struct later_type {};
