#include "library/fixture.hpp"

#include "transfer/engine.hpp"

namespace {

std::unique_ptr<cuconst::transfer::engine> test_engine;

int locate(const void* shadow, void** address) { return fake::address_of(shadow, address); }

}  // namespace

cuconst::transfer::engine& cuconst::transfer::process_engine() { return *test_engine; }

void* file::declare(const std::string& name, const char* header, std::size_t size, std::size_t alignment) {
  copy& added = copies_.emplace_back();
  added.signature = "const char* cuconst::detail::signature_of() [with auto& variable = " + name + "]";
  added.shadow.resize(size / sizeof(std::max_align_t) + 1);
  void* const shadow = added.shadow.data();
  if (how_ != built::host_only) module.variables.push_back({shadow, name, std::vector<std::byte>(size)});
  added.announced.emplace(cuconst::detail::declaration{
      shadow, size, alignment, added.signature.c_str(), header, 7, unit_.c_str(),
      how_ == built::host_only ? nullptr : locate, how_ == built::rdc ? "stub" : nullptr});
  return shadow;
}

void file::load() {
  if (how_ != built::rdc) fake::load(module);
  for (copy& each : copies_) each.active.emplace(*each.announced);
}

file::~file() {
  for (copy& each : copies_) each.active.reset();
  fake::unload(module);
}

void Library::boot(const fake::machine& machine, const char* driver) {
  files.clear();
  fake::boot(machine);
  test_engine = std::make_unique<cuconst::transfer::engine>(driver);
  if (machine.devices == 0) return;
  fake::set_device(0);
  stream = fake::new_stream();
  other = fake::new_stream();
}

void Library::TearDown() {
  files.clear();
  EXPECT_EQ(fake::violations(), std::vector<std::string>{});
}
