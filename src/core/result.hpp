#pragma once

#include <fmt/core.h>

#include <expected>
#include <string>
#include <utility>
#include <vector>

namespace tactile {

/// A place in something a person wrote. Lines and columns count from 1; 0 means unknown.
struct Position {
  std::string file;
  int line = 0;
  int column = 0;

  /// "file:line:column", without the parts that are unknown.
  [[nodiscard]] std::string to_string() const;
  bool operator==(const Position&) const = default;
};

/// A failure caused by input or by I/O. Broken invariants assert instead.
struct Error {
  std::string message;
  Position where;
  /// Further whole lines for a person at a terminal, such as the source line with a caret.
  std::string detail;

  /// Puts context before the message: "snippet 'x': <message>".
  template <typename... Args>
  [[nodiscard]] Error within(fmt::format_string<Args...> context, Args&&... args) const {
    return {fmt::format(context, std::forward<Args>(args)...) + ": " + message, where, detail};
  }

  /// "file:line:column: message".
  [[nodiscard]] std::string to_string() const;
  /// The same, and then the lines of `detail`. It has no final line break.
  [[nodiscard]] std::string describe() const;
  bool operator==(const Error&) const = default;
};

using Errors = std::vector<Error>;

template <typename T = void, typename E = Error>
class [[nodiscard]] Result : public std::expected<T, E> {
 public:
  using std::expected<T, E>::expected;
};

inline std::unexpected<Error> fail(Error error) { return std::unexpected<Error>(std::move(error)); }
inline std::unexpected<Errors> fail(Errors errors) { return std::unexpected<Errors>(std::move(errors)); }

template <typename... Args>
std::unexpected<Error> fail(fmt::format_string<Args...> message, Args&&... args) {
  return fail(Error{fmt::format(message, std::forward<Args>(args)...), {}});
}

template <typename... Args>
std::unexpected<Error> fail_at(Position where, fmt::format_string<Args...> message, Args&&... args) {
  return fail(Error{fmt::format(message, std::forward<Args>(args)...), std::move(where)});
}

}  // namespace tactile
