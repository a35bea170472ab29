#pragma once

#include <atomic>
#include <compare>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <utility>

namespace tactile {

template <typename T>
concept TextLike = std::convertible_to<const T&, std::string_view>;

/// Bytes that never change, behind one pointer. Copies share them, and may be read from any thread.
class SharedText {
 public:
  SharedText() = default;
  template <TextLike T>
  SharedText(const T& text) : head_(make(text)) {}  // NOLINT(google-explicit-constructor)
  SharedText(const SharedText& other) : head_(other.head_) {
    if (head_ != nullptr) head_->references.fetch_add(1, std::memory_order_relaxed);
  }
  SharedText(SharedText&& other) noexcept : head_(std::exchange(other.head_, nullptr)) {}
  SharedText& operator=(SharedText other) noexcept {
    std::swap(head_, other.head_);
    return *this;
  }
  ~SharedText() {
    if (head_ != nullptr) release();
  }

  [[nodiscard]] std::string_view view() const {
    if (head_ == nullptr) return "";
    return {reinterpret_cast<const char*>(head_ + 1), head_->size};
  }
  operator std::string_view() const { return view(); }  // NOLINT(google-explicit-constructor)
  [[nodiscard]] std::size_t size() const { return view().size(); }
  [[nodiscard]] bool empty() const { return head_ == nullptr; }

  template <TextLike T>
  bool operator==(const T& other) const {
    return view() == std::string_view(other);
  }
  template <TextLike T>
  std::strong_ordering operator<=>(const T& other) const {
    return view() <=> std::string_view(other);
  }

 private:
  /// Followed in memory by the bytes.
  struct Head {
    std::atomic<std::uint32_t> references;
    std::uint32_t size;
  };

  static Head* make(std::string_view text);
  void release();

  Head* head_ = nullptr;
};

}  // namespace tactile
