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

namespace CUCONST_LIB {

template <class Item>
class vector {
 public:
  vector() = default;
  explicit vector(std::size_t count) { resize(count); }
  vector(const Item* first, const Item* last) {
    for (reserve(last - first); first != last; ++first) new (end_++) Item(*first);
  }
  vector(std::initializer_list<Item> items) : vector(items.begin(), items.end()) {}
  vector(const vector& other) : vector(other.begin_, other.end_) {}
  vector(vector&& other) noexcept { swap(other); }
  vector& operator=(vector other) noexcept { return swap(other), *this; }
  ~vector() {
    clear();
    operator delete(begin_);
  }

  Item* begin() const { return begin_; }
  Item* end() const { return end_; }
  Item* data() const { return begin_; }
  std::size_t size() const { return end_ - begin_; }
  bool empty() const { return begin_ == end_; }
  Item& operator[](std::size_t index) const { return begin_[index]; }
  Item& front() const { return *begin_; }
  Item& back() const { return end_[-1]; }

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

  void clear() {
    while (end_ != begin_) (--end_)->~Item();
  }

 private:
  void reserve(std::size_t count) {
    if (count <= static_cast<std::size_t>(limit_ - begin_)) return;
    const std::size_t room = count > 2 * size() ? count : 2 * size();
    vector larger;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): an item may be a pointer
    larger.begin_ = larger.end_ = static_cast<Item*>(operator new(room * sizeof(Item)));
    larger.limit_ = larger.begin_ + room;
    for (Item* each = begin_; each != end_; ++each) new (larger.end_++) Item(CUCONST_MOVED(*each));
    swap(larger);
  }

  void swap(vector& other) noexcept {
    Item* const own[] = {begin_, end_, limit_};
    begin_ = other.begin_, end_ = other.end_, limit_ = other.limit_;
    other.begin_ = own[0], other.end_ = own[1], other.limit_ = own[2];
  }

  Item* begin_ = nullptr;
  Item* end_ = nullptr;
  Item* limit_ = nullptr;
};

#undef CUCONST_MOVED

// In place of std::function, for a parameter. It only refers to the lambda.
template <class Result, class... Arguments>
class callback {
 public:
  template <class Lambda>
  callback(const Lambda& lambda) : lambda_(&lambda), run_(run<Lambda>) {}
  Result operator()(Arguments... arguments) const { return run_(lambda_, arguments...); }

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
    entry& operator*() const { return *reinterpret_cast<entry*>(at->second); }
    entry* operator->() const { return reinterpret_cast<entry*>(at->second); }
    iterator& operator++() { return ++at, *this; }
    iterator& operator--() { return --at, *this; }
    bool operator==(const iterator& other) const { return at == other.at; }
    bool operator!=(const iterator& other) const { return at != other.at; }

    word_map::const_iterator at;
  };

  map() = default;
  map(map&& other) noexcept { entries_.swap(other.entries_); }
  map& operator=(map&& other) noexcept { return entries_.swap(other.entries_), *this; }
  ~map() { clear(); }

  iterator begin() const { return {entries_.begin()}; }
  iterator end() const { return {entries_.end()}; }
  std::size_t size() const { return entries_.size(); }
  iterator upper_bound(Key key) const { return {entries_.upper_bound((std::uintptr_t)key)}; }

  iterator find(Key key) const { return {entries_.find((std::uintptr_t)key)}; }
  std::size_t count(Key key) const { return entries_.count((std::uintptr_t)key); }

  Value& operator[](Key key) {
    const iterator next{entries_.lower_bound((std::uintptr_t)key)};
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
  void clear() {
    while (size() != 0) erase(begin());
  }

 private:
  word_map entries_;
};

}  // namespace CUCONST_LIB
