#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "haproxy/command.hpp"
#include "haproxy/model.hpp"

namespace tactile::haproxy {

/// Something about a running worker that its text doesn't tell.
struct Subject {
  enum class Kind : std::uint8_t {
    // Leftovers: gone from the text and still in HAProxy. They are removed in this order.
    /// An entry of a side map. The text is its value.
    entry,
    pattern,
    /// That requests can still be routed to a removed backend.
    publication,
    /// The text is its line's words, packed.
    server,
    /// The text is its Summary's body. Before 3.4 it stays until the next reload.
    backend,

    /// The number is how many duplicates of a key may be loaded. On 3.4 each takes a deletion of its own.
    copies,
    /// The numbers by which HAProxy knows a crt-list line. Without a name, the highest that it has given.
    line_numbers,
  };

  Kind kind;
  /// The file or the backend.
  std::string owner;
  /// The key or the server.
  std::string name;

  [[nodiscard]] bool is_leftover() const { return kind <= Kind::backend; }
  auto operator<=>(const Subject&) const = default;
};

struct Note {
  std::string text;
  std::vector<int> numbers;

  bool operator==(const Note&) const = default;
};

/// With a Model's committed text, this is a worker's whole state.
using Running = std::map<Subject, Note>;

/// That of a worker that has just loaded the text.
Running freshly_loaded(const Model& model);

/// The commands that remove a leftover, and may be repeated. It is gone if the last one succeeds.
/// For an entry or a pattern, pass the note on its `copies` if there is one.
Batch removal(const Subject& leftover, const Note* copies = nullptr);

}  // namespace tactile::haproxy
