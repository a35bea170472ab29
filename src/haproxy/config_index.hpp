#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "haproxy/fault.hpp"
#include "haproxy/file_uses.hpp"
#include "haproxy/routing.hpp"
#include "haproxy/section.hpp"

namespace tactile::haproxy {

struct ServerId {
  std::string backend;
  std::string name;
  auto operator<=>(const ServerId&) const = default;
};

/// haproxy.cfg as sections and servers. An edit costs the lines that it changes, and those that it
/// moves to another section.
class ConfigIndex {
 public:
  /// What the sections and servers touched since the last commit were then. They may be the same now.
  struct Before {
    std::map<SectionId, Summary> sections;
    /// No words for a server that wasn't there.
    std::map<ServerId, Words> servers;
  };

  explicit ConfigIndex(FileUses& uses) : uses_(uses) {}

  /// An edit is `remove` for each chunk that is about to change or go, then `add` once it has.
  void remove(const Chunk& chunk);
  /// `edit` names the keys that changed. Returns the servers touched, unless nothing was committed yet.
  std::set<ServerId> add(const FileSet::Chunks& chunks, const FileEdit& edit);
  void commit();

  void report(Faults& faults) const;
  [[nodiscard]] const Before& before() const { return before_; }
  [[nodiscard]] const std::map<SectionId, Section>& sections() const { return sections_; }
  /// An empty one if there is none.
  [[nodiscard]] const Section& section(const SectionId& id) const;
  /// No words if there is none.
  [[nodiscard]] Words server(const ServerId& id) const;
  /// The words of the last `keyword` line in `global`; none if there is none.
  [[nodiscard]] Words global_setting(std::string_view keyword) const;
  /// Which section a line with words is in.
  [[nodiscard]] const SectionId& section_at(Place place) const { return lines_.at(place).owner->first; }
  /// All the lines with words in a section, servers too.
  [[nodiscard]] std::vector<Place> lines_of(const SectionId& id) const;
  [[nodiscard]] const Routing& routing() const { return routing_; }
  /// Whether a fetch such as `nbsrv` seems to name the backend.
  [[nodiscard]] bool is_fetched(const std::string& backend) const { return fetched_.contains(backend); }
  [[nodiscard]] std::uint64_t bytes_parsed() const { return bytes_parsed_; }

 private:
  using Owner = std::pair<const SectionId, Section>;
  enum class Role : std::uint8_t { plain, header, opens_if, closes_if };
  struct Line {
    Owner* owner;
    /// How many `.if` blocks are open before it.
    std::uint32_t depth;
    Role role;
  };
  using Lines = std::map<Place, Line, std::less<>>;
  /// A `defaults` section with all that it inherits.
  struct Defaults {
    std::shared_ptr<const Profile> profile;
    std::size_t digest = 0;
  };
  enum class Link : bool { detach, attach };

  // Kept up line by line, in config_index.cpp.
  SplitLine parse(Place place) const;
  Owner& owner(const SectionId& id);
  Line context_at(Lines::const_iterator next);
  Line attach(Place place, const SplitLine& line, Line context);
  void link(Link action, Place place, const Line& line, const Words& words);
  void link_server(Link action, Place place, Owner& backend, const Words& words);
  void link_header(Link action, Place place, Owner& owner, const Words& words);
  void link_references(Link action, Place place, const Line& line, const Words& words);

  // Derived when an edit ends, in config_summary.cpp.
  void settle();
  bool summarize(Owner& owner);
  void summarize_backend(Section& section, const Defaults& defaults) const;
  Defaults defaults_of(const Words& header, Place place);
  [[nodiscard]] Faults faults_of(const SectionId& id) const;

  FileUses& uses_;
  Lines lines_;
  std::map<SectionId, Section> sections_;
  std::map<SectionId, std::set<Place>> referrers_;
  std::map<std::string, int> fetched_;
  std::map<Place, Owner*> defaults_headers_;
  std::map<Place, Defaults> defaults_cache_;
  std::map<Place, Words> routing_rules_;
  Routing routing_;

  std::map<Place, std::string, std::less<>> line_faults_;
  /// Sections that clash or are missed, and during an edit those that might.
  std::set<SectionId> suspects_;
  std::set<ServerId> clashing_servers_;

  // Of the edit under way.
  std::set<Owner*> stale_;
  std::set<ServerId> touched_servers_;
  /// How the number of `defaults` headers changed, by chunk key and name.
  std::map<std::string, int> moved_defaults_;
  bool routing_stale_ = false;

  /// Off until there is something to compare with.
  bool recording_ = false;
  Before before_;
  mutable std::uint64_t bytes_parsed_ = 0;
};

}  // namespace tactile::haproxy
