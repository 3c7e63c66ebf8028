#include "transfer/scatter.hpp"

#include <algorithm>
#include <string>

namespace cuconst::transfer {
namespace {

static_assert(offsetof(scatter_block, size) == 8 && offsetof(scatter_block, targets) == 16 &&
                  offsetof(scatter_block, value) == 528 && sizeof(scatter_block) == 4096,
              "the kernel has these offsets");

constexpr unsigned threads = 256;

// blockIdx.x picks the target. Each thread copies every (gridDim.y * blockDim.x)th byte.
constexpr const char* body = R"(
{
  .reg .pred %done, %inline;
  .reg .b16 %byte;
  .reg .b32 %a, %b, %c;
  .reg .b64 %block, %source, %size, %target, %i, %step, %at;

  mov.u64 %block, block;
  ld.param.u64 %source, [block];
  ld.param.u64 %size, [block+8];
  mov.u32 %a, %ctaid.x;
  mad.wide.u32 %at, %a, 8, %block;
  ld.param.u64 %target, [%at+16];
  setp.eq.u64 %inline, %source, 0;

  mov.u32 %a, %ctaid.y;
  mov.u32 %b, %ntid.x;
  mov.u32 %c, %tid.x;
  mad.lo.u32 %c, %a, %b, %c;
  cvt.u64.u32 %i, %c;
  mov.u32 %a, %nctaid.y;
  mul.wide.u32 %step, %a, %b;
NEXT:
  setp.ge.u64 %done, %i, %size;
  @%done ret;
  add.u64 %at, %block, %i;
  @%inline ld.param.u8 %byte, [%at+528];
  add.u64 %at, %source, %i;
  @!%inline ld.global.u8 %byte, [%at];
  add.u64 %at, %target, %i;
  st.global.u8 [%at], %byte;
  add.u64 %i, %i, %step;
  bra NEXT;
}
)";

std::string entry(const char* name, std::size_t size) {
  return std::string(".visible .entry ") + name + "(.param .align 8 .b8 block[" + std::to_string(size) +
         "])" + body;
}

}  // namespace

scatter_kernels scatter_kernels::load(const driver& cuda) {
  const std::string ptx = ".version 7.0\n.target sm_50\n.address_size 64\n" +
                          entry("cuconst_scatter_small", scatter_block::small_size) +
                          entry("cuconst_scatter_large", sizeof(scatter_block));
  const relaxed_capture allowed(cuda);
  scatter_kernels made;
  cuda.check(cuda.load_module(&made.module_, ptx.c_str()), "compile the scatter kernel");
  CUresult status = cuda.module_function(&made.small_, made.module_, "cuconst_scatter_small");
  if (status == CUDA_SUCCESS)
    status = cuda.module_function(&made.large_, made.module_, "cuconst_scatter_large");
  if (status != CUDA_SUCCESS) made.unload(cuda);
  cuda.check(status, "load the scatter kernel");
  return made;
}

void scatter_kernels::launch(const driver& cuda, scatter_block& block, unsigned target_count,
                             CUstream stream) const {
  const bool is_small =
      block.source != 0 || offsetof(scatter_block, value) + block.size <= scatter_block::small_size;
  const auto rows = static_cast<unsigned>(std::min(64ULL, (block.size + threads - 1) / threads));
  void* arguments[] = {&block};
  cuda.check(cuda.launch(is_small ? small_ : large_, target_count, rows, 1, threads, 1, 1, 0, stream,
                         arguments, nullptr),
             "launch the scatter kernel");
}

}  // namespace cuconst::transfer
