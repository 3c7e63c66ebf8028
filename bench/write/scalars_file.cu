// Sixteen scalars that are neighbours in the bank, and sixteen with other variables between them.
#include "file.hpp"

#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)

#define DECLARE(name, ...)                                        \
  [[maybe_unused]] static __constant__ unsigned name __VA_ARGS__; \
  SHARE(name);
#define DECLARE_NEAR(n) DECLARE(near_##n, )
#define DECLARE_FAR(n) DECLARE(far_##n, ) DECLARE(between_##n, [7])
EACH(DECLARE_NEAR)
EACH(DECLARE_FAR)

static __global__ void check_kernel(unsigned wanted, unsigned group, unsigned* wrong) {
#define CHECK(n) \
  if ((group == 0 ? near_##n : far_##n) != wanted + (n)) atomicAdd(wrong, 1);
  EACH(CHECK)
}

static void check(unsigned wanted, unsigned group, unsigned* wrong, cudaStream_t stream) {
  check_kernel<<<1, 1, 0, stream>>>(wanted, group, wrong);
}

#define NEAR(n) &near_##n,
#define FAR(n) &far_##n,
static const file& self = OWN_KIND.emplace_back(file{{EACH(NEAR) EACH(FAR)}, check});
