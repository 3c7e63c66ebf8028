// All that the engine does, for api/. Everything here is thread-safe, takes the engine's locks itself, and
// throws a failure with a whole message.
#pragma once

#include "state.hpp"

namespace CUCONST_LIB {

// images.cpp. None of these calls the GPU. Leaving waits for the calls that are using the copy.
void activate(engine& engine, copy& arrived);
void deactivate(engine& engine, copy& leaving);
void retire(engine& engine, copy& gone);
void start_image(engine& engine, cuconst_image& stub);
void stop_image(engine& engine, const cuconst_image& stub);
void close_image(engine& engine, const cuconst_image& stub);

// attach.cpp. `before_unloading` says whether the module may go.
struct attachment {
  shared_ptr<attached_module> module;
  vector<const variable*> joined;
};
attachment* attach(engine& engine, const cuconst_loaded& loaded, const cuconst_image* caller);
void detach(engine& engine, attachment* ended);
bool before_unloading(engine& engine, void* handle);

// write.cpp. `write` returns the hold if one is asked for.
hold* write(engine& engine, const piece* pieces, std::size_t count, const cuconst_route& path, bool and_hold);

// order.cpp
void release(engine& engine, hold* held) noexcept;

// read.cpp. `read` throws if the copies disagree, and then leaves `data` alone.
void read(engine& engine, const extent& source, std::size_t offset, void* data, std::size_t size,
          const cuconst_route& path);
vector<bytes> read_each(engine& engine, const extent& source, const cuconst_route& path);

// memcpy.cpp. These and the next group return the status of the program's own call, if they made it.
int transfer(engine& engine, const cuconst_transfer& asked);
address address_of(engine& engine, variable& shared, const void* placeholder, cuconst_image* caller);

// launch.cpp and graphs.cpp
int launch(engine& engine, const void* kernel, runnable_handle runnable, const cuconst_route& path,
           cuconst_call& call);
void preload(engine& engine, const cuconst_route& path);
int follow_graph_call(engine& engine, const cuconst_graph_call& asked);

// restore.cpp
void restore(engine& engine, const cuconst_route& path);
void before_context_ends(engine& engine, context_handle handle, int device);
void before_exit(engine& engine) noexcept;

}  // namespace CUCONST_LIB
