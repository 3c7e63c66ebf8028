// fake_driver [RESULT...]: starts the observer as the CUDA driver would, and makes a launch with each result.
// With FAKE_EXIT_BY_SIGNAL it goes on launching until a signal handler calls exit.
// It hides any real CUPTI of this machine by refusing to load one by its path.
#include <cuda.h>
#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

extern "C" void* dlopen(const char* path, int flags) noexcept {
  const bool hidden =
      std::strstr(path, "libcupti") != nullptr &&
      (std::strcmp(path, "libcupti.so.13") != 0 || std::getenv("FAKE_CUPTI_RESULT") == nullptr);
  return hidden ? nullptr : reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_NEXT, "dlopen"))(path, flags);
}

int main(int count, char** words) {
  void* observer = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  if (reinterpret_cast<int (*)()>(dlsym(observer, "InitializeInjection"))() != 1) return 1;
  const auto launch = [](const char* result) {
    static void* const function = dlsym(dlopen("libcupti.so.13", RTLD_NOW), "fake_launch");
    reinterpret_cast<void (*)(CUresult)>(function)(static_cast<CUresult>(std::atoi(result)));
  };
  for (int at = 1; at < count; ++at) launch(words[at]);
  if (std::getenv("FAKE_EXIT_BY_SIGNAL") == nullptr) return 0;
  std::signal(SIGALRM, [](int) { std::exit(0); });  // NOLINT(bugprone-signal-handler): programs do this
  for (ualarm(20000, 0);;) launch("0");
}
