#include "haproxy/section.hpp"

#include <fmt/core.h>

namespace tactile::haproxy {

std::optional<SectionId> SectionId::of_header(const Words& words) {
  const std::string& keyword = words[0];
  const auto named = [&](Kind kind) { return SectionId{kind, std::string(word_at(words, 1))}; };
  if (keyword == "backend" || keyword == "listen") return named(Kind::backend);
  if (keyword == "frontend") return named(Kind::frontend);
  if (keyword == "defaults")
    return word_at(words, 1) == "from" ? SectionId{Kind::defaults} : named(Kind::defaults);
  if (keyword == "global") return SectionId{Kind::global};
  if (one_of(keyword, {"crt-store", "traces"})) return SectionId{Kind::other};
  if (one_of(keyword, {"acme", "cache", "fcgi-app", "healthcheck", "http-errors", "log-forward",
                       "log-profile", "mailers", "peers", "program", "resolvers", "ring", "userlist"})) {
    return SectionId{Kind::other, fmt::format("{} '{}'", keyword, word_at(words, 1))};
  }
  return std::nullopt;
}

std::string SectionId::describe() const {
  switch (kind) {
    case Kind::preamble:
      return "the text before the first section";
    case Kind::global:
      return "global";
    case Kind::defaults:
      return name.empty() ? "defaults" : fmt::format("defaults '{}'", name);
    case Kind::frontend:
      return fmt::format("frontend '{}'", name);
    case Kind::backend:
      return fmt::format("backend '{}'", name);
    case Kind::other:
      return name.empty() ? "a crt-store or traces section" : name;
    case Kind::conditional:
      break;
  }
  return "a section inside .if";
}

std::string_view parent_of(const Words& header) {
  if (header[0] == "defaults" && word_at(header, 1) == "from") return word_at(header, 2);
  return word_at(header, 2) == "from" ? word_at(header, 3) : std::string_view();
}

std::optional<Place> Section::server(const std::string& name) const {
  const auto found = servers.lower_bound({name, kFirstPlace});
  return found != servers.end() && found->first == name ? std::optional(found->second) : std::nullopt;
}

}  // namespace tactile::haproxy
