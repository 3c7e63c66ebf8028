// Feeds the cubin reader and the ELF layer under it.
#include "fuzz/fuzz.hpp"
#include "tool/device/cubin.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cuconst::tool;
  return fuzz::feed(data, size, [](bytes content) {
    ptx_in_cubin(content);
    fuzz::follow_calls(read_cubin(content));
    parameters_in_cubin(content);
  });
}
