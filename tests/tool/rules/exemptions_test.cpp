// An example for every row of the tables, so that no row can hide behind an earlier one. Each starts from the
// plainest split and changes what the row is about.
#include "tool/rules/exemptions.hpp"

#include <gtest/gtest.h>

#include <map>

namespace cuconst::tool {
namespace exemption_examples {

const party host{"", "a.cu", "app", {}};
const party escape{"", "a.cu", "app", {}, false};
const party kernel{"k", "b.cu", "app", {}};
const party maybe_kernel{"k", "b.cu", "app", {}, false};

party host_at(int line) { return {"", "a.cu", "app", {"/src/x.cuh", line}}; }

struct example {
  copy victim;
  copy written;

  // The host writes one copy of a header constant, and a kernel reads each.
  example() {
    victim.declaration = written.declaration = {"/src/x.cuh", 3};
    written.writers = {host};
    victim.readers = written.readers = {kernel};
  }

  example& initialised() {
    victim.initial = written.initial = 1;
    return *this;
  }
  example& unrelated() {
    victim.declaration = {"/src/b.cu", 9};
    return *this;
  }
  example& on_device() {
    victim.constant = written.constant = false;
    return *this;
  }
  void use_without_ptx() {
    on_device().victim.code = module_code::machine_code;
    victim.readers = victim.writers = {maybe_kernel};
  }
  void read_back(const party& victims_reader, const party& siblings_reader) {
    on_device().written.writers = {kernel};
    victim.readers = {victims_reader};
    written.readers = {siblings_reader};
  }

  std::string_view exemption_name() const {
    const written_sibling sibling(written);
    const exemption* found = first_exemption({victim, role_as_victim(victim).value(), sibling});
    return found != nullptr ? found->name : "none";
  }
};

using examples = std::map<std::string_view, void (*)(example&)>;

void expect_one_for_each_row(victim_role role, const example& start, const examples& changes) {
  EXPECT_EQ(changes.size(), exemptions_for(role).size());
  for (const exemption& row : exemptions_for(role)) {
    ASSERT_EQ(changes.count(row.name), 1) << "there is no example for: " << row.name;
    example changed = start;
    changes.at(row.name)(changed);
    EXPECT_EQ(changed.exemption_name(), row.name);
    EXPECT_FALSE(row.reason.empty()) << row.name;
    EXPECT_EQ(row.cause != nullptr, row.gives == exemption::outcome::note) << row.name;
  }
}

TEST(Exemptions, EachRowForAVictimThatIsRead) {
  examples of;
  of["another shape"] = [](example& e) { e.victim.size = 8; };
  of["joined"] = [](example& e) { e.victim.by_macro.group = e.written.by_macro.group = 1; };
  of["another type"] = [](example& e) {
    e.unrelated().victim.starts_with_float = true;
    e.written.starts_with_float = false;
  };
  of["shared apart"] = [](example& e) { e.unrelated().victim.by_macro.group = 1; };
  of["never launched"] = [](example& e) { e.victim.readers[0].idle = true; };
  of["only initialised"] = [](example& e) { e.initialised().written.writers = {}; };
  of["kernels only have its address"] = [](example& e) { e.on_device().written.writers = {maybe_kernel}; };
  of["shared by the repair"] = [](example& e) { e.victim.repair = e.written.repair = repair_state::shared; };
  of["unrelated table"] = [](example& e) { e.initialised().unrelated(); };
  of["unrelated table, but the write goes nowhere"] = [](example& e) {
    e.initialised().unrelated().written.readers = {};
  };
  of["use without PTX"] = [](example& e) { e.use_without_ptx(); };
  of["use without PTX, but the write goes nowhere"] = [](example& e) {
    e.use_without_ptx();
    e.written.readers = {};
  };
  of["both read back, without debug information"] = [](example& e) { e.read_back(host, host); };
  of["both read back by one function"] = [](example& e) { e.read_back(host_at(7), host_at(7)); };
  of["both read back"] = [](example& e) { e.read_back(host_at(7), host_at(8)); };
  of["lent table"] = [](example& e) {
    e.initialised().written.writers = {escape};
    e.written.writers[0].route = host_route::device_address;
  };
  of["unrelated setter"] = [](example& e) { e.unrelated().victim.upload = upload_doubt::uncalled; };
  of["idle writer"] = [](example& e) { e.victim.idle_writer = true; };
  of["uncertain read"] = [](example& e) { e.victim.readers = {maybe_kernel}; };
  of["table that may be written"] = [](example& e) { e.initialised().written.writers = {escape}; };
  EXPECT_EQ(example().exemption_name(), "none");
  expect_one_for_each_row(victim_role::read_by_kernel, example(), of);
}

TEST(Exemptions, NoneExcusesALostUploadBesideATileKernel) {
  example tiles;
  tiles.use_without_ptx();
  tiles.victim.code = module_code::tile_machine_code;
  EXPECT_EQ(tiles.exemption_name(), "use without PTX");
  tiles.written.readers = {};
  EXPECT_EQ(tiles.exemption_name(), "none");
  EXPECT_EQ(example(tiles).unrelated().exemption_name(), "use without PTX, but the write goes nowhere");
  tiles.victim.readers.push_back(host);
  EXPECT_EQ(tiles.exemption_name(), "use without PTX, but the write goes nowhere");
}

TEST(Exemptions, EachRowForAVictimThatKernelsUpdate) {
  example counter;
  counter.on_device().victim.writers = {kernel};
  counter.written.readers = {};
  examples of;
  of["another shape"] = [](example& e) { e.victim.size = 8; };
  of["joined"] = [](example& e) { e.victim.by_macro.group = e.written.by_macro.group = 1; };
  of["never launched"] = [](example& e) { e.victim.writers[0].idle = true; };
  of["not just uploaded"] = [](example& e) { e.written.readers = {kernel}; };
  of["nobody looks"] = [](example& e) { e.victim.readers = {}; };
  of["shared by the repair"] = [](example& e) { e.victim.repair = e.written.repair = repair_state::shared; };
  of["unrelated"] = [](example& e) { e.unrelated(); };
  of["scratch space"] = [](example&) {};
  expect_one_for_each_row(victim_role::updated_by_kernel, counter, of);
}

}  // namespace exemption_examples
}  // namespace cuconst::tool
