#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Numbers as base-128 varints, and texts after their length.
namespace tactile::agent {

inline void put(std::string& bytes, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

inline void put(std::string& bytes, std::string_view text) {
  put(bytes, text.size());
  bytes += text;
}

/// Once it has failed, it reads zeros and empty texts, so a caller may check at the end.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::uint64_t number(std::uint64_t most = UINT64_MAX) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty() && !failed_; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= static_cast<std::uint64_t>(byte & 0x7f) << shift;
      if (byte >= 0x80) continue;
      if (value <= most) return value;
      break;
    }
    failed_ = true;
    return 0;
  }

  /// How many things follow, each of a byte or more.
  std::uint64_t count() { return number(rest_.empty() ? 0 : rest_.size() - 1); }

  std::string_view text() {
    const std::uint64_t size = count();
    failed_ |= size > rest_.size();
    if (failed_) return {};
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  [[nodiscard]] bool failed() const { return failed_; }
  /// Whether it has read everything, and no more.
  [[nodiscard]] bool complete() const { return !failed_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool failed_ = false;
};

}  // namespace tactile::agent
