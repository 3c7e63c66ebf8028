// Feeds the cubin reader and the ELF layer under it.
#include "binary/cubin.hpp"
#include "fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cuconst;
  return fuzz::feed(data, size, [](binary::bytes content) {
    binary::ptx_in_cubin(content);
    fuzz::follow_calls(binary::read_cubin(content));
  });
}
