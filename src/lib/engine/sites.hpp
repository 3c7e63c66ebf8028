// Finds where a variable's copies are in a context. sites.cpp explains when.
#pragma once

#include "contexts.hpp"

namespace CUCONST_LIB {

// Which copies a call must find.
struct reach {
  enum kind {
    none,
    started,     // in the caller's image and the permanent ones, if they have started
    in_use,      // the same, but the caller's runtime is in use, so it can be asked while its image starts
    everything,  // and in all other plug-ins too
  };
  kind how_far = none;
  const cuconst_image* caller = nullptr;
  const cuconst_image* also = nullptr;  // counts as the caller's too

  // Any image may launch an attached module's kernels.
  bool is_own(const cuconst_image* stub) const {
    return stub == caller || stub == also || stub == &attached_image;
  }
  bool includes(const copy& candidate) const;
};

// Whether the copy is loaded in that context. Needs the engine's mutex.
bool is_active_in(const gpu_context& device, const copy& candidate);

// A copy that is to be looked up, and then the answer.
struct question {
  variable_state* here;
  shared_ptr<gpu_context> device;
  copy about;
  found_copy found;
  std::string image_to_pin;
  located outcome = located::too_late;
  std::uint64_t allocation_id = 0;
};

// Finding takes three steps, because the runtime may wait for kernels or open libraries. The first and the
// last need the turn, and the second must not have it.
void list_questions(engine& engine, variable_state& here, const reach& wanted, vector<question>& questions);
void ask(engine& engine, vector<question>& questions);
void admit(engine& engine, variable_state& here, const vector<question>& answers);

// The rest needs the turn. This forgets what has been unloaded or reset.
void refresh(engine& engine, variable_state& here);

void list_sites(variable_state& here);
void note_address(engine& engine, const known_address& site, std::size_t size);

// Null if it has not been found.
const found_copy* found_with_id(const variable_state& here, std::uint64_t id);

bool is_in_attached_module(const variable_state& here, address site);

// Of the placeholder's copy, or else of the one that is least likely to be unloaded. Throws a failure if
// there is none.
address own_site(const variable_state& here, const void* placeholder, const cuconst_image* caller);

// The file that has the copy at this site.
std::string unit_of(engine& engine, const variable_state& here, address site);

// Throws a failure if there are copies, but none has code for the card.
void require_code(const variable_state& here);

// A byte of a site. `here` is null if the address is in none.
struct site_byte : known_address {
  std::size_t offset = 0;
  std::size_t size = 0;  // of the variable
};

// Needs no turn.
site_byte site_at(engine& engine, address byte);

}  // namespace CUCONST_LIB
