#include "haproxy/config_index.hpp"

#include <fmt/core.h>

namespace tactile::haproxy {
namespace {

using Kind = SectionId::Kind;

bool is_proxy(Kind kind) { return kind == Kind::frontend || kind == Kind::backend; }

std::string header_fault(const SectionId& id, const Words& words) {
  if (!is_proxy(id.kind) && id.kind != Kind::defaults) return {};
  if (id.name.empty() && id.kind != Kind::defaults) return fmt::format("a {} needs a name", words[0]);
  if (!id.name.empty() && !is_name(id.name) && !has_variable(id.name)) {
    return fmt::format("'{}' can't name a {}", id.name, words[0]);
  }
  const std::size_t expected = (id.name.empty() ? 1 : 2) + (parent_of(words).empty() ? 0 : 2);
  if (words.size() == expected) return {};
  return fmt::format("only `from DEFAULTS` may follow the name of a {}", words[0]);
}

/// Of a line outside any `.if` that is no header.
std::string directive_fault(Kind section, const Words& words) {
  const std::string& keyword = words[0];
  if (one_of(keyword, {".elif", ".else", ".endif"})) return fmt::format("{} has no .if", keyword);
  if (section == Kind::preamble && !keyword.starts_with('.')) {
    return fmt::format("'{}' is outside any section", keyword);
  }
  if (keyword == "server" && section == Kind::backend) return server_fault(words);
  if (keyword == "server" && section == Kind::defaults) return "a server can't be in defaults";
  if (section == Kind::defaults && one_of(word_at(words, 1), {"cache-use", "cache-store"})) {
    return fmt::format("{} in defaults crashes HAProxy; put it in the frontend or backend", words[1]);
  }
  return {};
}

/// The backends in fetches such as `nbsrv(web)` and `srv_is_up(web/a)`.
std::vector<std::string_view> fetched_backends(std::string_view word) {
  std::vector<std::string_view> names;
  if (!contains(word, "(")) return names;
  const auto parts = split(word, "%[](),/");
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::string_view fetch = parts[i - 1];
    if (fetch.starts_with("srv_") || fetch.starts_with("be_") ||
        one_of(fetch, {"nbsrv", "queue", "avg_queue", "connslots"})) {
      names.push_back(parts[i]);
    }
  }
  return names;
}

}  // namespace

SplitLine ConfigIndex::parse(Place place) const {
  const std::string_view text = place.text();
  bytes_parsed_ += text.size() + 1;
  return split_config_line(text);
}

ConfigIndex::Owner& ConfigIndex::owner(const SectionId& id) { return *sections_.try_emplace(id).first; }

/// The section and depth that a line would be in if it came just before `next`.
ConfigIndex::Line ConfigIndex::context_at(Lines::const_iterator next) {
  if (next == lines_.begin()) return {&owner({Kind::preamble}), 0};
  Line context = std::prev(next)->second;
  if (context.role == Role::opens_if) ++context.depth;
  if (context.role == Role::closes_if && context.depth > 0) --context.depth;
  return context;
}

void ConfigIndex::remove(const Chunk& chunk) {
  const auto [begin, end] = lines_.equal_range(chunk.first);
  for (auto line = begin; line != end; ++line) {
    link(Link::detach, line->first, line->second, parse(line->first).words);
  }
  lines_.erase(begin, end);
  const auto [first, last] = line_faults_.equal_range(chunk.first);
  line_faults_.erase(first, last);
}

std::set<ServerId> ConfigIndex::add(const FileSet::Chunks& chunks, const FileEdit& edit) {
  for (auto changed = edit.chunks.begin(); changed != edit.chunks.end();) {
    auto next = lines_.lower_bound(changed->first);
    if (changed->second) {
      for_each_line(*chunks.find(changed->first), [&](Place place) {
        const SplitLine line = parse(place);
        if (!line.words.empty()) lines_.emplace_hint(next, place, attach(place, line, context_at(next)));
        if (line.words.empty() && !line.error.empty()) line_faults_[place] = line.error;
        if (!place.terminated()) line_faults_[place] = "the line lacks its newline";
      });
    }
    // The lines that stay are taken over, up to the first that already has the right surroundings.
    for (++changed; next != lines_.end() && (changed == edit.chunks.end() || next->first < changed->first);
         ++next) {
      auto& [place, line] = *next;
      const Line context = context_at(next);
      if (line.depth == context.depth && (line.role == Role::header || line.owner == context.owner)) break;
      const SplitLine parsed = parse(place);
      link(Link::detach, place, line, parsed.words);
      if (place.terminated()) line_faults_.erase(place);
      line = attach(place, parsed, context);
    }
  }
  settle();
  return std::exchange(touched_servers_, {});
}

ConfigIndex::Line ConfigIndex::attach(Place place, const SplitLine& line, Line context) {
  const Words& words = line.words;
  std::string fault(line.error);
  context.role = words[0] == ".if" ? Role::opens_if : (words[0] == ".endif" ? Role::closes_if : Role::plain);
  if (const auto id = SectionId::of_header(words)) {
    context.role = Role::header;
    context.owner = &owner(context.depth > 0 ? SectionId{Kind::conditional} : *id);
    if (fault.empty()) fault = header_fault(context.owner->first, words);
  } else if (fault.empty() && context.depth == 0) {
    fault = directive_fault(context.owner->first.kind, words);
  }
  if (!fault.empty()) line_faults_.try_emplace(place, std::move(fault));
  link(Link::attach, place, context, words);
  return context;
}

