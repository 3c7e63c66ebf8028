// Finds out from machine code which variables a function uses, for modules that have no PTX.
//
// Before a device link that is easy, because a relocation names every use. Afterwards, and without -rdc, only
// the instructions are left. NVIDIA does not document them, but one need not understand an instruction to see
// that it reads constant memory. Such an operand is written c[BANK][OFFSET], and from sm_70 to sm_120 it
// always lies in the same bits of the 16-byte instruction:
//
//    63   59 58  54 53            38 37  32 31      24 23    12 11  9 8     0
//   +-------+------+----------------+------+----------+--------+-----+-------+
//   |       | bank |  byte offset   |      | register |        |form |       |   the low 64 bits
//   +-------+------+----------------+------+----------+--------+-----+-------+
//   \_______ or a 32-bit immediate _______/                    \__ opcode ___/
//
//   form       3 or 5: one operand is c[bank][offset]. 2 or 4: one operand is the immediate.
//   offset     starts one bit lower in LDCU, which sm_100 added.
//   register   in a load, is added to the offset; 255 is the register that is always zero.
//   size       in a load, is in bits 9 to 11 of the high 64 bits: 0 to 6 mean 1, 1, 2, 2, 4, 8 and 16 bytes.
//
// Two banks matter. Bank 3 holds the __constant__ variables themselves, so with `float gain` at offset 16:
//
//   FMUL R0, R0, c[0x3][0x10]     proves that the function reads `gain`.
//   LDC R2, c[0x3][R0+0x10]       reads some array. The 16 may be where that array starts, or R0 may hold its
//                                 start already, and the 16 be a field or an unrolled index. That proves a
//                                 read only if the module has one constant. Otherwise it is a guess.
//
// Bank 4 holds the address of each __device__ variable, so reading a slot there shows a use of the variable,
// but not whether it is a read or a write. And a constant that is read through a pointer shows no operand at
// all. Machine code can thus prove a read, but never that a variable is unread.
#include <algorithm>
#include <optional>
#include <set>

#include "tool/device/cubin.hpp"
#include "tool/device/device_code.hpp"

