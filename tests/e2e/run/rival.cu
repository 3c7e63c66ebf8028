// A program that is its own profiler: it takes CUPTI before its first CUDA call.
#include <cupti_callbacks.h>

#include <cstdio>

__global__ void idle() {}

int main() {
  CUpti_SubscriberHandle subscriber = nullptr;
  const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
  std::printf("subscribed: %d\n", cuptiSubscribe(&subscriber, ignore, nullptr));
  idle<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
