// Escaping, quoting and the grammar of counts and lists.
#include "tool/util/text.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <climits>

namespace cuconst::tool {
namespace {

// The length of the printable character with which `text` starts, or 0 if it starts with anything else.
std::size_t printable_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return first >= 0x20 && first != 0x7F ? 1 : 0;
  const std::size_t length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
  if (first < 0xC2 || first > 0xF4 || text.size() < length) return 0;
  std::uint32_t point = first & (0x7F >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    point = point << 6 | (next & 0x3F);
  }
  // Below these limits lie the overlong forms and the C1 control characters.
  const std::uint32_t least = length == 2 ? 0xA0 : length == 3 ? 0x800 : 0x10000;
  const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
  const bool reorders = (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
  return point < least || point > 0x10FFFF || surrogate || reorders ? 0 : length;
}

}  // namespace

std::string_view short_name(std::string_view binary) {
  std::string_view name = base_name(binary);
  const auto count = [&](char c) { return std::count(name.begin(), name.end(), c); };
  while (ends_with(name, ")") && count(')') > count('(')) name.remove_suffix(1);
  return name;
}

std::string shown_path(const std::string& path) {
  std::array<char, PATH_MAX> folder{};
  if (getcwd(folder.data(), folder.size()) == nullptr) return path;
  const std::string prefix = std::string(folder.data()) + "/";
  return starts_with(path, prefix) ? path.substr(prefix.size()) : path;
}

std::string hexadecimal(std::string_view bytes, std::string_view separator) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) {
    if (!text.empty()) text += separator;
    text += {digits[byte / 16], digits[byte % 16]};
  }
  return text;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length != 0) {
      result += text.substr(0, length);
    } else {
      result += "\\x" + hexadecimal(text.substr(0, 1));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:,./+-";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) return std::string(text);
  const bool needs_escapes = printable(text) != text;
  std::string inside;
  for (const char c : text) {
    if (c == '\'') {
      inside += needs_escapes ? "\\x27" : "'\\''";
    } else {
      inside.append(c == '\\' && needs_escapes ? 2 : 1, c);
    }
  }
  return (needs_escapes ? "$'" : "'") + printable(inside) + "'";
}

std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural) {
  const std::string number = std::to_string(count) + " ";
  if (count == 1) return number + std::string(singular);
  return number + (plural.empty() ? std::string(singular) + "s" : std::string(plural));
}

std::string listed(const std::vector<std::string>& items, std::size_t most) {
  std::string text;
  for (std::size_t at = 0; at < items.size(); ++at) {
    if (at == most) return text + " and " + std::to_string(items.size() - most) + " more";
    if (at != 0) text += at + 1 == items.size() ? " and " : ", ";
    text += items[at];
  }
  return text;
}

// The fewest letters to add, drop, change or swap with their neighbour. Case does not count.
static std::size_t edit_distance(std::string_view from, std::string_view to) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(from[i - 1])) ==
           std::tolower(static_cast<unsigned char>(to[j - 1]));
  };
  // Between the first i letters of one and the first j of the other.
  std::vector<std::vector<std::size_t>> cost(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      std::size_t& best = cost[i][j] = std::max(i, j);
      if (i == 0 || j == 0) continue;
      best = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) best = std::min(best, cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

std::string closest_to(std::string_view typed, const std::vector<std::string>& candidates) {
  std::string closest;
  std::size_t least = typed.size() > 4 ? 3 : 2;
  for (const std::string& each : candidates) {
    const bool is_cut_short = typed.size() > 1 && starts_with(each, typed);
    const std::size_t distance = is_cut_short ? 0 : edit_distance(typed, each);
    if (distance >= least) continue;
    least = distance;
    closest = each;
  }
  return closest;
}

std::string abridged(const std::string& name) {
  constexpr std::size_t longest = 100;
  const std::size_t arguments = name.find('<');
  return name.size() <= longest || arguments == std::string::npos ? name
                                                                  : name.substr(0, arguments) + "<...>";
}

}  // namespace cuconst::tool
