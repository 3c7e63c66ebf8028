// Most users compile cuconst.cpp at every link, unoptimised. There each kind of std::vector or std::map costs
// about a hundred functions, and the library's sixty kinds would more than double its compile time. These
// behave as their namesakes do, as far as they go, and cost about ten.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <new>
#include <utility>

#include "failure.hpp"

// std::move is a function too.
#define CUCONST_MOVED(...) static_cast<Item&&>(__VA_ARGS__)

// For a function that takes less time to compile in each caller than alone.
#ifdef __GNUC__
#define CUCONST_TINY __attribute__((always_inline))
#else
#define CUCONST_TINY
#endif

namespace CUCONST_LIB {

template <class Item>
class vector {
 public:
  CUCONST_TINY vector() = default;
  explicit vector(std::size_t count) { resize(count); }
  vector(const Item* first, const Item* last) {
    for (reserve(last - first); first != last; ++first) new (end_++) Item(*first);
  }
  CUCONST_TINY vector(std::initializer_list<Item> items) : vector(items.begin(), items.end()) {}
  vector(const vector& other) : vector(other.begin_, other.end_) {}
  CUCONST_TINY vector(vector&& other) noexcept
      : begin_(other.begin_), end_(other.end_), limit_(other.limit_) {
    other.begin_ = other.end_ = other.limit_ = nullptr;
  }
  vector& operator=(vector other) noexcept {
    this->~vector();
    new (this) vector(static_cast<vector&&>(other));
    return *this;
  }
  ~vector() {
    clear();
    operator delete(begin_);
  }

  CUCONST_TINY Item* begin() const { return begin_; }
  CUCONST_TINY Item* end() const { return end_; }
  CUCONST_TINY Item* data() const { return begin_; }
  CUCONST_TINY std::size_t size() const { return end_ - begin_; }
  CUCONST_TINY bool empty() const { return begin_ == end_; }
  CUCONST_TINY Item& operator[](std::size_t index) const { return begin_[index]; }
  CUCONST_TINY Item& front() const { return *begin_; }
  CUCONST_TINY Item& back() const { return end_[-1]; }

  // Unlike its namesake, it returns the item.
  Item& push_back(Item added) {
    reserve(size() + 1);
    return *new (end_++) Item(CUCONST_MOVED(added));
  }

  Item* insert(const Item* before, Item added) {
    const std::size_t index = before - begin_;
    push_back(Item());
    for (Item* each = end_ - 1; each != begin_ + index; --each) *each = CUCONST_MOVED(each[-1]);
    return &(begin_[index] = CUCONST_MOVED(added));
  }

  // It only grows.
  void resize(std::size_t count) {
    for (reserve(count); size() < count;) new (end_++) Item();
  }

  CUCONST_TINY void clear() {
    while (end_ != begin_) (--end_)->~Item();
  }

 private:
  void reserve(std::size_t count) {
    if (count <= static_cast<std::size_t>(limit_ - begin_)) return;
    const std::size_t room = count > 2 * size() ? count : 2 * size();
    // NOLINTNEXTLINE(bugprone-sizeof-expression): an item may be a pointer
    void* const larger = operator new(room * sizeof(Item));
    const vector old(static_cast<vector&&>(*this));
    begin_ = end_ = static_cast<Item*>(larger);
    limit_ = begin_ + room;
    for (Item* each = old.begin_; each != old.end_; ++each) new (end_++) Item(CUCONST_MOVED(*each));
  }

