// The standard algorithms that the tool uses most, for a whole vector.
#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

namespace cuconst::tool {

template <class T, class Test>
bool any(const std::vector<T>& items, Test test) {
  return std::any_of(items.begin(), items.end(), test);
}

template <class T, class Test>
bool all(const std::vector<T>& items, Test test) {
  return std::all_of(items.begin(), items.end(), test);
}

template <class T, class Test>
std::size_t count_if(const std::vector<T>& items, Test test) {
  return std::count_if(items.begin(), items.end(), test);
}

// The first item that passes the test, or null.
template <class T, class Test>
const T* find_if(const std::vector<T>& items, Test test) {
  const auto found = std::find_if(items.begin(), items.end(), test);
  return found != items.end() ? &*found : nullptr;
}

template <class T>
void append(std::vector<T>& to, const std::vector<T>& items) {
  to.insert(to.end(), items.begin(), items.end());
}

template <class T, class Test>
void append_if(std::vector<T>& to, const std::vector<T>& items, Test test) {
  std::copy_if(items.begin(), items.end(), std::back_inserter(to), test);
}

template <class T, class Test>
void erase_if(std::vector<T>& items, Test test) {
  items.erase(std::remove_if(items.begin(), items.end(), test), items.end());
}

}  // namespace cuconst::tool
