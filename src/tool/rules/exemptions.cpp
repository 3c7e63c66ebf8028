// Each row may take for granted that none above it fits. The tests have an example for every row.
#include "tool/rules/exemptions.hpp"

#include <tuple>

namespace cuconst::tool {
namespace {

constexpr auto no_finding = exemption::outcome::no_finding;
constexpr auto only_a_note = exemption::outcome::note;
constexpr auto only_a_warning = exemption::outcome::warning;

constexpr std::string_view read_is_uncertain =
    "the read is not certain: the device code does not show it plainly, or another file's instance of the "
    "kernel may be the one that runs";

std::optional<host_read> first_host_reader(const copy& each) {
  const party* found = find_if(each.readers, is_host);
  if (found == nullptr) return std::nullopt;
  return host_read{found->at.file, found->at.line, found->function, found->function_size};
}

bool has_initial_value(const copy& each) { return each.initial != 0; }

// As a header's function does that returns each file's own error flag or counter.
bool host_reads_both(const suspect_pair& pair) {
  return pair.host_is_reader() && pair.written.host_reader.has_value() && pair.victim.has_kernels;
}

// Whether one line of source reads both copies. Nothing if that cannot be told.
std::optional<bool> is_one_reader(const suspect_pair& pair) {
  const std::optional<host_read> victims_reader = first_host_reader(pair.victim);
  if (!victims_reader || !pair.written.host_reader) return false;
  const host_read& one = *victims_reader;
  const host_read& other = *pair.written.host_reader;
  if (!one.file.empty() && !other.file.empty()) return one.file == other.file && one.line == other.line;
  const bool have_names = !one.function.empty() && !other.function.empty();
  if (have_names && one.function == other.function) return true;
  // Unless it was inlined, one function has one name and one size in all files.
  const bool have_sizes = one.function_size != 0 && other.function_size != 0;
  if (have_sizes && (have_names || one.function_size != other.function_size)) return false;
  return std::nullopt;
}

bool are_joined_pair(const suspect_pair& pair) {
  return pair.victim.is_shared() && pair.victim.by_macro.group == pair.written.kin.group;
}

bool are_all_idle(const std::vector<party>& parties) {
  return !parties.empty() && all(parties, [](const party& who) { return who.idle; });
}

bool has_only_idle_kernels(const suspect_pair& pair) {
  const bool updates = pair.role == victim_role::updated_by_kernel;
  return are_all_idle(updates ? pair.victim.writers : pair.victim.readers) || pair.written.only_idly;
}

bool upload_goes_nowhere(const suspect_pair& pair) {
  return pair.written.by_host && !pair.written.escapes && !pair.value_is_used;
}

// Machine code shows that a kernel uses a __device__ copy, but not how, and the way to be sure is to build
// with PTX. Tile kernels have none, so there this has to do: the upload of the same variable goes nowhere,
// and the host does not read what the kernel may have stored.
bool is_upload_lost_to_tiles(const suspect_pair& pair) {
  return pair.victim.code == module_code::tile_machine_code && pair.kin == kinship::one_variable &&
         upload_goes_nowhere(pair) && !pair.written.host_reader && !any(pair.victim.readers, is_host);
}

std::vector<exemption> make_exemptions_for_reads() {
  return {
      {"another shape", no_finding,
       "copies of different sizes or memory spaces are different variables, unless one was declared extern",
       [](const suspect_pair& pair) {
         const written_sibling& sibling = pair.written;
         const bool with_extern = pair.victim.was_extern || sibling.kin.was_extern;
         return (pair.victim.constant != sibling.constant && sibling.kin.has_storage) ||
                (pair.victim.size != sibling.size && !with_extern);
       }},
      {"joined", no_finding, "the copies that the library joins have rules of their own", are_joined_pair},
      {"shared apart", no_finding, "a shared variable can be written by its name, which leaves no trace",
       [](const suspect_pair& pair) { return pair.victim.is_shared() && pair.kin == kinship::unrelated; }},
      {"another type", no_finding, "two declarations of two types are two variables, if each has its use",
       [](const suspect_pair& pair) {
         const std::optional<bool> one = pair.victim.starts_with_float;
         const std::optional<bool> other = pair.written.starts_with_float;
         return pair.kin == kinship::unrelated && one && other && one != other && pair.value_is_used;
       }},
      {"never launched", no_finding, "a kernel that nothing launches neither reads nor writes",
       has_only_idle_kernels},
      {"only initialised", no_finding,
       "a sibling that nothing writes matters only if it is the definition whose value an extern copy missed",
       [](const suspect_pair& pair) {
         const written_sibling& sibling = pair.written;
         const bool missed_definition =
             pair.victim.was_extern && !sibling.kin.was_extern && sibling.kin.initial != pair.victim.initial;
         return !pair.written.by_host && !pair.written.by_kernel && !missed_definition;
       }},
      {"kernels only have its address", no_finding,
       "kernels pass tables around by address; that hints at a write only if the host reads back zeros",
       [](const suspect_pair& pair) {
         const bool host_reads_zeros = pair.host_is_reader() && !has_initial_value(pair.victim);
         return pair.written.by_kernel && !pair.written.by_host && !pair.written.certainly &&
                !host_reads_zeros;
       }},
      {"shared by the repair", no_finding, "the repair passes on whatever the host writes or reads",
       [](const suspect_pair& pair) {
         return pair.victim.is_shared_by_repair() && pair.written.shared_by_repair &&
                (pair.written.by_host || pair.host_is_reader());
       }},
      {"unrelated table", no_finding, "an initialised table merely has the name of a variable that is in use",
       [](const suspect_pair& pair) {
         return pair.kin == kinship::unrelated && has_initial_value(pair.victim) &&
                (pair.value_is_used || !pair.written.certainly);
       }},
      {"unrelated table, but the write goes nowhere", only_a_warning, declarations_differ,
       [](const suspect_pair& pair) {
         return pair.kin == kinship::unrelated && has_initial_value(pair.victim);
       }},
      {"use without PTX", no_finding,
       "machine code does not tell whether a kernel reads the victim or fills it",
       [](const suspect_pair& pair) { return !pair.victim.writers.empty() && !upload_goes_nowhere(pair); }},
      {"use without PTX, but the write goes nowhere", only_a_warning, read_is_uncertain,
       [](const suspect_pair& pair) {
         return !pair.victim.writers.empty() && !is_upload_lost_to_tiles(pair);
       }},
      {"both read back by one function", no_finding,
       "one function in a header reads back each file's own copy",
       [](const suspect_pair& pair) { return host_reads_both(pair) && is_one_reader(pair).value_or(false); }},
      {"both read back, without debug information", only_a_note,
       "the host reads back several copies, and only host debug information (-g) tells "
       "whether one function reads each file's own",
       [](const suspect_pair& pair) { return host_reads_both(pair) && !is_one_reader(pair); },
       &gaps::no_debug},
      {"both read back", only_a_warning,
       "the host reads the written copy too, so each file may keep its own on purpose", host_reads_both},
      {"lent table", only_a_note,
       "the device address of an initialised constant is handed on, "
       "and only 'cuconst run' can tell whether the host writes through it",
       [](const suspect_pair& pair) {
         return pair.victim.constant && has_initial_value(pair.victim) && pair.written.only_lent;
       },
       &gaps::lent_address},
      {"unrelated setter", no_finding, "a namesake's upload is no sign that this copy's should be called",
       [](const suspect_pair& pair) {
         return pair.victim.upload == upload_doubt::uncalled && pair.kin == kinship::unrelated;
       }},
      {"idle writer", only_a_warning, "the copy has a writer too, but nothing seems to call it",
       [](const suspect_pair& pair) { return pair.victim.idle_writer; }},
      {"uncertain read", only_a_warning, read_is_uncertain,
       [](const suspect_pair& pair) {
         return !pair.host_is_reader() && !any(pair.victim.readers, is_certain_kernel) &&
                !is_upload_lost_to_tiles(pair);
       }},
      {"table that may be written", only_a_warning, "the other copy may only be read through its address",
       [](const suspect_pair& pair) {
         return pair.written.by_host && !pair.written.certainly && has_initial_value(pair.victim);
       }},
  };
}

// The fault looked for: the host fills a copy that no kernel uses, as when it resets a counter, and the
// kernels update another. That is never provable, so the last row fits every pair.
std::vector<exemption> make_exemptions_for_updates() {
  return {
      {"another shape", no_finding, "kernels update only __device__ variables, and siblings have one size",
       [](const suspect_pair& pair) {
         const written_sibling& sibling = pair.written;
         return pair.victim.constant || sibling.constant || pair.victim.size != sibling.size;
       }},
      {"joined", no_finding, "the copies that the library joins have rules of their own", are_joined_pair},
      {"never launched", no_finding, "a kernel that nothing launches updates nothing", has_only_idle_kernels},
      {"not just uploaded", no_finding,
       "the sibling is not the host's alone, so its own file has a use for it",
       [](const suspect_pair& pair) {
         const written_sibling& written = pair.written;
         return !written.by_host || written.escapes || written.by_kernel || written.kernels_may_read;
       }},
      {"nobody looks", no_finding, "neither copy is ever read",
       [](const suspect_pair& pair) { return pair.victim.readers.empty() && !pair.written.host_reader; }},
      {"shared by the repair", no_finding, "the repair passes on what the host writes",
       [](const suspect_pair& pair) {
         return pair.victim.is_shared_by_repair() && pair.written.shared_by_repair;
       }},
      {"unrelated", no_finding, "the two merely have one name",
       [](const suspect_pair& pair) { return pair.kin == kinship::unrelated; }},
      {"scratch space", only_a_warning,
       "no kernel uses the copy that the host writes, but each file may keep its own on purpose",
       [](const suspect_pair&) { return true; }},
  };
}

// Machine code shows that a kernel uses a __device__ variable, but not how, so its "write" may be a read.
bool may_only_be_read(const copy& each) {
  if (each.is_open() || any(each.writers, is_host) || any(each.writers, is_certain)) return false;
  return each.writers.empty() || each.lacks_ptx();
}

}  // namespace

std::optional<victim_role> role_as_victim(const copy& each) {
  if (!each.has_storage() || each.by_macro.is_written) return std::nullopt;
  if (may_only_be_read(each)) {
    if (each.readers.empty()) return std::nullopt;
    const auto is_live_kernel = [](const party& who) { return is_kernel(who) && !who.idle; };
    return any(each.readers, is_live_kernel) || !any(each.readers, is_host) ? victim_role::read_by_kernel
                                                                            : victim_role::read_by_host;
  }
  const bool host_uses_it = each.idle_writer || any(each.writers, is_host) || any(each.readers, is_host);
  return each.is_open() || host_uses_it ? std::nullopt : std::optional(victim_role::updated_by_kernel);
}

written_sibling::written_sibling(const copy& each)
    : size(each.size),
      constant(each.constant),
      kin(each),
      starts_with_float(each.starts_with_float),
      by_host(any(each.writers, is_host)),
      by_kernel(any(each.writers, is_kernel)),
      certainly(any(each.writers, is_certain)),
      escapes(any(each.writers, [](const party& who) { return is_host(who) && !who.certain; })),
      shared_by_repair(each.is_shared_by_repair()),
      kernels_may_read(any(each.readers, is_kernel) || each.is_open() || each.is_shared() ||
                       (each.constant && each.lacks_ptx() && each.has_kernels)),
      only_idly(are_all_idle(each.writers)),
      host_reader(first_host_reader(each)),
      only_lent(is_only_lent(each)) {}

// These two bindings stop compiling when a field is added. A forgotten one would merge two verdicts.
bool host_read::operator<(const host_read& other) const {
  const auto fields = [](const host_read& each) {
    const auto& [a, b, c, d] = each;
    return std::tie(a, b, c, d);
  };
  return fields(*this) < fields(other);
}

bool written_sibling::operator<(const written_sibling& other) const {
  const auto fields = [](const written_sibling& each) {
    const auto& [a, b, c, d, e, f, g, h, i, j, k, l, m] = each;
    return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m);
  };
  return fields(*this) < fields(other);
}

suspect_pair::suspect_pair(const copy& victim, victim_role role, const written_sibling& written)
    : victim(victim), role(role), written(written), kin(kinship_of(kin_traits(victim), written.kin)) {
  // A read by the side that wrote does not count: the host checks its upload, and a kernel its counter.
  const bool host_reads = written.host_reader.has_value();
  value_is_used = host_is_reader() ? host_reads || (!written.by_kernel && written.kernels_may_read)
                                   : written.kernels_may_read || (!written.by_host && host_reads);
}

const std::vector<exemption>& exemptions_for(victim_role role) {
  static const std::vector<exemption> for_reads = make_exemptions_for_reads();
  static const std::vector<exemption> for_updates = make_exemptions_for_updates();
  return role == victim_role::updated_by_kernel ? for_updates : for_reads;
}

const exemption* first_exemption(const suspect_pair& pair) {
  for (const exemption& each : exemptions_for(pair.role)) {
    if (each.fits(pair)) return &each;
  }
  return nullptr;
}

}  // namespace cuconst::tool