  Item* begin_ = nullptr;
  Item* end_ = nullptr;
  Item* limit_ = nullptr;
};

#undef CUCONST_MOVED

// In place of std::any_of and std::find, which cost eight functions for each use.
template <class List, class Test>
bool any(const List& list, const Test& passes) {
  for (const auto& each : list) {
    if (passes(each)) return true;
  }
  return false;
}

template <class List, class Item>
bool has(const List& list, const Item& wanted) {
  for (const auto& each : list) {
    if (each == wanted) return true;
  }
  return false;
}

// In place of std::function, for a parameter. It only refers to the lambda.
template <class Result, class... Arguments>
class callback {
 public:
  template <class Lambda>
  CUCONST_TINY callback(const Lambda& lambda) : lambda_(&lambda), run_(run<Lambda>) {}
  CUCONST_TINY Result operator()(Arguments... arguments) const { return run_(lambda_, arguments...); }

 private:
  template <class Lambda>
  static Result run(const void* lambda, Arguments... arguments) {
    return (*static_cast<const Lambda*>(lambda))(arguments...);
  }

  const void* lambda_;
  Result (*run_)(const void*, Arguments...);
};

// The one kind of std::map that stands behind all the others.
using word_map = std::map<std::uintptr_t, std::uintptr_t>;

// The key is a pointer or a number that is not negative.
template <class Key, class Value>
class map {
 public:
  struct entry {
    const Key first;
    Value second;
  };

  struct iterator {
    CUCONST_TINY entry& operator*() const { return *reinterpret_cast<entry*>(at->second); }
    CUCONST_TINY entry* operator->() const { return reinterpret_cast<entry*>(at->second); }
    CUCONST_TINY iterator& operator++() { return ++at, *this; }
    CUCONST_TINY iterator& operator--() { return --at, *this; }
    CUCONST_TINY bool operator==(const iterator& other) const { return at == other.at; }
    CUCONST_TINY bool operator!=(const iterator& other) const { return at != other.at; }

    word_map::const_iterator at;
  };

  CUCONST_TINY map() = default;
  map(map&& other) noexcept { entries_.swap(other.entries_); }
  map& operator=(map&& other) noexcept { return entries_.swap(other.entries_), *this; }
  ~map() { clear(); }

  CUCONST_TINY iterator begin() const { return {entries_.begin()}; }
  CUCONST_TINY iterator end() const { return {entries_.end()}; }
  CUCONST_TINY std::size_t size() const { return entries_.size(); }
  CUCONST_TINY iterator upper_bound(Key key) const { return {entries_.upper_bound((std::uintptr_t)key)}; }

  CUCONST_TINY iterator find(Key key) const { return {entries_.find((std::uintptr_t)key)}; }
  CUCONST_TINY std::size_t count(Key key) const { return entries_.count((std::uintptr_t)key); }

  Value& operator[](Key key) {
    // Keys are mostly addresses that come in order, and a search for the last is the longest.
    const bool is_last = size() == 0 || (--entries_.end())->first < (std::uintptr_t)key;
    const iterator next{is_last ? entries_.end() : entries_.lower_bound((std::uintptr_t)key)};
    if (next != end() && next->first == key) return next->second;
    auto* const made = new entry{key, {}};
    entries_.insert(next.at, {(std::uintptr_t)key, number(made)});
    return made->second;
  }

  iterator erase(iterator gone) {
    delete &*gone;
    return {entries_.erase(gone.at)};
  }
  void erase(Key key) {
    if (count(key) != 0) erase(find(key));
  }
  CUCONST_TINY void clear() {
    for (const entry& each : *this) delete &each;
    entries_.clear();
  }

 private:
  word_map entries_;
};

// Of numbers. `insert` and `erase` say whether they changed it.
class number_set {
 public:
  number_set(std::initializer_list<std::uintptr_t> items = {}) {
    for (const std::uintptr_t each : items) insert(each);
  }

  bool insert(std::uintptr_t added) { return entries_.insert({added, 0}).second; }
  bool erase(std::uintptr_t gone) { return count(gone) != 0 && (entries_.erase(entries_.find(gone)), true); }
  std::size_t count(std::uintptr_t wanted) const { return entries_.count(wanted); }
  bool empty() const { return entries_.empty(); }

 private:
  word_map entries_;
};

}  // namespace CUCONST_LIB
