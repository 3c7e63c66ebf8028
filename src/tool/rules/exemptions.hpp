// When a pair of copies is no split, or no sure one. The pair is a victim, which is used but which the host
// never writes, and a written sibling, which gets the value that the victim may have been meant to get. Many
// right programs have such pairs, so split.cpp looks each up in a table of exemptions, and the first that
// fits counts.
#pragma once

#include <optional>

#include "tool/rules/kinship.hpp"

namespace cuconst::tool {

enum class victim_role { read_by_kernel, read_by_host, updated_by_kernel };

// Nothing if the copy is no victim: it is unused, or may be written by the host.
std::optional<victim_role> role_as_victim(const copy& each);

// Where host code reads a copy, as in `party`.
struct host_read {
  std::string_view file;
  int line;
  std::string_view function;
  std::uint64_t function_size;

  bool operator<(const host_read& other) const;
};

// All that an exemption can know of the written sibling. Siblings that agree in it are judged once, which
// keeps the time linear for a thousand modules. It points into the copy.
struct written_sibling {
  explicit written_sibling(const copy& each);
  bool operator<(const written_sibling& other) const;

  std::uint64_t size;
  bool constant;
  kin_traits kin;
  std::optional<bool> starts_with_float;
  bool by_host;    // it is certainly or possibly written by the host
  bool by_kernel;  // likewise
  bool certainly;  // by either
  bool escapes;    // the host lets its address out of sight
  bool shared_by_repair;
  bool kernels_may_read;
  bool only_idly;                        // it is written only by kernels that nothing launches
  std::optional<host_read> host_reader;  // the first
  bool only_lent;                        // the host only hands its device address on
};

struct suspect_pair {
  suspect_pair(const copy& victim, victim_role role, const written_sibling& written);

  const copy& victim;
  victim_role role;
  const written_sibling& written;
  kinship kin;
  bool value_is_used;  // someone reads the written sibling, so the value may have been meant for it

  bool host_is_reader() const { return role == victim_role::read_by_host; }
};

struct exemption {
  enum class outcome { no_finding, note, warning };

  std::string_view name;
  outcome gives;
  std::string_view reason;  // a note or a warning shows it to the user
  bool (*fits)(const suspect_pair&);
  const gap_cause* cause = nullptr;  // of a note
};

// In order.
const std::vector<exemption>& exemptions_for(victim_role role);

// Null if none fits.
const exemption* first_exemption(const suspect_pair& pair);

}  // namespace cuconst::tool
