// Calls each plug-in that is named, and unloads it unless a + comes before its name. Built as a library, this
// file is itself a plug-in, which writes its copy of the variable of the case split-plugin-dlopen.
#include <dlfcn.h>

#include <cstdio>

#include "job.cuh"

extern "C" int plugin_sees() {
  const int id = 58;
  return cudaMemcpyToSymbol(job_id, &id, sizeof id);
}

int main(int count, char** words) {
  cudaFree(nullptr);
  for (int at = 1; at < count; ++at) {
    const bool stays = words[at][0] == '+';
    void* plugin = dlopen(words[at] + (stays ? 1 : 0), RTLD_NOW);
    std::printf("%d ", reinterpret_cast<int (*)()>(dlsym(plugin, "plugin_sees"))());
    if (!stays) dlclose(plugin);
  }
}
