// This image's engine behind the C table of abi.h. No exception gets past here.
#include <cstdio>
#include <cuconst/detail/calls.hpp>

#include "../engine/engine.hpp"

namespace CUCONST_LIB {
namespace {

// Call it in a catch block.
int describe_failure(cuconst_message& message) noexcept {
  try {
    throw;
  } catch (const failure& problem) {
    std::snprintf(message.text, sizeof message.text, "cuconst: %s", problem.message.c_str());
    return problem.code;
  } catch (...) {
    std::snprintf(message.text, sizeof message.text, "cuconst: out of memory");
    return code::out_of_memory;
  }
}

template <class Action>
int answer(cuconst_message* message, Action action) noexcept {
  try {
    action(own_engine());
    return 0;
  } catch (...) {
    return describe_failure(*message);
  }
}

// The same for a call that gives only a code. The cause is printed once, unless the runtime will give that
// code too. Call it in a catch block.
int print_failure(bool has_runtime_call) noexcept {
  cuconst_message message;
  const int status = describe_failure(message);
  const char* const text = message.text + sizeof "cuconst:";
  quietly([&] {
    if (own_engine().is_logging) return warn(text);
    if (status != code::exiting && !(has_runtime_call && is_runtimes_own(status))) warn_once(text, text);
  });
  return status;
}

cuconst_symbol resolve_shared(engine& engine, const void* argument, const cuconst_image* caller) {
  if (!own_shortcuts.may_be_placeholder(number(argument))) return {};
  const std::lock_guard lock(engine.mutex);
  return engine.shared.symbol_at(argument, caller);
}

// Such a variable is its own symbol, and its value may spell anything.
bool is_managed(engine& engine, const void* readable) {
  gpu* const driver = engine.opened;
  return driver != nullptr && driver->describe_memory(readable).kind == memory_kind::device;
}

// Old code passes a name as a string. And CUDA's templates take the address of their argument, so `&symbol`,
// a pointer to the symbol and a pointer to its name all arrive as the address of a pointer. The argument may
// be anything, so it is read only where the system says that it can be.
cuconst_symbol resolve(engine& engine, const void* argument, const cuconst_image* caller) {
  cuconst_symbol found = resolve_shared(engine, argument, caller);
  if (found.variable != nullptr) return found;
  const void* const pointee = os::pointer_at(argument);
  if (found = resolve_shared(engine, pointee, caller); found.variable != nullptr) return found;
  for (const void* text : {argument, pointee}) {
    const std::string_view name = os::name_at(static_cast<const char*>(text));
    if (name.empty() || is_managed(engine, text)) continue;
    const std::lock_guard lock(engine.mutex);
    if (found = engine.shared.symbol_named(name, caller); found.variable != nullptr) return found;
  }
  const cuconst_repair* const repair = engine.repair;
  const void* const meant = repair != nullptr ? repair->meaning(argument, caller) : nullptr;
  if (found = resolve_shared(engine, meant, caller); found.variable != nullptr) return found;
  return {nullptr, meant != nullptr ? meant : argument, 0};
}

void check_type(const extent& target, std::size_t size, std::size_t alignment) {
  registry::check_range("give a type to", target, 0, 0);
  const variable& shared = variable_of(target);
  if (size != target.size) {
    fail_with("cannot view " + shared.title + ", which has " + std::to_string(target.size) +
                  " bytes, as a type of " + std::to_string(size),
              code::invalid_value);
  }
  if (shared.alignment != 0 && alignment > shared.alignment) {
    fail_with("cannot view " + shared.title + ", which is aligned to " + std::to_string(shared.alignment) +
                  " bytes, as a type aligned to " + std::to_string(alignment),
              code::invalid_value);
  }
}

void check_piece(engine& engine, const piece& part) {
  const std::lock_guard lock(engine.mutex);
  engine.shared.check(part);
}

// Leaving waits for other threads, which would be for ever if they are dead. Nothing needs tidying then.
template <class Action>
void on_leaving(Action action) {
  if (!os::has_killed_other_threads()) quietly(action);
}

copy& as_copy(void* handle) { return *static_cast<copy*>(handle); }

void* add_copy(copy& (registry::*add)(const cuconst_declaration&, const char*),
               const cuconst_declaration& declared, const char* text) noexcept {
  void* added = nullptr;
  quietly([&] {
    const std::lock_guard lock(own_engine().mutex);
    added = &(own_engine().shared.*add)(declared, text);
  });
  return added;
}

void add_entries_for_images(cuconst_table& table) {
  table.announce = [](const cuconst_declaration* declared, const char* signature) {
    return add_copy(&registry::add, *declared, signature);
  };
  table.announce_named = [](const cuconst_declaration* declared, const char* objection) {
    return add_copy(&registry::add_named, *declared, objection);
  };
  table.activate = [](void* handle) { quietly([=] { activate(own_engine(), as_copy(handle)); }); };
  table.deactivate = [](void* handle) { on_leaving([=] { deactivate(own_engine(), as_copy(handle)); }); };
  table.retire = [](void* handle) { on_leaving([=] { retire(own_engine(), as_copy(handle)); }); };
  table.image_started = [](cuconst_image* stub) { start_image(own_engine(), *stub); };
  table.image_stopping = [](cuconst_image* stub) { on_leaving([=] { stop_image(own_engine(), *stub); }); };
  table.image_closing = [](cuconst_image* stub) { on_leaving([=] { close_image(own_engine(), *stub); }); };
  table.first_repair = [](const cuconst_repair* offered) {
    const cuconst_repair* first = nullptr;
    if (!own_engine().repair.compare_exchange_strong(first, offered)) return first;
    quietly([=] { os::keep_loaded(os::image_around(offered).path); });
    return offered;
  };
}

void add_typed_entries(cuconst_table& table) {
  table.place_of = [](const volatile void* address, cuconst_place* result, cuconst_message* message) {
    {
      const std::lock_guard lock(own_engine().mutex);
      *result = own_engine().shared.place_of(address);
    }
    if (result->variable != nullptr) return 0;
    if (message == nullptr) return int{code::invalid_symbol};
    return answer(message, [](engine&) {
      if (os::has_rival()) fail_with(os::rivalry, code::illegal_state);
      fail_with(
          "the target is not a shared variable; declare it with CUCONST or add CUCONST_SHARE, and pass the "
          "variable itself, not a copy of it or a pointer to it",
          code::invalid_symbol);
    });
  };
  table.find = [](const char* name, std::size_t length, extent* result, cuconst_message* message) {
    return answer(message, [=](engine& engine) {
      if (os::has_rival()) fail_with(os::rivalry, code::illegal_state);
      const std::lock_guard lock(engine.mutex);
      variable& found = engine.shared.find({name, length});
      found.check_usable();
      *result = {{&found, 0}, found.size};
    });
  };
  table.name_of = [](void* shared) { return static_cast<variable*>(shared)->name.c_str(); };
  table.check_type = [](extent target, std::size_t size, std::size_t alignment, cuconst_message* message) {
    return answer(message, [&](engine& engine) {
      const std::lock_guard lock(engine.mutex);
      check_type(target, size, alignment);
    });
  };
  table.check = [](const piece* part, cuconst_message* message) {
    return answer(message, [=](engine& engine) { check_piece(engine, *part); });
  };
  table.check_source = [](const piece* part, cuconst_message* message) {
    return answer(message, [=](engine& engine) {
      if (part->size == 0 || os::is_readable(part->data)) return;
      check_piece(engine, *part);
      fail_with("cannot write " + variable_of(part->target).title +
                    " from memory that the host cannot read; for device memory, use cudaMemcpyToSymbol",
                code::invalid_value);
    });
  };
  table.write = [](const piece* pieces, std::size_t count, cuconst_route path, void** held,
                   cuconst_message* message) {
    return answer(message, [&](engine& engine) {
      hold* const made = write(engine, pieces, count, path, held != nullptr);
      if (held != nullptr) *held = made;
    });
  };
  table.release = [](void* held) { release(own_engine(), static_cast<hold*>(held)); };
  table.read = [](extent source, std::size_t offset, void* data, std::size_t size, cuconst_route path,
                  cuconst_message* message) {
    return answer(message, [&](engine& engine) { read(engine, source, offset, data, size, path); });
  };
  table.read_each = [](extent source, void (*take)(void*, const void*), void* taker, cuconst_route path,
                       cuconst_message* message) {
    return answer(message, [&](engine& engine) {
      for (const bytes& each : read_each(engine, source, path)) take(taker, each.data());
    });
  };
  table.preload = [](cuconst_route path, cuconst_message* message) {
    return answer(message, [&](engine& engine) { preload(engine, path); });
  };
  table.restore = [](cuconst_route path, cuconst_message* message) {
    return answer(message, [&](engine& engine) { restore(engine, path); });
  };
}

void add_entries_for_modules(cuconst_table& table) {
  table.attach = [](cuconst_loaded module, cuconst_image* caller, void** result, cuconst_message* message) {
    return answer(message, [&](engine& engine) { *result = attach(engine, module, caller); });
  };
  table.attached_name = [](void* made, std::size_t index) {
    const vector<const variable*>& joined = static_cast<attachment*>(made)->joined;
    return index < joined.size() ? joined[index]->name.c_str() : nullptr;
  };
  table.detach = [](void* made) {
    on_leaving([=] { detach(own_engine(), static_cast<attachment*>(made)); });
  };
  table.may_unload = [](void* handle) {
    bool has_left = true;
    on_leaving([&] { has_left = before_unloading(own_engine(), handle); });
    return has_left ? 1 : 0;
  };
}

void add_entries_for_wrappers(cuconst_table& table) {
  table.shortcuts = &own_shortcuts;
  table.resolve = [](const void* argument, const cuconst_image* caller) {
    cuconst_symbol found{nullptr, argument, 0};
    quietly([&] { found = resolve(own_engine(), argument, caller); });
    return found;
  };
  table.address_of = [](void* shared, const void* placeholder, cuconst_image* caller, void** result) {
    try {
      *result = reinterpret_cast<void*>(
          address_of(own_engine(), *static_cast<variable*>(shared), placeholder, caller));
      return 0;
    } catch (...) {
      return print_failure(true);
    }
  };
  table.transfer = [](const cuconst_transfer* asked) {
    try {
      return transfer(own_engine(), *asked);
    } catch (...) {
      return print_failure(asked->call != nullptr);
    }
  };
  table.launch = [](const void* kernel, void* runnable, const cuconst_route* path, cuconst_call* call) {
    try {
      return launch(own_engine(), kernel, runnable, *path, *call);
    } catch (...) {
      return print_failure(true);
    }
  };
  table.graph = [](const cuconst_graph_call* asked) {
    try {
      return follow_graph_call(own_engine(), *asked);
    } catch (...) {
      return print_failure(asked->call != nullptr);
    }
  };
  table.context_ending = [](void* context, int device) {
    try {
      before_context_ends(own_engine(), context, device);
    } catch (...) {
      // A reset is how a program recovers from a broken context. `restore` says what was lost.
    }
  };
}

cuconst_table make_table() {
  cuconst_table table{};
  table.version = CUCONST_TABLE_VERSION;
  table.vendor = gpu::vendor();
  add_entries_for_images(table);
  add_typed_entries(table);
  add_entries_for_modules(table);
  add_entries_for_wrappers(table);
  return table;
}

std::atomic<const cuconst_table*> first_table{nullptr};

}  // namespace
}  // namespace CUCONST_LIB

// The first table is not a static with a guard: finding it takes the loader's lock, and a plug-in that holds
// that lock may come here too.
const cuconst_table& CUCONST_DETAIL_NAMESPACE::detail::serving_table() noexcept {
  using namespace cuconst_lib;
  if (const cuconst_table* known = first_table.load(std::memory_order_acquire)) return *known;
  static const cuconst_table own = make_table();
  return *(first_table = os::first_engine(own));
}
