/* The boundary between a program and the engine that serves it. A process may hold the library several times,
 * built by different compilers, yet only the first engine runs. So this boundary is plain C.
 *
 * Engines join only if their tables have the same number. Any change here raises it, and with it the shared
 * library's SOVERSION.
 */
#pragma once

#include <cuconst/detail/declaration.h>

#pragma pack(push, 8)
#ifdef __cplusplus
extern "C" {
#endif

enum { CUCONST_TABLE_VERSION = 2 };

/* No call sets the runtime's last error, so a wrapper asks cudaGetSymbolSize about this symbol, which fails.
 * `cuconst run` knows that this call is not the program's. */
enum { CUCONST_NO_SYMBOL = 0 };

/* A byte in a shared variable. It stays good when the file in which it was found is unloaded. */
struct cuconst_place {
  void* variable;
  size_t offset;
};

/* A part of a shared variable: all of it, a member or an element. */
struct cuconst_extent {
  struct cuconst_place start;
  size_t size;
};

/* Bytes to be written at `offset` in `target`. */
struct cuconst_piece {
  struct cuconst_extent target;
  size_t offset;
  const void* data;
  size_t size;
  const volatile void* origin; /* the caller's value, of which `data` may be a converted copy */
};

enum { CUCONST_WAIT, CUCONST_IN_ORDER, CUCONST_EVERYWHERE, CUCONST_SCATTER };

struct cuconst_route {
  void* stream; /* 0 only for a call that has none */
  int how;      /* CUCONST_WAIT or one of its kin */
  struct cuconst_image* caller;
};

/* What an argument that was passed as a symbol stands for. */
struct cuconst_symbol {
  void* variable;          /* null unless it is shared */
  const void* placeholder; /* to give the caller's runtime; null if that knows none */
  size_t size;
};

/* The program's own call of the runtime, for the engine to make: once, or once for each copy. Each argument
 * that is not null replaces the program's. It returns the runtime's status. */
struct cuconst_call {
  int (*make)(struct cuconst_call*, void* node, const void* to, const void* from);
};

/* One end of a copy or a memset. It is given as a place if the program named a symbol, and `address` is
 * then the placeholder. */
struct cuconst_end {
  struct cuconst_place place;
  const void* address;
  size_t span; /* from the first byte that is touched to the last; at most that, if `is_rough` */
  int is_rough;
};

enum { CUCONST_NOT_PLAIN = -1 };

struct cuconst_transfer {
  struct cuconst_end to;
  struct cuconst_end from;
  int direction; /* the cudaMemcpyKind of a plain copy, which the engine can make itself */
  struct cuconst_route route;
  struct cuconst_call* call; /* null for cuconst::memcpy_to_symbol and its family */
};

/* Each of these names the members of cuconst_graph_call that it uses. Where there is a `call`, the engine
 * makes it. The others come after the program's call has succeeded. */
enum cuconst_graph_step {
  CUCONST_CAPTURE_BEGUN,
  CUCONST_ADD_NODE,        /* call, graph, node, to, from */
  CUCONST_CHANGE_NODE,     /* call, node, to, from, and the runnable if it is changed there */
  CUCONST_REMOVE_NODE,     /* call, node */
  CUCONST_NODE_ENABLED,    /* runnable, node */
  CUCONST_EDGE_ADDED,      /* graph, from `other` to the node */
  CUCONST_EDGE_REMOVED,    /* the same */
  CUCONST_BODY_ADDED,      /* graph, the conditional node, and its body as `other` */
  CUCONST_INSTANTIATE,     /* call, graph, runnable */
  CUCONST_UPDATE,          /* the same */
  CUCONST_UPDATE_CHILD,    /* the same */
  CUCONST_DESTROY_GRAPH,   /* call, graph */
  CUCONST_DESTROY_RUNNABLE /* call, runnable */
};

/* A *runnable* is an executable graph. It and the node are pointed to, because the call may make them. */
struct cuconst_graph_call {
  enum cuconst_graph_step step;
  void* graph;
  void** runnable;
  void** node;
  void* other;
  struct cuconst_end to;
  struct cuconst_end from;
  struct cuconst_image* caller;
  struct cuconst_call* call;
};

/* What the program has loaded through the driver. */
struct cuconst_loaded {
  void* handle;
  int is_library; /* which has a module in every context */
};

struct cuconst_message {
  char text[2048];
};

/* What learns variables by name; see src/lib/repair/calls.hpp. */
struct cuconst_repair {
  /* The placeholder that an argument stands for, among the variables that are not shared, or null. */
  const void* (*meaning)(const void* argument, const struct cuconst_image* caller);
};

/* An entry that returns int returns 0 or the GPU runtime's error code. It then fills in the message if it
 * takes one, and otherwise prints what the code cannot tell. */
struct cuconst_table {
  /* These two never move. */
  unsigned version;
  unsigned vendor; /* engines for different vendors' GPUs stay apart */

  /* Copies and images, as they come and go. */
  void* (*announce)(const struct cuconst_declaration*, const char* signature);
  /* For the repair, which has the qualified name in `written_`. An objection makes the variable unusable. */
  void* (*announce_named)(const struct cuconst_declaration*, const char* objection);
  void (*activate)(void* copy);
  void (*deactivate)(void* copy);
  void (*retire)(void* copy);
  void (*image_started)(struct cuconst_image*);
  void (*image_stopping)(struct cuconst_image*);
  void (*image_closing)(struct cuconst_image*);
  /* Returns the first that was offered. Its image stays loaded. */
  const struct cuconst_repair* (*first_repair)(const struct cuconst_repair*);

  /* The typed calls. */
  int (*place_of)(const volatile void* address, struct cuconst_place*, struct cuconst_message*);
  int (*find)(const char* name, size_t length, struct cuconst_extent*, struct cuconst_message*);
  const char* (*name_of)(void* variable);
  int (*check_type)(struct cuconst_extent, size_t size, size_t alignment, struct cuconst_message*);
  int (*check)(const struct cuconst_piece*, struct cuconst_message*);
  int (*check_source)(const struct cuconst_piece*, struct cuconst_message*);
  /* With `hold` it holds the variables too, until *hold is released. */
  int (*write)(const struct cuconst_piece*, size_t count, struct cuconst_route, void** hold,
               struct cuconst_message*);
  void (*release)(void* hold);
  int (*read)(struct cuconst_extent, size_t offset, void* data, size_t size, struct cuconst_route,
              struct cuconst_message*);
  int (*read_each)(struct cuconst_extent, void (*take)(void* taker, const void* bytes), void* taker,
                   struct cuconst_route, struct cuconst_message*);
  int (*preload)(struct cuconst_route, struct cuconst_message*);
  int (*restore)(struct cuconst_route, struct cuconst_message*);
  int (*attach)(struct cuconst_loaded, struct cuconst_image* caller, void** attachment,
                struct cuconst_message*);
  const char* (*attached_name)(void* attachment, size_t index); /* null after the last */
  void (*detach)(void* attachment);

  /* The wrappers. */
  void* shortcuts; /* see src/lib/shortcuts.hpp */
  struct cuconst_symbol (*resolve)(const void* argument, const struct cuconst_image* caller);
  int (*address_of)(void* variable, const void* placeholder, struct cuconst_image* caller, void** address);
  int (*transfer)(const struct cuconst_transfer*);
  /* Of a kernel, which may be given by its host function, or of a runnable. */
  int (*launch)(const void* kernel, void* runnable, const struct cuconst_route*, struct cuconst_call*);
  int (*graph)(const struct cuconst_graph_call*);
  /* Before a reset or the like. With no context, it is the device's primary one, or if that is -1 the current
   * device's. */
  void (*context_ending)(void* context, int device);
  /* Before a module or library is unloaded. Returns 0 if it must stay. */
  int (*may_unload)(void* handle);
};

#ifdef __cplusplus
}
#endif
#pragma pack(pop)
