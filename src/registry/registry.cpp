#include "registry/registry.hpp"

#include <algorithm>
#include <vector>

#include "registry/failure.hpp"
#include "registry/qualified_name.hpp"

namespace cuconst::registry {
namespace {

std::uintptr_t number(const volatile void* address) { return reinterpret_cast<std::uintptr_t>(address); }

std::string base_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

bool fits(const variable& whole, const description& part) {
  return part.size == whole.size && part.alignment == whole.alignment;
}

void take_shape(variable& whole, const description& part) {
  if (!fits(whole, part)) ++whole.generation;
  whole.size = part.size;
  whole.alignment = part.alignment;
  whole.line = part.line;
}

std::string listed(const std::vector<const variable*>& variables) {
  std::string text;
  for (const variable* each : variables) text += (text.empty() ? "" : ", ") + each->title();
  return text;
}

std::string_view last_component(std::string_view name) { return name.substr(name.rfind(':') + 1); }

}  // namespace

description describe(const detail::declaration& declared) {
  description described;
  described.name = qualified_name(declared.signature);
  described.file = base_name(declared.file);
  described.line = declared.line;
  described.unit = base_name(declared.unit);
  described.shadow = const_cast<const void*>(declared.shadow);
  described.size = declared.size;
  described.alignment = declared.alignment;
  described.locate = declared.locate;
  described.linked = declared.stub != nullptr;
  return described;
}

std::string variable::title() const {
  return "'" + name + "'" + (file.empty() ? "" : " (" + file + ":" + std::to_string(line) + ")");
}

void variable::check_copies_agree() const {
  if (misfits == 0) return;
  const auto first_that = [this](bool fitting) -> const copy& {
    return std::find_if(copies.begin(), copies.end(),
                        [&](const auto& entry) { return fits(*this, entry.second) == fitting; })
        ->second;
  };
  const copy& usual = first_that(true);
  const copy& odd = first_that(false);
  const bool by_size = usual.size != odd.size;
  refuse("'" + name + "' is " + (by_size ? "" : "aligned to ") +
             std::to_string(by_size ? usual.size : usual.alignment) + " bytes in " + usual.unit + " and " +
             std::to_string(by_size ? odd.size : odd.alignment) + " in " + odd.unit +
             (file.empty() ? "" : "; rebuild both from the same header, " + file),
         cudaErrorInvalidSymbol);
}

variable& registry::variable_for(const description& described) {
  variable*& named = by_name_[{described.name, described.file}];
  if (named == nullptr) {
    named = &variables_.emplace_back();
    named->index = variables_.size() - 1;
    named->name = described.name;
    named->file = described.file;
  }
  return *named;
}

copy& registry::add(description described) {
  variable& owner = variable_for(described);
  if (owner.copies.empty()) take_shape(owner, described);
  if (!fits(owner, described)) ++owner.misfits;
  owner.kernels_may_write |= described.kernels_may_write;

  const void* inside =
      described.locate != nullptr ? reinterpret_cast<void*>(described.locate) : described.shadow;
  image* home = image_at(inside);
  if (home == nullptr) {
    image_span span = image_around(inside);
    home = &images_[span.end];
    home->span = std::move(span);
  }
  if (described.from == source::macro) {
    ++by_shadow_.try_emplace(number(described.shadow), shadow_entry{&owner, described.size, 0})
          .first->second.users;
  }
  const std::uint64_t id = next_id_++;
  copy& added = owner.copies.emplace(id, copy{std::move(described), id, &owner, home}).first->second;
  home->copies.emplace(id, &added);
  return added;
}

void registry::remove(copy& gone) {
  set_active(gone, false);
  if (gone.from == source::macro) {
    const auto entry = by_shadow_.find(number(gone.shadow));
    if (--entry->second.users == 0) by_shadow_.erase(entry);
  }
  gone.home->copies.erase(gone.id);
  if (gone.home->copies.empty()) images_.erase(std::uintptr_t{gone.home->span.end});

  variable& owner = *gone.owner;
  if (!fits(owner, gone)) --owner.misfits;
  owner.copies.erase(std::uint64_t{gone.id});
  if (owner.misfits != 0 && owner.misfits == owner.copies.size()) {
    take_shape(owner, owner.copies.begin()->second);
    owner.misfits = static_cast<std::size_t>(
        std::count_if(owner.copies.begin(), owner.copies.end(),
                      [&](const auto& entry) { return !fits(owner, entry.second); }));
  }
}

void registry::set_active(copy& changed, bool active) {
  if (changed.active == active || changed.locate == nullptr) return;
  changed.active = active;
  ++changed.owner->revision;
}

image* registry::image_at(const volatile void* address) {
  const auto next = images_.upper_bound(number(address));
  return next != images_.end() && next->second.span.begin <= number(address) ? &next->second : nullptr;
}

detail::place registry::place_of(const volatile void* address) const {
  auto entry = by_shadow_.upper_bound(number(address));
  if (entry == by_shadow_.begin()) return {};
  --entry;
  const std::size_t offset = number(address) - entry->first;
  return offset < entry->second.size ? detail::place{entry->second.owner, offset} : detail::place{};
}

variable& registry::find(std::string_view name) const {
  if (name.substr(0, 2) == "::") name.remove_prefix(2);
  const auto is_declared = [](const variable& each) { return !each.file.empty() && !each.copies.empty(); };
  const std::string wanted(name);
  std::vector<const variable*> matches;
  variable* match = nullptr;
  for (auto at = by_name_.lower_bound({wanted, ""}); at != by_name_.end() && at->first.first == name; ++at) {
    if (is_declared(*at->second)) matches.push_back(match = at->second);
  }
  if (matches.size() == 1) return *match;
  if (!matches.empty()) {
    refuse("the name '" + wanted + "' is ambiguous, for it fits " + listed(matches) +
               "; put them in different namespaces, or use cuconst::ref",
           cudaErrorInvalidSymbol);
  }
  for (const variable& each : variables_) {
    if (is_declared(each) && last_component(each.name) == last_component(name)) matches.push_back(&each);
  }
  refuse("no shared variable is named '" + wanted + "'; " +
             (matches.empty() ? "declare it with CUCONST in a file that is linked and loaded"
                              : "give the whole qualified name: " + listed(matches)),
         cudaErrorInvalidSymbol);
}

void registry::check_range(const char* verb, const detail::extent& part, std::size_t offset,
                           std::size_t size) {
  if (part.start.variable == nullptr) {
    refuse(std::string("cannot ") + verb + " an empty symbol; get one from cuconst::ref or cuconst::find",
           cudaErrorInvalidSymbol);
  }
  const variable& owner = variable_at(part.start);
  owner.check_copies_agree();
  const std::size_t room = std::min(part.size, owner.size - std::min(owner.size, part.start.offset));
  if (offset <= room && size <= room - offset) return;
  refuse(std::string("cannot ") + verb + " " + std::to_string(size) + " bytes at offset " +
             std::to_string(part.start.offset + offset) + " of " + owner.title() +
             (room == owner.size ? ", which has " : ", where the target has ") + std::to_string(room),
         cudaErrorInvalidValue);
}

void registry::check(const detail::piece& part) const {
  check_range("write", part.target, part.offset, part.size);
  if (part.size == 0) return;
  const variable& owner = variable_at(part.target.start);
  if (part.data == nullptr)
    refuse("cannot write " + owner.title() + " from a null pointer", cudaErrorInvalidValue);
  const detail::place origin = place_of(part.origin);
  if (origin.variable != nullptr) {
    refuse("cannot write " + owner.title() + " from the shared variable " + variable_at(origin).title() +
               ", because the host sees only a placeholder for it; read it with cuconst::get first",
           cudaErrorInvalidValue);
  }
}

}  // namespace cuconst::registry
