// Feeds the PTX reader and the flow analysis behind it.
#include "binary/ptx.hpp"
#include "fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cuconst;
  return fuzz::feed(data, size,
                    [](binary::bytes content) { fuzz::follow_calls(binary::read_ptx(content.text())); });
}
