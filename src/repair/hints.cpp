#include "repair/hints.hpp"

#include <atomic>

#include "repair/calls.hpp"

namespace cuconst {
namespace {

enum hint : unsigned char { variable = 1, shared = 2, in_copy = 4 };

constexpr int slot_bits = 16;
constexpr int page_bits = 12;
std::atomic<unsigned char> slots[1 << slot_bits];

std::atomic<unsigned char>& slot(std::uint64_t key) {
  return slots[key * 0x9E3779B97F4A7C15U >> (64 - slot_bits)];
}

std::uintptr_t number(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

bool has(std::uint64_t key, hint bit) { return (slot(key).load(std::memory_order_relaxed) & bit) != 0; }

}  // namespace

void repair::hints::note_variable(const void* shadow) { slot(number(shadow)) |= variable; }

void repair::hints::note_shared(const void* shadow) { slot(number(shadow)) |= shared; }

void repair::hints::note_copy(std::uintptr_t address, std::size_t size) {
  for (auto page = address >> page_bits; page <= (address + size - 1) >> page_bits; ++page)
    slot(page) |= in_copy;
}

bool detail::repair::may_be_variable(const void* symbol) noexcept { return has(number(symbol), variable); }

bool detail::repair::may_be_shared(const void* symbol) noexcept { return has(number(symbol), shared); }

bool detail::repair::may_be_in_copy(const void* address) noexcept {
  return has(number(address) >> page_bits, in_copy);
}

}  // namespace cuconst
