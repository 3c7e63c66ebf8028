// What is known about a program's device variables, with every trace of the file formats gone. gather.hpp
// fills it in, the rules judge it, and `cuconst list` prints it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tool/host/host_route.hpp"
#include "tool/util/gap.hpp"
#include "tool/util/lists.hpp"

namespace cuconst::tool {

constexpr std::uint64_t bank_capacity = 65536;

struct place {
  std::string file;  // empty if unknown
  int line = 0;

  bool operator==(const place& other) const { return line == other.line && file == other.file; }
};

enum class answer : std::uint8_t { no, maybe, yes };

// How a kernel reads a copy. An atomic whose result goes unused only adds to it, and never sees its value.
enum class read_form : std::uint8_t { load, atomic, unused_atomic };

// Some code that reads or writes a copy. Whatever is unknown stays empty.
struct party {
  std::string kernel;   // empty for host code
  std::string source;   // the file whose copy it uses, `fall.cu`, or else a description of the module
  std::string binary;   // the executable, library or object
  place at;             // the line of a host call
  bool certain = true;  // false if it only has the copy's address, or may never run
  bool idle = false;    // it is a kernel that nothing launches
  // Of host code.
  host_route route = host_route::symbol;
  // These stand in for its line. The size is 0 if functions may have been inlined.
  std::string function = {};
  std::uint64_t function_size = 0;
  // Of a kernel.
  read_form reads_by = read_form::load;
  bool through_pointer = false;  // it is certain only if a call through a pointer leads to the use
  // Of a shared copy's writer: the file that makes the call for it, if that is not linked with cuconst.
  std::string unwrapped_file = {};
  bool keeps_address = false;  // host code puts the device address in a global, or returns it
};

// What CUCONST or CUCONST_SHARE does for a copy.
struct sharing {
  int group = 0;      // the library joins the copies of one name that have one number here; 0 if not shared
  place at;           // of the macro
  std::string doubt;  // why the library fails all uses of the group, if it is not sure that this copy belongs
  bool is_written = false;  // some file may write the group
  // Whether the typed calls read the group, as cuconst::reduce does. Maybe, if that rests on calls that
  // cannot be told from writes.
  answer is_read = answer::no;
  // The rest are about this copy's file alone.
  bool is_passed_on = false;    // a function reads it, and then writes it
  bool is_lent = false;         // its device address goes where a write would not pass the wrappers
  bool points_to_code = false;  // by its type, as far as the library can tell
  // Only where the macros of one group stand in several files: this one's whole path, and a hash of its text,
  // which is 0 if it cannot be read.
  std::string header = {};
  std::size_t header_text = 0;
};

// What host code does to the placeholder itself, as if it were the variable.
struct placeholder_mistakes {
  std::vector<party> loads;
  std::vector<party> stores;
  std::vector<party> launches;  // that give a kernel its address
  std::vector<party> pointers;  // calls that get a pointer to it as their symbol, which CUDA refuses
  bool allocates = false;       // one of the stores is by cudaMalloc or the like
};

// Where a copy's bytes lie on the device.
enum class storage_kind : std::uint8_t {
  own_module,
  device_link,      // its file was built with -rdc
  outside_section,  // likewise, but the device linker dropped its bytes
  in_function,      // it is a static of a device function, which the host cannot reach
  unregistered,     // clang does not tell the runtime of it, since its file's host code never names it
  none,             // it is only a shared variable's placeholder, in a file with no device code
};

// The form of the device code that uses a copy.
enum class module_code : std::uint8_t {
  ptx,                // or whatever else shows every use
  machine_code,       // so `readers` may lack some kernels
  old_machine_code,   // which cannot be decoded, so `readers` lacks them all
  tile_machine_code,  // like `machine_code`, but no ordinary build of tile kernels has PTX
};

// Who could read or write a copy besides its `readers` and `writers`.
enum class unseen_users : std::uint8_t {
  none,
  other_files,  // -rdc exports its placeholder, and a file that was not checked can name that
  anyone,       // code that cannot be followed can reach it
};

// Why an upload may not do what it is meant to.
enum class upload_doubt : std::uint8_t {
  none,
  uncalled,      // only functions with external linkage upload it, and nothing calls them
  lost_address,  // a sibling is written, and this copy's address merely goes out of sight
  unread,        // the host writes this copy and a sibling, in different ways, and nothing reads this one
};

enum class repair_state : std::uint8_t {
  none,
  relinked,  // its file has the repair
  shared,    // and that passes the host's writes and reads on to its siblings
};

// One module's instance of a variable.
struct copy {
  std::string source;
  std::string binary;

  // What its declaration says.
  place declaration;
  std::uint64_t size = 0;
  bool constant = true;     // __constant__, not __device__
  bool read_only = false;   // declared const
  bool was_extern = false;  // declared extern, but made a private copy for want of -rdc
  std::size_t initial = 0;  // a hash of its initial value; 0 if that is all zeros
  // Whether it has a pointer to a function. Maybe, if its type does not tell and a kernel that reads it calls
  // through a pointer.
  answer holds_code = answer::no;

  // Debug information tells these, which matter to whoever adds CUCONST_SHARE.
  place extern_declaration;               // the one that came before its definition
  bool has_anonymous_type = false;        // its type is from an anonymous namespace
  std::optional<bool> starts_with_float;  // where this differs, so do the types

