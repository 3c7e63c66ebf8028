// What the program has written to a variable, as against what its kernels did to their copies. All of this
// needs the turn.
#pragma once

#include "state.hpp"

namespace CUCONST_LIB {

// A write of bytes that the host has. Returns where it keeps them.
const std::byte* note_host_write(variable_state& here, const range& part, const void* data);

// Any other write. Call `provide_spare` before it is sent.
void note_device_write(variable_state& here, const range& part);

// A graph will write these bytes for as long as it keeps the token.
token note_graph_write(variable_state& here, const range& part);
token note_graph_read(variable_state& here);
bool has_live_graphs(const variable_state& here);

// Makes a spare if the device's copies could not be trusted with the value, or if it `is_needed` anyway.
void provide_spare(engine& engine, variable_state& here, bool is_needed = false);

// What a constant's address is to be, given its own site. The program may unload an attached module while it
// still uses that, so the spare stands in for one.
address lasting_site(engine& engine, variable_state& here, address own);

// The site that has the bytes which the host lacks. 0 if there is none.
address authority(const variable_state& here);

// Brings those bytes to the host, after waiting for the writes.
void fetch_to_host(variable_state& here);

// Puts what the host has of the written bytes into `result`, which holds those of `stretch`.
void put_written(const value_record& value, const range& stretch, std::byte* result);

// A file with no device code has the initial value in its placeholder. Returns false if there is none.
bool initial_on_host(engine& engine, const variable_state& here, const range& part, std::byte* result);

// Gives new copies what was written, and waits for that.
void fill(engine& engine, variable_state& here, const vector<address>& added);

// The same with what the host has now.
void send_written(variable_state& here, const vector<address>& sites);

// Reads the same part of several sites, a stretch at a time, and calls visit(stretch, bytes) with the bytes
// of one site after another. It waits for no other stream.
void download_each(gpu_context& device, const vector<address>& sites, const range& part,
                   callback<void, const range&, const std::byte*> visit);

// Before the first launch: notes what the copies of these images have, to tell later which a kernel changed.
void note_initial_values(variable_state& here, const cuconst_image* caller, const cuconst_image* also);

// What the copy would have in that stretch if no kernel had written it. `on_device` is the authority's bytes
// there. Returns false if that is not known.
bool unchanged_bytes(const variable_state& here, const found_copy& of, const range& stretch,
                     const std::byte* on_device, std::byte* result);

}  // namespace CUCONST_LIB
