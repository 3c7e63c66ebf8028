#include "transfer/resolve.hpp"

#include <set>

namespace cuconst::transfer {
namespace {

using registry::failure;
using registry::variable;

struct question {
  std::uint64_t copy;
  const void* shadow;
  detail::locate_function locate;
  std::string image;  // to keep loaded; empty if that is not needed
  cudaError_t status = cudaErrorCudartUnloading;
  site answer{};
};

const registry::copy* active_copy(const variable& owner, std::uint64_t id) {
  const auto found = owner.copies.find(id);
  return found != owner.copies.end() && found->second.active ? &found->second : nullptr;
}

// Sets `put_off` if a copy was left for later.
std::vector<question> open_questions(const variable& owner, const replicas& copies, bool thorough,
                                     bool& put_off) {
  std::vector<question> questions;
  for (const auto& [id, copy] : owner.copies) {
    if (!copy.active || copies.by_copy.count(id) != 0) continue;
    if (copy.linked && !copy.home->started && !thorough) {
      put_off = true;
      continue;
    }
    const bool closing = copy.home->closer != std::thread::id();
    if (closing && copy.home->closer != std::this_thread::get_id()) continue;
    questions.push_back({id, copy.shadow, copy.locate, copy.home->path_to_pin()});
  }
  return questions;
}

// The mutex is not held: the runtime may wait for kernels here, or open libraries.
void ask(engine& state, const driver& cuda, const variable& owner, question& asked) {
  const registry::image_pin pin = registry::pin_image(asked.image);
  if (const std::lock_guard lock(state.mutex); active_copy(owner, asked.copy) == nullptr) return;
  void* address = nullptr;
  asked.status = static_cast<cudaError_t>(asked.locate(asked.shadow, &address));
  if (asked.status != cudaSuccess) return;
  asked.answer.address = as_address(address);
  std::size_t size = 0;
  if (cuda.allocation_of(&asked.answer.allocation, &size, asked.answer.address) != CUDA_SUCCESS) {
    asked.answer.allocation = 0;
  }
}

// False if the copy's module is not usable now but may be later.
bool is_final(const driver& cuda, const registry::copy& copy, cudaError_t status) {
  switch (status) {
    case cudaSuccess:
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled:
      return true;
    case cudaErrorInvalidSymbol:
      if (copy.linked) return false;
      throw failure(
          "CUDA hides its copy in " + copy.unit +
              ", as it does for an extern declaration without -rdc; declare it with CUCONST, or as static",
          status);
    case cudaErrorCudartUnloading:
      return false;
    case cudaErrorInsufficientDriver:
      throw failure(
          "the CUDA driver is older than the toolkit that built " + copy.unit + "; update the driver",
          status);
    default:
      cuda.fail(static_cast<CUresult>(status), ("find its copy in " + copy.unit).c_str());
  }
}

// From a live copy if there is one, which also has what graphs and device-to-device copies wrote.
void fill(context& home, const variable& owner, replicas& copies, CUdeviceptr target) {
  const driver& cuda = home.cuda;
  CUstream stream = home.own_stream.handle;
  if (!copies.sites.empty()) {
    home.order_after_writes(copies, home.own_stream);
    for (const auto& [from, to] : copies.written) {
      cuda.check(cuda.copy(target + from, copies.sites.front().address + from, to - from, stream),
                 "fill a new copy");
    }
  } else {
    const last_value& last = home.last->of(owner);
    for (const auto& [from, to] : last.known) {
      cuda.check(cuda.upload(target + from, &last.bytes[from], to - from, stream), "fill a new copy");
    }
  }
  cuda.check(cuda.finish(stream), "fill a new copy");
  if (!copies.sites.empty()) copies.unfenced.reset();
}

void make_baseline(context& home, const variable& owner, replicas& copies) {
  CUdeviceptr baseline = 0;
  home.cuda.check(home.cuda.allocate(&baseline, owner.size), "allocate device memory");
  copies.baseline = baseline;
}

void admit(context& home, const variable& owner, replicas& copies, const std::vector<question>& answers) {
  copies.revision = 0;  // until `sites` is whole again
  if (owner.kernels_may_write && copies.baseline == 0 && copies.written.empty())
    make_baseline(home, owner, copies);

  std::set<CUdeviceptr> seen{0};
  copies.sites.clear();
  if (copies.baseline != 0) copies.sites.push_back({copies.baseline, 0});
  for (auto each = copies.by_copy.begin(); each != copies.by_copy.end();) {
    if (active_copy(owner, each->first) == nullptr) {
      each = copies.by_copy.erase(each);
      continue;
    }
    if (seen.insert(each->second.address).second) copies.sites.push_back(each->second);
    ++each;
  }

  for (const question& asked : answers) {
    const registry::copy* copy = active_copy(owner, asked.copy);
    if (copy == nullptr) continue;
    if (!is_final(home.cuda, *copy, asked.status)) {
      copies.unsettled = true;
      continue;
    }
    if (seen.insert(asked.answer.address).second) {
      if (!copies.written.empty()) fill(home, owner, copies, asked.answer.address);
      copies.sites.push_back(asked.answer);
    }
    copies.by_copy.emplace(asked.copy, asked.answer);
  }
}

}  // namespace

bool resolve(engine& state, engine_lock& lock, context& home, variable& variable, bool thorough) {
  if (const replicas& copies = home.of(variable);
      copies.revision == variable.revision && !(thorough && copies.unsettled)) {
    return false;
  }
  const relaxed_capture allowed(home.cuda);
  const std::uint64_t revision = variable.revision;
  const std::uint64_t generation = variable.generation;
  variable.check_copies_agree();
  bool put_off = false;
  std::vector<question> questions = open_questions(variable, home.of(variable), thorough, put_off);
  if (!questions.empty()) {
    const unlocked meanwhile(lock);
    for (question& each : questions) ask(state, home.cuda, variable, each);
  }
  if (variable.generation != generation) return true;
  variable.check_copies_agree();
  replicas& copies = home.of(variable);
  copies.unsettled = put_off;
  admit(home, variable, copies, questions);
  copies.revision = revision;
  return true;
}

replicas& resolved(engine& state, engine_lock& lock, context& home, variable& variable) {
  for (bool thorough = true; resolve(state, lock, home, variable, thorough);) thorough = false;
  replicas& copies = home.of(variable);
  require_code(home, copies);
  return copies;
}

void require_code(const context& home, const replicas& copies) {
  if (!copies.has_no_code()) return;
  int major = 0;
  int minor = 0;
  for (const auto& [value, attribute] : {std::pair{&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
                                         std::pair{&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR}}) {
    home.cuda.check(home.cuda.device_attribute(value, attribute, home.device), "examine the device");
  }
  throw failure("no file that declares it has code for this card (device " + std::to_string(home.device) +
                    "); compile with -arch=sm_" + std::to_string(major * 10 + minor),
                cudaErrorNoKernelImageForDevice);
}

}  // namespace cuconst::transfer
