// One PTX function, reduced to how addresses travel through it. from_ptx.cpp explains the idea.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tool/device/device_code.hpp"
#include "tool/device/ptx.hpp"

namespace cuconst::tool {

// The names that a module has declared so far.
struct ptx_names {
  std::unordered_map<std::string_view, bool> is_constant;  // for each variable
  std::unordered_set<std::string_view> functions;
  std::unordered_set<std::string_view> address_taken;  // by a statement or an initial value
};

// How far an address lies from another. Nothing if that depends on a register.
using known_offset = std::optional<std::uint64_t>;

// Nodes, steps and calls are known by their index.
struct address_graph {
  static constexpr std::size_t none = ~std::size_t{0};

  // A register, parameter or variable that may hold an address.
  struct node {
    access use;
    bool returned = false;
    bool aggregate = false;  // a struct passed by value, in which one pointer could be taken for another
    std::size_t last_step = none;
  };
  // One thing that happens to a node's address.
  struct step {
    enum class form { passed_on, loaded_from, argument };

    form kind;
    std::size_t target;            // the node that gets it, or the call
    known_offset offset;           // what is added to it; of an argument, its position
    std::string_view opcode = {};  // of a load
    std::size_t previous = none;   // of the same node
  };
  struct call {
    std::string_view callee;
    std::vector<std::size_t> results;
  };

  std::size_t parameters = 0;  // they are the first nodes
  std::vector<node> nodes;
  std::vector<step> steps;
  std::vector<call> calls;
  std::vector<std::string_view> mentioned_functions;
  std::map<std::string_view, std::size_t> variables;
  bool calls_indirectly = false;
};

// Reads the body of the function that `reader` has just returned.
address_graph read_address_graph(ptx_reader& reader, const ptx_function& function, ptx_names& names);

}  // namespace cuconst::tool
