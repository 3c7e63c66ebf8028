// Adding and removing copies.
#include "registry.hpp"

namespace CUCONST_LIB {
namespace {

bool fits(const variable& whole, const copy& part) {
  const bool may_be_aligned_alike =
      part.alignment == whole.alignment || part.alignment == 0 || whole.alignment == 0;
  return part.size == whole.size && may_be_aligned_alike;
}

bool is_odd(const copy& each) { return !fits(*each.owner, each) || !each.objection.empty(); }

// A variable has the shape of its oldest copy.
void take_shape(variable& whole) {
  const copy& oldest = whole.copies.front();
  if (!fits(whole, oldest)) {
    ++whole.generation;
    ++whole.revision;
    whole.size = oldest.size;
    whole.alignment = oldest.alignment;
  }
  whole.odd_copies = 0;
  for (const copy& each : whole.copies) whole.odd_copies += is_odd(each) ? 1 : 0;
}

// Whether an earlier copy of the variable is in a different module.
bool spans_modules(const copy& added) {
  for (const copy& each : added.owner->copies) {
    const bool is_linked_with =
        (each.flags & added.flags & CUCONST_DEVICE_LINKED) != 0 && each.in == added.in;
    const bool have_storage = each.has_storage() && added.has_storage();
    if (each.placeholder != added.placeholder && have_storage && !is_linked_with) return true;
  }
  return false;
}

std::string explain_misfit(const variable& whole, const copy& usual, const copy& odd) {
  const bool by_size = usual.size != odd.size;
  const auto describe = [&](const copy& each, const char* unit) {
    std::string text = std::to_string(by_size ? each.size : each.alignment) + unit + " in " + each.unit;
    const std::string& path = each.in->span.path;
    if (usual.in->span.path != odd.in->span.path) text += " of " + (path.empty() ? "the executable" : path);
    return text;
  };
  return "'" + whole.name + "' is " + (by_size ? "" : "aligned to ") + describe(usual, " bytes") + " and " +
         describe(odd, "");
}

}  // namespace

void variable::check_usable() const {
  if (odd_copies == 0) return;
  for (const copy& each : copies) {
    if (!each.objection.empty()) fail_with(each.objection, code::invalid_symbol);
    if (fits(*this, each)) continue;
    fail_with(explain_misfit(*this, copies.front(), each) + "; rebuild both from the same header, " + header +
                  ", or if they differ on purpose, give each its own namespace",
              code::invalid_symbol);
  }
}

bool variable::is_left_apart() const {
  if (odd_copies == 0 || !header.empty()) return false;
  for (const copy& each : copies) {
    if (!each.objection.empty()) return false;
  }
  for (const copy& each : copies) {
    if (is_odd(each))
      warn_once("apart " + name, explain_misfit(*this, copies.front(), each) + ", so it is not shared");
  }
  return true;
}

variable& registry::variable_at(std::size_t group, const std::string& name) {
  if (group < variables_.size()) return *variables_[group];
  variable& made = *variables_.push_back(unique_ptr(new variable()));
  made.index = group;
  made.name = name;
  made.title = "'" + name + "'";
  return made;
}

variable* registry::known_to_repair(const std::string& name) {
  if (of_the_repair_.empty()) return nullptr;
  const auto found = of_the_repair_.find(names::without_spaces(name));
  return found != of_the_repair_.end() ? variables_[found->second].get() : nullptr;
}

// `at_placeholder` is the variable that this very placeholder has already, if any.
variable& registry::variable_of_macro(const names::origin& from, variable* at_placeholder,
                                      std::string& objection) {
  variable* const repaired = at_placeholder == nullptr ? known_to_repair(from.name) : nullptr;
  variable* const likely = repaired != nullptr && repaired->header.empty() ? repaired : at_placeholder;
  names::grouping::verdict found =
      groups_.add(from, likely != nullptr ? likely->index : names::grouping::none);
  objection = std::move(found.doubt);
  const bool is_new = found.group == variables_.size();
  variable& owner = variable_at(found.group, from.name);
  if (is_new) {
    owner.title += " (" + std::string(names::base_name(from.place())) + ")";
    owner.macro_scope = from.scope;
    owner.macro_argument = from.written;
  }
  if (owner.header.empty()) owner.header = names::base_name(from.file);
  return owner;
}

// The repair's copies join a macro's variable of their name, so that there is one write for both.
variable& registry::variable_of_repair(const std::string& name, std::size_t size, variable* at_placeholder) {
  const auto remembered = [&](variable& chosen) -> variable& {
    of_the_repair_[names::without_spaces(name)] = chosen.index;
    return chosen;
  };
  variable* const known = known_to_repair(name);
  if (at_placeholder != nullptr) return known == nullptr ? remembered(*at_placeholder) : *at_placeholder;
  if (known != nullptr && (known->header.empty() || known->size == size)) return *known;
  for (const std::size_t group : groups_.named(name)) {
    if (variables_[group]->size == size) return remembered(*variables_[group]);
  }
  return remembered(variable_at(groups_.begin_group(), name));
}

copy& registry::add(const cuconst_declaration& declared, const char* signature) {
  placeholder_entry& entry = by_placeholder_[number(declared.placeholder_)];
  std::string doubt;
  variable& owner = variable_of_macro(names::origin_of(declared, signature), entry.owner_in_use(), doubt);
  copy& added = add_declared(owner, declared, entry, std::move(doubt));
  added.unit = names::base_name(added.unit);
  return added;
}

copy& registry::add_named(const cuconst_declaration& declared, const char* objection) {
  placeholder_entry& entry = by_placeholder_[number(declared.placeholder_)];
  return add_declared(variable_of_repair(declared.written_, declared.size_, entry.owner_in_use()), declared,
                      entry, objection);
}

copy& registry::add_declared(variable& owner, const cuconst_declaration& declared, placeholder_entry& entry,
                             std::string objection) {
  if (entry.users++ == 0) entry = {&owner, declared.size_, nullptr, 1};
  own_shortcuts.add_placeholder(number(declared.placeholder_));

  image& in = images_[declared.image_];
  if (in.copies++ == 0) {
    in.stub = declared.image_;
    in.span = os::image_around(in.stub);
    in.span.is_permanent |= in.span.has(reinterpret_cast<void*>(&spans_modules));  // the engine's own stays
  }

  copy& added = owner.copies.emplace_back();
  added.id = next_id_++;
  added.owner = &owner;
  added.in = &in;
  added.placeholder = const_cast<const void*>(declared.placeholder_);
  added.size = declared.size_;
  added.alignment = declared.alignment_;
  added.flags = declared.flags_;
  added.locate = declared.locate_;
  added.unit = declared.unit_;
  added.objection = std::move(objection);
  if (added.locate != nullptr) {
    entry.known_to = in.stub;
    ++in.awaited;
  }
  if (entry.owner != &owner) {
    added.objection =
        entry.owner->title + " and " + owner.title + " share one declaration; share it in one place";
  } else if (added.has(CUCONST_POINTS_TO_CODE) && spans_modules(added)) {
    added.objection =
        owner.title +
        " points to a function, and a device function's address means nothing in another file's "
        "kernels; share an index into a table of functions instead, or build with -rdc";
  }

  if (owner.copies.size() == 1) {
    owner.spaces = 0;
    groups_.set_loaded(owner.index, true);
    take_shape(owner);
  } else if (is_odd(added)) {
    ++owner.odd_copies;
  }
  owner.spaces |= added.flags & (CUCONST_IN_CONSTANT | CUCONST_IN_GLOBAL);
  return added;
}

copy& registry::add_attached(variable& owner, const shared_ptr<attached_module>& module,
                             const module_name& name) {
  copy& added = owner.copies.emplace_back();
  added.id = next_id_++;
  added.owner = &owner;
  added.in = &of_modules_;
  added.placeholder = module.get();
  added.size = owner.size;
  added.unit = "an attached module";
  added.is_active = true;
  added.module = module;
  added.name_in_module = name;
  ++owner.revision;
  return added;
}

void registry::remove_declared(const copy& gone) {
  image& in = *gone.in;
  // Unless its image is being unloaded, the process is exiting, and other threads may still name the
  // variable.
  const auto entry = by_placeholder_.find(number(gone.placeholder));
  if (--entry->second.users == 0 && in.closer != 0 && !in.span.is_permanent) by_placeholder_.erase(entry);
  if (--in.copies == 0) images_.erase(in.stub);
}

void registry::remove(copy& gone) {
  variable& owner = *gone.owner;
  if (gone.module == nullptr) remove_declared(gone);
  auto at = owner.copies.end();
  while (&*--at != &gone) continue;  // the newest go first
  owner.copies.erase(at);
  groups_.set_loaded(owner.index, !owner.copies.empty());
  if (owner.copies.empty()) owner.odd_copies = 0;
  if (owner.odd_copies != 0) take_shape(owner);
}

image* registry::image_of(const cuconst_image* stub) {
  const auto found = images_.find(stub);
  return found != images_.end() ? &found->second : nullptr;
}

image* registry::image_at(const void* address) {
  for (auto& [stub, each] : images_) {
    if (each.span.has(address)) return &each;
  }
  return nullptr;
}

}  // namespace CUCONST_LIB
