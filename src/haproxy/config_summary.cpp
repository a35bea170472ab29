#include <fmt/core.h>

#include <cassert>

#include "haproxy/config_index.hpp"

namespace tactile::haproxy {
namespace {

using Kind = SectionId::Kind;

/// Bounds a cycle of `from`, which is a fault anyway.
constexpr std::size_t kMaxInheritance = 32;

void append_line(std::string& body, std::string_view packed) { body.append(packed).append("\0\n", 2); }

}  // namespace

void ConfigIndex::settle() {
  const auto is_defaults = [](const Owner* owner) { return owner->first.kind == Kind::defaults; };
  bool defaults_changed = false;
  for (Owner* owner : stale_) {
    if (!is_defaults(owner)) continue;
    defaults_cache_.clear();
    defaults_changed |= summarize(*owner);
  }
  const bool defaults_moved = std::ranges::any_of(std::exchange(moved_defaults_, {}),
                                                  [](const auto& moved) { return moved.second != 0; });
  if (defaults_changed || defaults_moved) {
    for (Owner& owner : sections_) {
      if (owner.second.implicit_defaults || (defaults_changed && owner.second.profile)) stale_.insert(&owner);
    }
  }
  for (Owner* owner : stale_) {
    if (!is_defaults(owner)) summarize(*owner);
  }
  for (Owner* owner : std::exchange(stale_, {})) {
    assert(!owner->second.lines.empty() || owner->second.servers.empty());
    if (owner->second.lines.empty()) sections_.erase(sections_.find(owner->first));
  }

  if (std::exchange(routing_stale_, false)) {
    std::vector<Words> rules;
    rules.reserve(routing_rules_.size());
    for (const auto& [place, words] : routing_rules_) rules.push_back(words);
    routing_ = trace_routing(rules);
  }
  std::erase_if(suspects_, [&](const SectionId& id) { return faults_of(id).empty(); });
  std::erase_if(clashing_servers_, [&](const ServerId& id) {
    const Section& backend = section({Kind::backend, id.backend});
    const auto first = backend.server(id.name);
    const auto second = first ? backend.servers.upper_bound({id.name, *first}) : backend.servers.end();
    return second == backend.servers.end() || second->first != id.name;
  });
}

/// Returns whether the summary changed.
bool ConfigIndex::summarize(Owner& owner) {
  auto& [id, section] = owner;
  const Summary old = std::exchange(section.summary, {});
  if (recording_) before_.sections.try_emplace(id, old);
  for (const auto& [place, directive] : section.lines) append_line(section.summary.body, directive.packed());

  if (!section.headers.empty() && (id.kind == Kind::backend || id.kind == Kind::frontend)) {
    const Words header = section.lines.at(section.headers[0]).words();
    const Defaults defaults = defaults_of(header, section.headers[0]);
    section.implicit_defaults = parent_of(header).empty();
    if (section.implicit_defaults) append_line(section.summary.body, std::to_string(defaults.digest));
    if (id.kind == Kind::backend) summarize_backend(section, defaults);
  }
  section.summary.body.shrink_to_fit();
  return section.summary != old;
}

void ConfigIndex::summarize_backend(Section& section, const Defaults& defaults) const {
  Summary& summary = section.summary;
  Profile profile = *defaults.profile;
  summary.bare = summary.removable = true;
  for (const auto& [place, directive] : section.lines) {
    const Words words = directive.words();
    profile.read(words, directive.conditional());
    summary.bare &= one_of(words[0], {"backend", "mode", "default-server"});
    summary.removable &=
        !one_of(words[0], {"listen", "stick-table", "server-template"}) && words[0][0] != '.';
    if (words[0] == "default-server") section.default_server = place;
  }
  if (section.default_server.chunk != nullptr &&
      std::ranges::any_of(section.servers,
                          [&](const auto& server) { return server.second < section.default_server; })) {
    profile.limit = Profile::Servers::frozen;
  }
  section.profile =
      profile == *defaults.profile ? defaults.profile : std::make_shared<const Profile>(profile);
  if (profile.servers() == Profile::Servers::free) return;

  summary.bare = false;
  summary.removable &= profile.servers() == Profile::Servers::fixed;
  std::map<Place, std::string> in_order;
  for (const auto& [name, place] : section.servers) {
    in_order[place] = profile.servers() == Profile::Servers::fixed ? name : pack(parse(place).words);
  }
  for (const auto& [place, directive] : section.lines) in_order.try_emplace(place);
  for (const auto& [place, text] : in_order) {
    if (!text.empty() || profile.servers() == Profile::Servers::frozen) append_line(summary.body, text);
  }
}

/// What the proxy with this header inherits.
ConfigIndex::Defaults ConfigIndex::defaults_of(const Words& header, Place place) {
  const auto named = [&](std::string_view name) {
    const Section& parent = section({Kind::defaults, std::string(name)});
    return parent.headers.empty() ? defaults_headers_.end() : defaults_headers_.find(parent.headers[0]);
  };
  auto source = defaults_headers_.lower_bound(place);
  if (parent_of(header).empty() && source == defaults_headers_.begin()) return {std::make_shared<Profile>()};
  source = parent_of(header).empty() ? std::prev(source) : named(parent_of(header));

  std::vector<std::pair<Place, Owner*>> chain;
  while (true) {
    if (source == defaults_headers_.end() || source->second->first.kind == Kind::conditional ||
        chain.size() == kMaxInheritance) {
      return {std::make_shared<Profile>(Profile{.limit = Profile::Servers::frozen})};
    }
    if (chain.empty() && defaults_cache_.contains(source->first)) return defaults_cache_[source->first];
    chain.emplace_back(*source);
    const Words words = source->second->second.lines.at(source->first).words();
    if (parent_of(words).empty()) break;
    source = named(parent_of(words));
  }

  Profile profile{.defaults = chain[0].second->first.name};
  std::string body;
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    const std::map<Place, Directive>& lines = link->second->second.lines;
    auto line = lines.find(link->first);
    do {
      profile.read(line->second.words(), line->second.conditional());
      append_line(body, line->second.packed());
      ++line;
    } while (line != lines.end() && lines_.at(line->first).role != Role::header);
  }
  return defaults_cache_[chain[0].first] = {std::make_shared<Profile>(profile),
                                            std::hash<std::string>()(body)};
}

