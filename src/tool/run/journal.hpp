// How observers tell `cuconst run` what they saw. The tool makes a private folder, and each observed process
// keeps its own files there: a mapped page of counts, and one file for each thing that it saw. Everything
// is with the kernel as soon as it is known, so a crash loses nothing, and no descriptor stays open.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cuconst::tool {

// The environment variable that names the folder.
constexpr const char* journal_variable = "CUCONST_RUN_JOURNAL";

// An address as the file has it, before any load offset.
struct file_address {
  std::string file;
  std::uint64_t address = 0;
};

// The first bytes in which the copy that was read differs from the copy that was written.
struct difference {
  std::uint64_t offset = 0;
  std::vector<std::uint8_t> read;
  std::vector<std::uint8_t> written;
};

struct differing_bytes {
  difference first;
  difference around;  // enough bytes on both sides of those for the whole field
};

// Return addresses, innermost first.
using observed_stack = std::vector<file_address>;

struct observed_copy {
  file_address module;  // its fat binary; or no file and a number, if the program loaded it by the driver API
  std::string device_name;
  std::string source;       // if the device code tells it
  std::size_t initial = 0;  // device_variable::initial_hash
  observed_stack load_stack = {};
};

enum class lag_cause {
  never_written,
  missed_write,    // it once held the same bytes as the newer copy
  unread_sibling,  // it has a value of its own, but the newer one is later and no launch reads it
};

// A launch that read an outdated copy. The tool adds what debug information says, and the rules judge it.
struct sighting {
  std::string kernel;   // its device name
  bool certain = true;  // false if the kernel is only known to have the copy's address
  bool constant = true;
  observed_copy outdated;
  observed_copy newer;
  lag_cause cause = lag_cause::never_written;
  bool newer_has_readers = false;
  bool newer_has_kernel = false;  // its module has a kernel of this name too
  differing_bytes values;
  observed_stack write_stack;
  observed_stack launch_stack;
};

// Something other than a sibling that can keep a copy's value from a launch.
struct hazard {
  enum class form {
    race_with_launch,  // observer/races.hpp explains these three
    race_between_writes,
    race_between_calls,
    other_context,  // of the same device
    other_device,
    reset,
    dead_source,    // a graph uploads from a stack frame that is gone
    reused_source,  // or from memory that had different bytes for two of its uploads
    only_zeros,
  };

  form kind = form::only_zeros;
  observed_copy copy;
  std::string kernel;   // its device name; empty for the sources of graphs
  bool certain = true;  // that the kernel reads the bytes that differ
  differing_bytes values;
  observed_stack launch_stack;
  observed_stack write_stack;  // of the write that has the `written` bytes
  observed_stack other_stack;  // of the write that has the `read` bytes, or of the reset
  int device = 0;              // of the launch
  int written_device = 0;
};

// What a pointer that a program passed to CUDA points to.
struct pointer_target {
  file_address in_file;  // the file is empty unless it is a global
  observed_copy copy;    // the device name is empty unless it is the device address of a copy
  std::uint64_t offset_in_copy = 0;
  std::string text;  // if it is a name
  bool is_null = false;
  bool is_on_stack = false;
};

// A call about a variable that CUDA refused. The tool works out which variable was meant.
struct observed_call {
  std::string function;
  int status = 0;         // a cudaError_t
  bool by_symbol = true;  // false for cudaMemcpy and cudaMemset, which take a device address
  bool is_read = false;
  bool is_look_up = false;
  pointer_target target;   // the symbol, or the device address
  pointer_target pointee;  // what that points to in turn, as if it were a pointer
  bool lacks_other_end = false;
  std::uint64_t count = 0;
  std::uint64_t offset = 0;
  observed_stack stack;
};

// A copy whose value, or whose readers, the observer cannot always see.
struct observed_gap {
  enum class form {
    write,
    read,
    left_to_kernels,  // it missed an upload, but kernels can write it
    order,            // it is used behind a wait for a value in memory or a semaphore
  };

  form unseen = form::write;
  observed_copy copy;
};

struct run_counts {
  std::uint64_t processes = 0;  // that were watched
  std::uint64_t modules = 0;
  std::uint64_t modules_by_hand = 0;  // of those, the ones that the program loaded by the driver API
  std::uint64_t launches = 0;
  std::uint64_t judged_launches = 0;
  std::uint64_t unreadable_launches = 0;  // whose modules are unjudged
  std::uint64_t writes = 0;
  std::uint64_t unseen_writes = 0;
  std::uint64_t conditional_nodes = 0;  // that were replayed
  std::uint64_t lost_entries = 0;       // files that could not be written whole
  std::uint64_t cut_short = 0;          // processes that have calls which are not judged yet
};

// One process's part of the journal. If the folder has gone, it writes nothing.
class journal {
 public:
  explicit journal(const std::string& folder);
  ~journal();
  journal(const journal&) = delete;
  journal& operator=(const journal&) = delete;

  bool is_open() const { return counts_ != &unsaved_; }
  run_counts& totals() { return *counts_; }

  // These return the number by which `withdraw` takes it back.
  std::uint64_t add(const sighting& what);
  std::uint64_t add(const hazard& what);
  void withdraw(std::uint64_t number);

  void add(const observed_call& what);
  void add(const observed_gap& what);

  // Something that could not be judged, and why.
  void add_unjudged(const std::string& text);

 private:
  std::string path_of(std::uint64_t number, const char* suffix) const;
  void save(const std::string& path, const std::string& content) const;

  std::string prefix_;
  std::uint64_t entries_ = 0;
  run_counts unsaved_;
  run_counts* counts_ = &unsaved_;
};

struct journal_content {
  run_counts totals;
  std::vector<sighting> sightings;  // those of one process are in the order in which they happened
  std::vector<hazard> hazards;
  std::vector<observed_call> refused_calls;
  std::vector<observed_gap> gaps;
  std::vector<std::string> unjudged;
};

// A file that its process did not live to finish counts as lost.
journal_content read_journal(const std::string& folder);

}  // namespace cuconst::tool
