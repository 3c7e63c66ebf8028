// Small helpers for names, paths and the text that users read. A name from a binary can hold any bytes, so it
// passes through `printable` on its way to a terminal and through `shell_word` on its way into a command.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cuconst::tool {

inline bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

inline bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

inline std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// The base name of a binary: `core.so` for `pkg.whl(pkg/core.so)`, and `libx.a(y.o)` for `lib/libx.a(y.o)`.
std::string_view short_name(std::string_view binary);

// A path as short as it can be from the working folder.
std::string shown_path(const std::string& path);

// Two digits for each byte.
std::string hexadecimal(std::string_view bytes, std::string_view separator = "");

// Valid UTF-8 with no control characters: those and any invalid bytes become \xNN.
std::string printable(std::string_view text);

// One printable word that a shell reads back as `text`.
std::string shell_word(std::string_view text);

// "1 copy", "3 copies". The plural defaults to the singular and an s.
std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural = {});

// "a", "a and b", "a, b and c". Items after the first `most` become "and 3 more".
std::string listed(const std::vector<std::string>& items, std::size_t most = 6);

// The candidate that `typed` is most likely a slip for: it starts with it, or is a letter or two away. Empty
// if there is none.
std::string closest_to(std::string_view typed, const std::vector<std::string>& candidates);

// Template libraries make names of thousands of characters. Such a name becomes `outer<...>`.
std::string abridged(const std::string& name);

}  // namespace cuconst::tool
