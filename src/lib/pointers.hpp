// Smart pointers that behave as their namesakes do, as far as they go. containers.hpp says why they exist.
#pragma once

#include <cstddef>
#include <memory>

#include "containers.hpp"

namespace CUCONST_LIB {

template <class Item>
class unique_ptr {
 public:
  unique_ptr() = default;
  CUCONST_TINY explicit unique_ptr(Item* owned) : item_(owned) {}
  CUCONST_TINY unique_ptr(unique_ptr&& other) noexcept : item_(other.release()) {}
  unique_ptr& operator=(unique_ptr&& other) noexcept { return reset(other.release()), *this; }
  ~unique_ptr() { delete item_; }

  CUCONST_TINY Item* get() const { return item_; }
  CUCONST_TINY Item* operator->() const { return item_; }
  CUCONST_TINY Item& operator*() const { return *item_; }
  CUCONST_TINY bool operator==(std::nullptr_t) const { return item_ == nullptr; }
  CUCONST_TINY bool operator!=(std::nullptr_t) const { return item_ != nullptr; }

  CUCONST_TINY Item* release() {
    Item* const owned = item_;
    item_ = nullptr;
    return owned;
  }
  void reset(Item* owned) {
    const unique_ptr old(item_);
    item_ = owned;
  }

 private:
  Item* item_ = nullptr;
};

// The one kind of std::shared_ptr, which stands behind all the others. It ends with its last copy.
using token = std::shared_ptr<void>;
inline token make_token(void* object, void (*end)(void*)) { return token(object, end); }

template <class Item>
class shared_ptr {
 public:
  CUCONST_TINY shared_ptr(std::nullptr_t = nullptr) {}
  explicit shared_ptr(Item* owned) : owner_(make_token(owned, end)) {}

  CUCONST_TINY Item* get() const { return static_cast<Item*>(owner_.get()); }
  CUCONST_TINY Item* operator->() const { return get(); }
  CUCONST_TINY Item& operator*() const { return *get(); }
  CUCONST_TINY bool operator==(const shared_ptr& other) const { return get() == other.get(); }
  CUCONST_TINY bool operator!=(const shared_ptr& other) const { return get() != other.get(); }
  CUCONST_TINY const token& as_token() const { return owner_; }

  void reset(Item* owned) { owner_ = make_token(owned, end); }

 private:
  static void end(void* owned) { delete static_cast<Item*>(owned); }

  token owner_;
};

// One that only counts its copies.
inline token make_token() { return shared_ptr<char>(new char).as_token(); }

}  // namespace CUCONST_LIB
