#include "lib/fixture.hpp"

#include "lib/engine/state.hpp"

namespace {

// The wrappers use it before main and after.
cuconst_lib::engine* test_engine = nullptr;

int locate(const void* placeholder, void** address) { return fake::address_of(placeholder, address); }

}  // namespace

cuconst_lib::engine& cuconst_lib::own_engine() {
  if (test_engine == nullptr) test_engine = new engine;
  return *test_engine;
}

file::file(std::string unit, built how, part_of where)
    : unit_(std::move(unit)),
      how_(how),
      plugin_(where == part_of::plugin ? new cuconst_image{} : nullptr),
      image_(plugin_ != nullptr ? plugin_.get() : &CUCONST_DETAIL_IMAGE) {}

void* file::declare(const std::string& name, const char* header, std::size_t size, std::size_t alignment,
                    unsigned space) {
  copy& added = copies_.emplace_back();
  added.signature = "signature_() [with variable_ = (& " + name + "); Line_ = cuconst_line_0]";
  added.placeholder.resize(size / sizeof(std::max_align_t) + 1);
  void* const placeholder = added.placeholder.data();
  if (how_ != built::host_only) module.variables.push_back({placeholder, name, std::vector<std::byte>(size)});
  const unsigned of_file = how_ == built::rdc ? unsigned{CUCONST_DEVICE_LINKED | CUCONST_REGISTERS_LATE} : 0;
  const cuconst_declaration declared{placeholder,
                                     size,
                                     alignment,
                                     "[with Type_ = Type]",
                                     name.c_str(),
                                     header,
                                     unit_.c_str(),
                                     how_ == built::host_only ? nullptr : locate,
                                     image_,
                                     7,
                                     CUCONST_DEFINED_BY_MACRO | space | of_file};
  added.announced.emplace(declared, added.signature.c_str());
  return placeholder;
}

void file::load() {
  if (how_ != built::rdc) fake::load(module);
  for (copy& each : copies_) each.active.emplace(*each.announced);
  if (how_ == built::rdc) fake::load(module);
  cuconst::detail::serving_table().image_started(image_);
}

file::~file() {
  if (plugin_ != nullptr) cuconst::detail::serving_table().image_closing(image_);
  for (copy& each : copies_) each.active.reset();
  fake::unload(module);
  copies_.clear();
}

int file::launch(cudaStream_t stream, const std::function<void()>& kernel) const {
  struct launching : cuconst_call {
    cudaStream_t stream;
    const std::function<void()>* kernel;
  };
  const auto make = [](cuconst_call* self, void*, const void*, const void*) {
    return fake::launch(static_cast<launching*>(self)->stream, *static_cast<launching*>(self)->kernel), 0;
  };
  launching call{{make}, stream, &kernel};
  const cuconst_route path{cuconst::detail::named_stream<false>(stream), CUCONST_IN_ORDER, image_};
  return cuconst::detail::serving_table().launch(nullptr, nullptr, &path, &call);
}

void Library::boot(const fake::machine& machine) {
  files.clear();
  fake::boot(machine);
  delete std::exchange(test_engine, new cuconst_lib::engine);
  cuconst_lib::own_shortcuts.ask_context = nullptr;
  cuconst_lib::said_already().clear();
  static_cast<void>(cudaGetLastError());
  if (machine.devices == 0) return;
  fake::set_device(0);
  stream = fake::new_stream();
  other = fake::new_stream();
}

void Library::TearDown() {
  files.clear();
  EXPECT_EQ(fake::violations(), std::vector<std::string>{});
}