namespace cuconst::tool {
namespace {

constexpr unsigned first_decodable_architecture = 70;
constexpr std::size_t instruction_size = 16;
constexpr std::uint64_t bank_of_constants = 3;
constexpr std::uint64_t bank_of_addresses = 4;

constexpr std::uint64_t bits(std::uint64_t word, int first, int count) {
  return (word >> first) & ((std::uint64_t{1} << count) - 1);
}

struct bank_operand {
  std::uint64_t bank = 0;
  std::uint64_t offset = 0;
  std::uint32_t width = 4;  // one load can fetch several neighbouring variables
  bool indexed = false;     // a register is added
  bool is_load = false;
};

// DMUL, DADD, DSETP, DFMA, and the forms of F2F, F2I, I2F and FRND for 64 bits, whose operand may be that
// wide.
bool may_take_eight_bytes(std::uint64_t low) {
  const std::uint64_t operation = bits(low, 0, 9);
  return (operation >= 0x28 && operation <= 0x2B) || (operation >= 0x110 && operation <= 0x113);
}

std::optional<bank_operand> bank_operand_of(std::uint64_t low, std::uint64_t high) {
  constexpr std::uint64_t ldc = 0xB82;
  constexpr std::uint64_t ldcu = 0x7AC;
  constexpr std::uint64_t uldc = 0xAB9;
  constexpr std::uint64_t uldc_indexed = 0xABB;
  constexpr std::uint64_t zero_register = 255;
  const std::uint64_t form = bits(low, 9, 3);
  if (form != 3 && form != 5) return std::nullopt;
  const std::uint64_t opcode = bits(low, 0, 12);
  bank_operand operand;
  operand.bank = bits(low, 54, 5);
  operand.offset = bits(low, opcode == ldcu ? 37 : 38, 16);
  operand.is_load = opcode == ldc || opcode == ldcu || opcode == uldc || opcode == uldc_indexed;
  constexpr std::uint32_t widths[] = {1, 1, 2, 2, 4, 8, 16, 4};
  operand.width = operand.is_load ? widths[bits(high, 9, 3)] : may_take_eight_bytes(low) ? 8 : 4;
  const bool takes_register = opcode == ldc || opcode == ldcu;
  operand.indexed = opcode == uldc_indexed || (takes_register && bits(low, 24, 8) != zero_register);
  return operand;
}

std::optional<std::uint64_t> immediate_of(std::uint64_t low) {
  const std::uint64_t form = bits(low, 9, 3);
  return form == 2 || form == 4 ? std::optional(bits(low, 32, 32)) : std::nullopt;
}

struct call_forms {
  bool direct = false;
  bool indirect = false;
};

// CALL.REL goes to a function that is appended to the kernel. Its target is the immediate, or is in a
// register.
call_forms calls_in(bytes instructions) {
  constexpr std::uint64_t relative_call = 0x144;
  call_forms found;
  for (std::size_t at = 0; instructions.holds(at, instruction_size); at += instruction_size) {
    const auto low = instructions.read<std::uint64_t>(at);
    if (bits(low, 0, 9) == relative_call) (immediate_of(low) ? found.direct : found.indirect) = true;
  }
  return found;
}

// The offsets that one function's instructions mention.
struct bank_offsets {
  std::map<std::uint64_t, bank_operand> read;  // of constants, for certain; the widest at each offset
  std::set<std::uint64_t> indexed;    // added to a register, which may hold some constant's offset already
  std::set<std::uint64_t> bases{0};   // what such a register may hold: immediates at which a constant starts
  std::set<std::uint64_t> addresses;  // of slots in bank 4
  std::uint32_t indexed_width = 0;
};

bank_offsets offsets_in(bytes instructions, const cubin& module) {
  bank_offsets found;
  for (std::size_t at = 0; instructions.holds(at, instruction_size); at += instruction_size) {
    const auto low = instructions.read<std::uint64_t>(at);
    const std::optional<bank_operand> operand =
        bank_operand_of(low, instructions.read<std::uint64_t>(at + 8));
    if (!operand) {
      const std::optional<std::uint64_t> number = immediate_of(low);
      if (number && module.constant_at.count(*number) != 0) found.bases.insert(*number);
    } else if (operand->bank == bank_of_addresses) {
      found.addresses.insert(operand->offset / 8 * 8);
    } else if (operand->bank == bank_of_constants && operand->indexed) {
      found.indexed.insert(operand->offset);
      found.indexed_width = std::max(found.indexed_width, std::min(operand->width, fields_read::widest));
    } else if (operand->bank == bank_of_constants) {
      bank_operand& widest = found.read.try_emplace(operand->offset, *operand).first->second;
      if (operand->width > widest.width) widest = *operand;
    }
  }
  return found;
}

struct place_in_constant {
  const device_variable* variable = nullptr;
  std::uint64_t offset = 0;
};

place_in_constant constant_holding(const cubin& module, std::uint64_t offset) {
  auto found = module.constant_at.upper_bound(offset);
  if (found == module.constant_at.begin()) return {};
  const device_variable& variable = module.variables[(--found)->second];
  offset -= found->first;
  return {offset < variable.size ? &variable : nullptr, offset};
}

// Only a load reaches on into the next variable. It does not show whether it fetches one number or several.
void add_certain_read(device_function& to, const bank_operand& operand, const cubin& module) {
  for (std::uint64_t done = 0; done < (operand.is_load ? operand.width : 1);) {
    const auto [variable, offset] = constant_holding(module, operand.offset + done);
    std::uint64_t size = 1;
    if (variable != nullptr) {
      size = std::min<std::uint64_t>({operand.width - done, fields_read::widest, variable->size - offset});
      variable_use& use = to.uses[variable->name];
      use.reads = true;
      use.fields.at.emplace(offset, size);
    }
    done += size;
  }
}

void add_reference(device_function& to, const cubin_reference& reference) {
  if (reference.kind == cubin_reference::form::function) {
    to.callees.emplace_back(reference.name);
  } else {
    const bool constant = reference.kind == cubin_reference::form::constant_variable;
    variable_use& use = to.uses[std::string(reference.name)];
    use |= constant ? read_access : unknown_access;
    use.fields.add_anywhere(fields_read::widest);
  }
}

void add_instructions(device_function& to, bytes instructions, const cubin& module) {
  if (module.architecture < first_decodable_architecture) {
    // Any kernel may write any __device__ variable.
    for (const device_variable& variable : module.variables) {
      if (!variable.constant) to.uses[variable.name] |= unknown_access;
    }
    return;
  }
  const bank_offsets offsets = offsets_in(instructions, module);
  for (const std::uint64_t offset : offsets.addresses) {
    const auto slot = module.address_slots.find(offset);
    if (slot != module.address_slots.end()) add_reference(to, slot->second);
  }
  for (const auto& [offset, operand] : offsets.read) add_certain_read(to, operand, module);
  if (offsets.indexed.empty()) return;
  for (const std::set<std::uint64_t>* guesses : {&offsets.indexed, &offsets.bases}) {
    for (const std::uint64_t offset : *guesses) {
      const device_variable* variable = constant_holding(module, offset).variable;
      if (variable == nullptr) continue;
      variable_use& use = to.uses[variable->name];
      const bool is_only_constant = variable->size == module.bank_bytes;
      use |= is_only_constant ? read_access : unknown_access;
      // A guess adds nothing to the fields of a variable that is read for certain.
      if (is_only_constant || !use.reads) use.fields.add_anywhere(offsets.indexed_width);
    }
  }
}

}  // namespace

device_code read_cubin(bytes content) {
  cubin module = parse_cubin(content);
  device_code code;
  code.form = code_form::cubin;
  code.is_too_old = !module.awaits_link && module.architecture < first_decodable_architecture;
  code.bank_bytes = module.bank_bytes;
  for (const cubin_function& each : module.functions) {
    device_function& function = code.functions.emplace_back();
    function.name = each.name;
    function.kernel = each.kernel;
    function.visible = each.visible;
    for (const cubin_reference& reference : each.references) add_reference(function, reference);
    if (module.awaits_link) continue;
    const bool has_appended = module.architecture >= first_decodable_architecture && each.appended_at != 0 &&
                              each.appended_at < each.instructions.size();
    const call_forms calls = has_appended ? calls_in(each.instructions) : call_forms();
    if (!has_appended || (calls.direct && !calls.indirect && !each.has_own_tables)) {
      add_instructions(function, each.instructions, module);
      continue;
    }
    // Which of the appended functions run does not show, so they count as one whose address is taken.
    function.calls_indirectly = calls.indirect;
    add_instructions(function, each.instructions.sub(0, each.appended_at), module);
    device_function appended;
    appended.name = function.addressed.emplace_back("$" + function.name);
    add_instructions(appended, each.instructions.from(each.appended_at), module);
    code.functions.push_back(std::move(appended));
  }
  code.variables = std::move(module.variables);
  return code;
}

}  // namespace cuconst::tool
