#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

namespace tactile::render {

/// A fixed number of items behind one pointer. A fragment has several such lists, most of them empty.
template <typename T>
class Few {
 public:
  Few() = default;
  explicit Few(std::size_t size) {
    if (size == 0) return;
    size_ = new (::operator new(sizeof(std::size_t) + (size * sizeof(T)))) std::size_t(size);
    std::uninitialized_value_construct_n(begin(), size);
  }
  /// Moves from `items`.
  explicit Few(std::span<T> items) : Few(items.size()) { std::move(items.begin(), items.end(), begin()); }
  Few(Few&& other) noexcept : size_(std::exchange(other.size_, nullptr)) {}
  Few& operator=(Few other) noexcept {
    std::swap(size_, other.size_);
    return *this;
  }
  ~Few() {
    static_assert(alignof(T) <= alignof(std::size_t));
    std::destroy(begin(), end());
    ::operator delete(size_);
  }

  [[nodiscard]] bool empty() const { return size_ == nullptr; }
  [[nodiscard]] std::size_t size() const { return empty() ? 0 : *size_; }
  [[nodiscard]] T* begin() const { return empty() ? nullptr : reinterpret_cast<T*>(size_ + 1); }
  [[nodiscard]] T* end() const { return begin() + size(); }
  T& operator[](std::size_t index) const { return begin()[index]; }

 private:
  /// Followed in memory by the items.
  std::size_t* size_ = nullptr;
};

}  // namespace tactile::render
