// A record is stored as CBOR, the binary form of JSON. JSON text would not do, since a name may be invalid
// UTF-8.
#include "tool/run/journal.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>

#include "tool/util/mapped_file.hpp"

namespace cuconst::tool {

// A field that is not listed here does not reach the tool.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(file_address, file, address)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(difference, offset, read, written)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(differing_bytes, first, around)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(observed_copy, module, device_name, source, initial, load_stack)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(pointer_target, in_file, copy, offset_in_copy, text, is_null, is_on_stack)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(observed_gap, unseen, copy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(sighting, kernel, certain, constant, outdated, newer, cause,
                                   newer_has_readers, newer_has_kernel, values, write_stack, launch_stack)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(hazard, kind, copy, kernel, certain, values, launch_stack, write_stack,
                                   other_stack, device, written_device)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(observed_call, function, status, by_symbol, is_read, is_look_up, target,
                                   pointee, lacks_other_end, count, offset, stack)

namespace {

constexpr const char* counts_suffix = ".counts";
constexpr const char* sighting_suffix = ".sighting";
constexpr const char* hazard_suffix = ".hazard";
constexpr const char* refused_suffix = ".refused";
constexpr const char* gap_suffix = ".gap";
constexpr const char* unjudged_suffix = ".unjudged";

template <class Record>
std::string encoded(const Record& what) {
  std::string content;
  nlohmann::json::to_cbor(nlohmann::json(what), content);
  return content;
}

template <class Record>
void decode_onto(std::vector<Record>& records, bytes content) {
  records.push_back(nlohmann::json::from_cbor(content.text()).get<Record>());
}

void read_entry(const std::string& path, journal_content& into) {
  const mapped_file file(path);
  if (ends_with(path, counts_suffix)) {
    const auto more = file.content().read<run_counts>(0);
    for (const auto field :
         {&run_counts::processes, &run_counts::modules, &run_counts::modules_by_hand, &run_counts::launches,
          &run_counts::judged_launches, &run_counts::unreadable_launches, &run_counts::writes,
          &run_counts::unseen_writes, &run_counts::conditional_nodes, &run_counts::lost_entries,
          &run_counts::cut_short}) {
      into.totals.*field += more.*field;
    }
  } else if (ends_with(path, unjudged_suffix)) {
    into.unjudged.emplace_back(file.content().text());
  } else if (ends_with(path, refused_suffix)) {
    decode_onto(into.refused_calls, file.content());
  } else if (ends_with(path, hazard_suffix)) {
    decode_onto(into.hazards, file.content());
  } else if (ends_with(path, gap_suffix)) {
    decode_onto(into.gaps, file.content());
  } else {
    decode_onto(into.sightings, file.content());
  }
}

}  // namespace

journal::journal(const std::string& folder) {
  // Process ids repeat, after an exec and across containers, so the name is drawn instead.
  std::string path = folder + "/XXXXXX" + counts_suffix;
  const std::size_t suffix_size = std::string_view(counts_suffix).size();
  const int file = mkostemps(path.data(), static_cast<int>(suffix_size), O_CLOEXEC);
  if (file < 0) return;
  prefix_ = path.substr(0, path.size() - suffix_size);
  if (write(file, &unsaved_, sizeof unsaved_) == sizeof unsaved_) {
    void* page = mmap(nullptr, sizeof(run_counts), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (page != MAP_FAILED) counts_ = static_cast<run_counts*>(page);
  }
  close(file);
}

journal::~journal() {
  if (is_open()) munmap(counts_, sizeof(run_counts));
}

std::uint64_t journal::add(const sighting& what) {
  save(path_of(++entries_, sighting_suffix), encoded(what));
  return entries_;
}

std::uint64_t journal::add(const hazard& what) {
  save(path_of(++entries_, hazard_suffix), encoded(what));
  return entries_;
}

void journal::add(const observed_call& what) { save(path_of(++entries_, refused_suffix), encoded(what)); }
void journal::add(const observed_gap& what) { save(path_of(++entries_, gap_suffix), encoded(what)); }

void journal::withdraw(std::uint64_t number) {
  for (const char* suffix : {sighting_suffix, hazard_suffix}) unlink(path_of(number, suffix).c_str());
}

void journal::add_unjudged(const std::string& text) { save(path_of(++entries_, unjudged_suffix), text); }

std::string journal::path_of(std::uint64_t number, const char* suffix) const {
  // With equally many digits, the names sort in order.
  constexpr std::uint64_t first = 1'000'000'000'000;
  return prefix_ + "." + std::to_string(first + number) + suffix;
}

void journal::save(const std::string& path, const std::string& content) const {
  const int file = is_open() ? open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
  const bool saved = file >= 0 && write(file, content.data(), content.size()) == ssize_t(content.size());
  if (file >= 0) close(file);
  if (!saved) ++counts_->lost_entries;
}

journal_content read_journal(const std::string& folder) {
  std::set<std::string> paths;
  if (DIR* listing = opendir(folder.c_str())) {
    while (const dirent* entry = readdir(listing)) {
      if (entry->d_name[0] != '.') paths.insert(folder + "/" + entry->d_name);
    }
    closedir(listing);
  }
  journal_content content;
  for (const std::string& path : paths) {
    try {
      read_entry(path, content);
    } catch (const error&) {
      ++content.totals.lost_entries;
    } catch (const nlohmann::json::exception&) {
      ++content.totals.lost_entries;
    }
  }
  return content;
}

}  // namespace cuconst::tool
