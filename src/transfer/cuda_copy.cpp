#include "transfer/cuda_copy.hpp"

#include "transfer/read.hpp"
#include "transfer/resolve.hpp"
#include "transfer/write.hpp"

namespace cuconst::transfer {
namespace {

using registry::failure;

// Checks the end of a copy that is not the symbol, and says what memory it is in.
source_kind other_end(engine& state, const void* pointer, cudaMemcpyKind kind, cudaMemcpyKind with_host) {
  if (kind != with_host && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) {
    throw failure("the direction of the copy does not fit a symbol", cudaErrorInvalidMemcpyDirection);
  }
  if (pointer == nullptr) throw failure("the other end of the copy is a null pointer", cudaErrorInvalidValue);
  const source_kind found = kind_of_memory(state.devices.cuda(), pointer);
  if (found == source_kind::pageable && kind == cudaMemcpyDeviceToDevice) {
    throw failure("the other end of a device-to-device copy is not device memory", cudaErrorInvalidValue);
  }
  return found;
}

}  // namespace

void copy_to(engine& state, const detail::extent& target, const void* source, std::size_t count,
             std::size_t offset, cudaMemcpyKind kind, detail::route path, caller from) {
  const detail::piece part{target, offset, source, count, source};
  write_request request{&part, 1, path, source_kind::unexamined};
  request.like_cuda = true;
  request.remember = from == caller::library;
  if (request.remember || kind != cudaMemcpyHostToDevice) {
    check_access(state, "write", target, offset, count);
    try {
      request.kind = other_end(state, source, kind, cudaMemcpyHostToDevice);
    } catch (const failure& cause) {
      blame(state, "write", registry::variable_at(target.start), cause);
    }
  }
  if (request.remember && request.kind == source_kind::pageable) request.kind = source_kind::value;
  write(state, request);
}

void copy_from(engine& state, void* destination, const detail::extent& source, std::size_t count,
               std::size_t offset, cudaMemcpyKind kind, detail::route path) {
  check_access(state, "read", source, offset, count);
  registry::variable& variable = registry::variable_at(source.start);
  try {
    const bool to_device = other_end(state, destination, kind, cudaMemcpyDeviceToHost) == source_kind::device;
    const bool waits = path.how == detail::manner::wait;
    if (waits && !to_device) return read(state, source, offset, destination, count, path);

    const visit inside(state.devices, state.devices.current());
    const driver& cuda = inside.home().cuda;
    inside.examine(path.stream, waits);
    engine_lock lock(state.mutex);
    const replicas& copies = resolved(state, lock, inside.home(), variable);
    if (copies.sites.empty()) {
      throw failure("no loaded .cu file declares it, so it has no device memory", cudaErrorInvalidSymbol);
    }
    const CUdeviceptr address = copies.sites.front().address + source.start.offset + offset;
    lock.unlock();
    cuda.check(to_device ? cuda.copy(as_address(destination), address, count, path.stream)
                         : cuda.download(destination, address, count, path.stream),
               "copy from the device");
    if (waits) cuda.check(cuda.finish(path.stream), "finish the stream's work");
  } catch (const failure& cause) {
    blame(state, "read", variable, cause);
  }
}

}  // namespace cuconst::transfer
