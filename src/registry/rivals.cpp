#include "registry/rivals.hpp"

#include <link.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstring>

// The note and these values are read by other versions of the library, so they never change.
namespace {
enum : int { unused = 0, alone = 1, rivalled = 2 };
}
extern "C" {
__attribute__((used, visibility("hidden"))) std::atomic<int> cuconst_registry_state{unused};
}

// The note's content is the distance from there to the state, which needs no relocation at load time.
__asm__(R"(
  .pushsection .note.cuconst, "a", %note
  .balign 4
  .long 8, 4, 1
  .asciz "cuconst"
  .long cuconst_registry_state - .
  .popsection
)");

namespace cuconst::registry {
namespace {

constexpr const char* complaint =
    "this process has two cuconst registries, so a write would miss some copies; link "
    "cuconst::cuconst_static "
    "only into a program that is one file, and the shared cuconst::cuconst everywhere else";

void meet(std::atomic<int>* state, const char* path) {
  if (state == &cuconst_registry_state || state->load() == unused) return;
  state->store(rivalled);
  if (cuconst_registry_state.exchange(rivalled) != rivalled) {
    std::fprintf(stderr, "cuconst: error: %s (the first is in %s)\n", complaint,
                 path != nullptr && *path != 0 ? path : "the executable");
  }
}

int visit_notes(dl_phdr_info* info, std::size_t, void*) {
  for (int i = 0; i < info->dlpi_phnum; ++i) {
    const auto& segment = info->dlpi_phdr[i];
    if (segment.p_type != PT_NOTE) continue;
    const std::size_t mask = segment.p_align == 8 ? 7 : 3;
    char* const notes = reinterpret_cast<char*>(info->dlpi_addr + segment.p_vaddr);
    for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
      ElfW(Nhdr) note;
      std::memcpy(&note, notes + at, sizeof note);
      const std::size_t name = at + sizeof note;
      const std::size_t content = (name + note.n_namesz + mask) & ~mask;
      at = (content + note.n_descsz + mask) & ~mask;
      if (at > segment.p_memsz || note.n_namesz != 8 || note.n_descsz != 4) continue;
      if (std::memcmp(notes + name, "cuconst", 8) != 0) continue;
      std::int32_t distance = 0;
      std::memcpy(&distance, notes + content, sizeof distance);
      meet(reinterpret_cast<std::atomic<int>*>(notes + content + distance), info->dlpi_name);
    }
  }
  return 0;
}

}  // namespace

void look_for_rivals() {
  int expected = unused;
  if (cuconst_registry_state.compare_exchange_strong(expected, alone)) dl_iterate_phdr(visit_notes, nullptr);
}

const char* rivalry() { return cuconst_registry_state.load() == rivalled ? complaint : nullptr; }

}  // namespace cuconst::registry