void ConfigIndex::link(Link action, Place place, const Line& line, const Words& words) {
  auto& [id, section] = *line.owner;
  link_references(action, place, line, words);
  const bool is_server =
      id.kind == Kind::backend && line.depth == 0 && words[0] == "server" && words.size() > 2;
  if (is_server) link_server(action, place, *line.owner, words);
  if (is_server && !has_word(words, "backup")) return;
  if (line.role == Role::header) link_header(action, place, *line.owner, words);

  stale_.insert(line.owner);
  section.default_server = {};
  if (action == Link::attach) {
    section.lines.emplace(place, Directive(is_server ? Words{"(backup)", words[1]} : words, line.depth > 0));
  } else {
    section.lines.erase(place);
  }
  if (!is_routing_rule(words)) return;
  routing_stale_ = true;
  if (action == Link::attach) {
    routing_rules_.emplace(place, words);
  } else {
    routing_rules_.erase(place);
  }
}

void ConfigIndex::link_server(Link action, Place place, Owner& backend, const Words& words) {
  Section& section = backend.second;
  const ServerId id{backend.first.name, words[1]};
  if (recording_) {
    if (!before_.servers.contains(id)) {
      before_.servers.emplace(id, section.server(id.name) == place ? words : server(id));
    }
    touched_servers_.insert(id);
  }
  if (action == Link::attach) {
    if (section.server(id.name)) clashing_servers_.insert(id);
    section.servers.emplace(id.name, place);
  } else {
    section.servers.erase({id.name, place});
  }
  // Only then do servers count in the section's summary.
  if (!section.profile || section.profile->servers() != Profile::Servers::free ||
      (section.default_server.chunk != nullptr && place < section.default_server)) {
    stale_.insert(&backend);
  }
}

void ConfigIndex::link_header(Link action, Place place, Owner& owner, const Words& words) {
  std::vector<Place>& headers = owner.second.headers;
  const auto position = std::ranges::lower_bound(headers, place, std::less<>());
  if (action == Link::attach) {
    headers.insert(position, place);
  } else {
    headers.erase(position);
  }
  suspects_.insert(owner.first);
  if (words[0] != "defaults") return;
  defaults_cache_.clear();
  moved_defaults_[std::string(place.chunk->first) + '\0' + owner.first.name] +=
      action == Link::attach ? 1 : -1;
  if (action == Link::attach) {
    defaults_headers_.emplace(place, &owner);
  } else {
    defaults_headers_.erase(place);
  }
}

void ConfigIndex::link_references(Link action, Place place, const Line& line, const Words& words) {
  const bool attach = action == Link::attach;
  const Kind kind = line.owner->first.kind;
  const bool certain = line.depth == 0 && kind != Kind::conditional;
  for (Mention& mention : mentions_in(words)) {
    if (!certain) mention.uses &= ~use::kRequired;
    attach ? uses_.add(mention, {kConfigPath, place}) : uses_.remove(mention, {kConfigPath, place});
  }
  for (const std::string& word : words) {
    for (const std::string_view name : fetched_backends(word)) {
      const auto count = fetched_.try_emplace(std::string(name)).first;
      count->second += attach ? 1 : -1;
      if (count->second == 0) fetched_.erase(count);
    }
  }

  if (!certain || (!is_proxy(kind) && kind != Kind::defaults)) return;
  SectionId target{Kind::backend};
  if (line.role == Role::header) target = {Kind::defaults, std::string(parent_of(words))};
  if (one_of(words[0], {"use_backend", "default_backend"})) target.name = word_at(words, 1);
  if (target.name.empty() || contains(target.name, "%") || has_variable(target.name)) return;
  suspects_.insert(target);
  std::set<Place>& referrers = referrers_[target];
  if (attach) {
    referrers.insert(place);
  } else if (referrers.erase(place); referrers.empty()) {
    referrers_.erase(target);
  }
}

void ConfigIndex::commit() {
  before_ = {};
  recording_ = !lines_.empty();
}

const Section& ConfigIndex::section(const SectionId& id) const {
  static const Section kNone;
  const auto found = sections_.find(id);
  return found == sections_.end() ? kNone : found->second;
}

std::vector<Place> ConfigIndex::lines_of(const SectionId& id) const {
  std::vector<Place> places;
  for (const Place header : section(id).headers) {
    auto line = lines_.find(header);
    do {
      places.push_back(line->first);
      ++line;
    } while (line != lines_.end() && line->second.role != Role::header);
  }
  return places;
}

Words ConfigIndex::server(const ServerId& id) const {
  const auto place = section({Kind::backend, id.backend}).server(id.name);
  return place ? parse(*place).words : Words();
}

Words ConfigIndex::global_setting(std::string_view keyword) const {
  Words last;
  for (const auto& [place, directive] : section({Kind::global}).lines) {
    if (directive.packed().c_str() == keyword) last = directive.words();
  }
  return last;
}

}  // namespace tactile::haproxy