  // How it was built.
  storage_kind storage = storage_kind::own_module;
  module_code code = module_code::ptx;
  bool has_kernels = true;  // its module has any
  repair_state repair = repair_state::none;
  sharing by_macro;
  bool has_linkage =
      false;              // known only beside a copy that clang did not register: its name means one variable
  bool is_loose = false;  // its binary is an object, which is yet to be linked
  bool has_library = false;       // its binary's build has all that the macros need
  bool header_has_macro = false;  // for some variable, so the file that declares this one has the #include

  // Who uses it.
  std::vector<party> writers;
  std::vector<party> readers;
  placeholder_mistakes mistakes;
  unseen_users unseen = unseen_users::none;
  upload_doubt upload = upload_doubt::none;
  bool idle_writer = false;    // it has a writer that nothing calls, but which is not known to be static
  bool is_pointed_to = false;  // another variable starts with its address, and kernels may follow that

  bool has_storage() const { return storage != storage_kind::none; }
  bool is_device_linked() const { return storage == storage_kind::device_link || !is_backed(); }
  bool is_backed() const { return storage != storage_kind::outside_section; }
  bool is_in_function() const { return storage == storage_kind::in_function; }
  bool is_registered() const {
    return has_storage() && !is_in_function() && storage != storage_kind::unregistered;
  }
  bool lacks_ptx() const { return code != module_code::ptx; }
  bool is_open() const { return unseen != unseen_users::none; }
  bool is_exported() const { return unseen == unseen_users::other_files; }
  bool is_repaired() const { return repair != repair_state::none; }
  bool is_shared_by_repair() const { return repair == repair_state::shared; }
  bool is_shared() const { return by_macro.group != 0; }
};

// Some of the copies of one variable.
using copy_list = std::vector<const copy*>;

// All the copies of one printed name. They need not be related.
struct variable {
  std::string name;
  std::vector<copy> copies;
  bool may_lack_copies = false;     // clang drops a static copy that its own file's host code never names
  std::string program = {};         // whose it is, if folders or wheels held several programs
  bool knows_kernels = true;        // false only while the quick pass asks about the host's side
  bool is_named_in_string = false;  // it is shared, and the program seems to write it by its name
};

// The constant memory of one module, or of the -rdc modules together.
struct bank {
  enum class form { module, part_of_link, device_link, awaited_link };

  std::string source;
  std::string binary;
  std::uint64_t bytes = 0;
  std::string largest_variable;
  std::uint64_t largest_size = 0;
  form kind = form::module;
  std::vector<std::string> architectures = {};
  // Of a link: the bytes of each file that has any, most first.
  std::vector<std::pair<std::uint64_t, std::string>> shares = {};
  std::uint64_t sure_bytes = 0;  // of an awaited link, without the archive members, which it may leave out
  std::string program = {};      // as for a variable
};

// An object that was built with -rdc, and is in several files of the program. The loader makes them all call
// one file's function to register it.
struct repeated_object {
  std::string source;
  std::string served_by;              // the file whose function that is
  std::vector<std::string> binaries;  // that have the object
  // A kernel that is launched from another of them, whose device link so waits for the object for ever.
  std::optional<party> stranded = {};
  std::string program = {};  // as for a variable
};

struct program_facts {
  std::vector<variable> variables;  // by name
  std::vector<bank> banks;
  std::vector<repeated_object> repeated_objects;
  std::vector<std::string> unjudged;
  std::vector<gap> gaps;
  std::vector<std::string> notes;

  // Of the whole program, even if the lists above hold only what is suspect.
  std::size_t program_count = 0;  // of those with device code; only for folders and wheels
  std::size_t file_count = 0;
  std::size_t module_count = 0;
  std::size_t variable_count = 0;
  std::vector<std::string> written_by_hand;  // variables with several copies that the host writes one by one
  std::vector<std::string> managed;  // __managed__ variables with several copies, which are not judged
};

// The host code of a copy's own file.
inline party host_party(const copy& of, const place& at) { return {/*kernel=*/"", of.source, of.binary, at}; }

// The questions that the rules ask about a copy's readers and writers.

inline bool is_host(const party& who) { return who.kernel.empty(); }
inline bool is_kernel(const party& who) { return !is_host(who); }
inline bool is_certain(const party& who) { return who.certain; }
inline bool is_certain_kernel(const party& who) { return who.certain && is_kernel(who); }
inline bool is_proven(const party& who) { return who.certain && !who.through_pointer; }

// CUDA's own read or write, as against cuconst::reduce and the like.
inline bool is_cuda_call(const party& who) { return is_host(who) && who.route != host_route::library; }

// Whether it surely keeps its initial value.
inline bool is_never_written(const copy& each) {
  return each.writers.empty() && !each.is_open() && !each.idle_writer && !each.by_macro.is_written;
}

// Whether the host only gets its device address and hands that on.
inline bool is_only_lent(const copy& each) {
  const auto does_more = [](const party& who) {
    return is_host(who) && (who.certain || who.route != host_route::device_address);
  };
  return any(each.writers, is_host) && !any(each.writers, does_more);
}

// Without debug information, the macro that shares a variable is the nearest thing to its declaration.
inline const place& shown_declaration(const copy& each) {
  return each.declaration.file.empty() ? each.by_macro.at : each.declaration;
}

inline bool are_joined(const copy& one, const copy& other) {
  return one.by_macro.group != 0 && one.by_macro.group == other.by_macro.group;
}

inline std::size_t count_stored(const variable& of) {
  return count_if(of.copies, [](const copy& each) { return each.has_storage(); });
}

}  // namespace cuconst::tool
