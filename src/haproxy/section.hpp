#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "haproxy/server.hpp"
#include "haproxy/text.hpp"

namespace tactile::haproxy {

/// Names a section wherever in the file it stands. Those without a name share one per kind.
struct SectionId {
  enum class Kind : std::uint8_t {
    /// What comes before the first header.
    preamble,
    global,
    defaults,
    frontend,
    /// Also a `listen`.
    backend,
    /// The name starts with the keyword, as in "resolvers 'dns'".
    other,
    /// All whose header is inside an `.if`.
    conditional,
  };

  Kind kind;
  std::string name;

  /// None unless `words` is a header.
  static std::optional<SectionId> of_header(const Words& words);
  /// For messages, such as "backend 'web'".
  [[nodiscard]] std::string describe() const;
  auto operator<=>(const SectionId&) const = default;
};

/// The name after `from` in a header; empty if there is none.
std::string_view parent_of(const Words& header);

/// A line of a section, packed to save memory.
class Directive {
 public:
  Directive(const Words& words, bool conditional) : packed_(pack(words)), conditional_(conditional) {}

  [[nodiscard]] Words words() const { return unpack(packed_); }
  [[nodiscard]] const std::string& packed() const { return packed_; }
  /// Whether it is inside an `.if`.
  [[nodiscard]] bool conditional() const { return conditional_; }

 private:
  std::string packed_;
  bool conditional_;
};

/// What a section means, apart from the servers that can change at run time.
struct Summary {
  /// Equal for texts that differ only in layout, comments and chunks. Empty if there is no such section.
  std::string body;
  /// A backend that `add backend` can make.
  bool bare = false;
  /// A backend that `del backend` can remove.
  bool removable = false;

  bool operator==(const Summary&) const = default;
};

struct Section {
  /// In order. More than one is a clash, unless the section has no name.
  std::vector<Place> headers;
  /// The headers, and all lines but a backend's servers. A backup server is here too, by name only,
  /// since the order of those matters.
  std::map<Place, Directive> lines;
  std::set<std::pair<std::string, Place>> servers;

  // What follows is derived when an edit ends.
  Summary summary;
  /// Of a backend.
  std::shared_ptr<const Profile> profile;
  /// The last `default-server` line's, if any.
  Place default_server;
  /// A proxy without `from`, which takes the `defaults` above it.
  bool implicit_defaults = false;

  /// Where the first server of that name is.
  [[nodiscard]] std::optional<Place> server(const std::string& name) const;
};

}  // namespace tactile::haproxy
