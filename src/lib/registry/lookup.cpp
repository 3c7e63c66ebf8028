// Finding a variable by address or by name, and checking an access to it.
#include "registry.hpp"

namespace CUCONST_LIB {
namespace {

std::string listed(const vector<variable*>& variables) {
  std::string text;
  for (const variable* each : variables) text += (text.empty() ? "" : ", ") + each->title;
  return text;
}

// A placeholder of the variable that the image's runtime knows, or null.
const void* placeholder_in(const variable& owner, const cuconst_image* stub) {
  for (const copy& each : owner.copies) {
    if (each.in->stub == stub && each.locate != nullptr) return each.placeholder;
  }
  return nullptr;
}

}  // namespace

cuconst_place registry::place_of(const volatile void* address) const {
  auto at = by_placeholder_.upper_bound(number(address));
  if (at == by_placeholder_.begin()) return {};
  const auto& [start, entry] = *--at;
  const std::size_t offset = number(address) - start;
  return offset < entry.size ? cuconst_place{entry.owner, offset} : cuconst_place{};
}

cuconst_symbol registry::symbol_at(const void* address, const cuconst_image* caller) const {
  const auto found = by_placeholder_.find(number(address));
  if (found == by_placeholder_.end() || found->second.owner->is_left_apart()) return {};
  const placeholder_entry& entry = found->second;
  return {entry.owner, entry.known_to == caller ? address : placeholder_in(*entry.owner, caller), entry.size};
}

// The loaded variables that a text fits in that way.
vector<variable*> registry::named(std::string_view text, names::fit wanted) {
  vector<variable*> matches;
  // One whose copies have just gone still has its placeholders if that is because the process exits.
  const auto add_if_loaded = [&](variable& each) {
    bool is_loaded = !each.copies.empty();
    for (auto at = by_placeholder_.begin(); !is_loaded && at != by_placeholder_.end(); ++at)
      is_loaded = at->second.owner == &each;
    if (is_loaded) matches.push_back(&each);
  };
  if (wanted == names::fit::whole) {
    for (const std::size_t group : groups_.named(text)) add_if_loaded(*variables_[group]);
    return matches;
  }
  for (const auto& each : variables_) {
    if (!each->header.empty() && names::match(text, each->name) == wanted) add_if_loaded(*each);
  }
  return matches;
}

cuconst_symbol registry::symbol_named(std::string_view text, const cuconst_image* caller) {
  vector<variable*> matches = named(text, names::fit::whole);
  const bool is_guess = matches.empty();
  if (is_guess) matches = named(text, names::fit::without_namespaces);
  // Among several, the name means what it would mean in the calling image.
  vector<variable*> in_image;
  for (variable* each : matches) {
    if (placeholder_in(*each, caller) != nullptr) in_image.push_back(each);
  }
  if (!in_image.empty()) matches = in_image;
  if (matches.empty()) return {};

  // A guess may miss a variable of that very name which is not shared.
  if (is_guess || matches.size() > 1) {
    const std::string start = "the string \"" + std::string(text) + "\" is ";
    warn_once(start, start + (matches.size() > 1 ? "ambiguous, for it fits " : "taken for ") +
                         listed(matches) + "; qualify it, or pass the variable itself");
  }
  if (matches.size() > 1) return {};
  return {matches[0], placeholder_in(*matches[0], caller), matches[0]->size};
}

variable& registry::find(std::string_view name) {
  vector<variable*> matches = named(name, names::fit::whole);
  if (matches.size() == 1) return *matches[0];
  const std::string quoted = "'" + std::string(name) + "'";
  if (!matches.empty()) {
    fail_with("the name " + quoted + " is ambiguous, for it fits " + listed(matches) +
                  "; put them in different namespaces, or use cuconst::ref",
              code::invalid_symbol);
  }
  matches = named(name.substr(names::stem(name).rfind(':') + 1), names::fit::without_namespaces);
  fail_with("no shared variable is named " + quoted + "; " +
                (matches.empty() ? "share it with CUCONST_SHARE in a file that is linked and loaded"
                                 : "give the whole qualified name: " + listed(matches)),
            code::invalid_symbol);
}

void registry::check_range(const char* verb, const extent& part, std::size_t offset, std::size_t size) {
  if (os::has_rival()) fail_with(os::rivalry, code::illegal_state);
  if (part.start.variable == nullptr) {
    fail_with(std::string("cannot ") + verb + " an empty symbol; get one from cuconst::ref or cuconst::find",
              code::invalid_symbol);
  }
  const variable& owner = variable_of(part);
  owner.check_usable();
  const std::size_t rest = part.start.offset < owner.size ? owner.size - part.start.offset : 0;
  const std::size_t room = part.size < rest ? part.size : rest;
  if (offset <= room && size <= room - offset) return;
  fail_with(std::string("cannot ") + verb + " " + std::to_string(size) + " bytes at offset " +
                std::to_string(part.start.offset + offset) + " of " + owner.title +
                (room == owner.size ? ", which has " : ", where the target has ") + std::to_string(room),
            code::invalid_value);
}

void registry::check(const piece& part) const {
  check_range("write", part.target, part.offset, part.size);
  if (part.size == 0) return;
  const std::string& title = variable_of(part.target).title;
  if (part.data == nullptr) fail_with("cannot write " + title + " from a null pointer", code::invalid_value);
  if (const auto* origin = static_cast<const variable*>(place_of(part.origin).variable)) {
    fail_with("cannot write " + title + " from the shared variable " + origin->title +
                  ", because the host sees only a placeholder for it; read it with cuconst::get first",
              code::invalid_value);
  }
}

}  // namespace CUCONST_LIB