Faults ConfigIndex::faults_of(const SectionId& id) const {
  Faults faults;
  const std::vector<Place>& headers = section(id).headers;
  for (std::size_t i = 1; i < headers.size() && !id.name.empty(); ++i) {
    faults.push_back(
        {headers[i].in(kConfigPath), id.describe() + " is defined twice", headers[0].in(kConfigPath)});
  }
  const auto referrers = referrers_.find(id);
  if (referrers == referrers_.end()) return faults;
  for (const Place& place : referrers->second) {
    if (!headers.empty() && (id.kind != Kind::defaults || headers[0] < place)) break;
    faults.push_back({place.in(kConfigPath), headers.empty() ? "there is no " + id.describe()
                                                             : id.describe() + " must come before its use"});
  }
  return faults;
}

void ConfigIndex::report(Faults& faults) const {
  for (const auto& [place, message] : line_faults_) faults.push_back({place.in(kConfigPath), message});
  const bool any_conditional = sections_.contains({Kind::conditional});
  for (const SectionId& id : suspects_) {
    if (any_conditional && section(id).headers.empty()) continue;
    std::ranges::move(faults_of(id), std::back_inserter(faults));
  }
  for (const ServerId& id : clashing_servers_) {
    const Section& backend = section({Kind::backend, id.backend});
    if (backend.headers.size() > 1) continue;
    const Place first = *backend.server(id.name);
    for (auto next = backend.servers.upper_bound({id.name, first});
         next != backend.servers.end() && next->first == id.name; ++next) {
      faults.push_back({next->second.in(kConfigPath),
                        fmt::format("backend '{}' has two servers named '{}'", id.backend, id.name),
                        first.in(kConfigPath)});
    }
  }
  if (lines_.empty()) return;
  auto last = lines_.rbegin();
  if (last->second.role == Role::closes_if && last->second.depth <= 1) return;
  while (last->second.depth > 0) ++last;
  if (last->second.role == Role::opens_if)
    faults.push_back({last->first.in(kConfigPath), ".if has no .endif"});
}

}  // namespace tactile::haproxy
