#include <ranges>

#include "haproxy/draft.hpp"

namespace tactile::haproxy {
namespace {

using Kind = Subject::Kind;
using Step = Draft::Step;

/// What the runtime API splits a command into, less the four words before a server's options.
constexpr std::size_t kMaxOptions = (64 - 4) / 2;

const Section& backend_of(const Draft& draft, const std::string& name) {
  return draft.model.config().section({SectionId::Kind::backend, name});
}

/// Whether a request could still be routed to a backend that is gone from the text.
bool is_reachable(const Model& model, const std::string& name) {
  const Routing& routing = model.config().routing();
  // Lua can set any variable.
  if (!routing.closed || model.uses().of(kUnnamedFiles) != 0 || contains(name, ":")) return true;
  return routing.literals.contains(name) || std::ranges::any_of(routing.maps, [&](const std::string& path) {
           const auto list = model.lists().find(path);
           return list == model.lists().end() || list->second.may_hold(name);
         });
}

void remove_backend(Draft& draft, const SectionId& id, const Summary& before) {
  if (!before.removable)
    return draft.reload("{} was removed, and isn't one that can go at run time", id.describe());
  if (!before.bare || draft.model.config().is_fetched(id.name)) draft.require_check();
  if (draft.version.has_runtime_backends()) {
    draft.note({Kind::publication, id.name}, Note());
  } else if (is_reachable(draft.model, id.name)) {
    // It would stay behind, empty, and answer 503 where a fresh start tries the next rule.
    return draft.reload("{} was removed while requests may still name it", id.describe());
  }
  draft.note({Kind::backend, id.name}, Note{before.body});
}

void revive_backend(Draft& draft, const std::string& name) {
  draft.note({Kind::backend, name}, std::nullopt);
  draft.note({Kind::publication, name}, std::nullopt);
  // They were left serving for the grace period. Those that are back too are dealt with as servers.
  for (auto server = draft.running.lower_bound({Kind::server, name});
       server != draft.running.end() && server->first.kind == Kind::server && server->first.owner == name;
       ++server) {
    if (!backend_of(draft, name).server(server->first.name)) {
      draft.add(Step::backends, removal(server->first).front());
    }
  }
}

void add_backend(Draft& draft, const SectionId& id, const Section& section) {
  const ConfigIndex& config = draft.model.config();
  const Profile& profile = *section.profile;
  const Note* leftover = draft.noted({Kind::backend, id.name});
  if (leftover != nullptr && leftover->text == section.summary.body && section.summary.bare) {
    return revive_backend(draft, id.name);
  }
  const auto refuse = [&](std::string_view why) { draft.reload("{} is new, and {}", id.describe(), why); };
  if (!draft.version.has_runtime_backends()) return refuse("HAProxy before 3.4 can't add one at run time");
  if (leftover != nullptr) return refuse("another of that name is still draining");
  if (profile.servers() != Profile::Servers::free) return refuse("its settings rule out adding servers");
  if (!section.summary.bare) return refuse("holds more than servers");
  if (profile.defaults.empty()) return refuse("doesn't start from a named defaults");
  if (profile.compresses) return refuse("compression doesn't work in one added at run time");
  if (!config.global_setting("tune.defaults.purge").empty()) return refuse("tune.defaults.purge is set");
  if (has_variable(id.name) || !config.section({SectionId::Kind::frontend, id.name}).headers.empty() ||
      !config.section({SectionId::Kind::defaults, id.name}).headers.empty()) {
    return refuse("its name may be taken");
  }
  for (const auto& [place, directive] : section.lines | std::views::drop(1)) {
    if (!is_plain_default_server(directive.words())) draft.require_check();
  }
  draft.add(Step::backends, {fmt::format("add backend {} from {} mode {}", id.name, profile.defaults,
                                         profile.mode.empty() ? "tcp" : profile.mode),
                             "New backend registered."});
}

void add_server(Draft& draft, const std::string& name, const Server& server) {
  if (server.ip.empty())
    return draft.reload("server {} is new, and its address isn't an IP address and port", name);
  if (!server.unknown.empty() || server.options.size() >= kMaxOptions) {
    return draft.reload("server {} is new, and has options that can't be given at run time", name);
  }
  std::string command = fmt::format("add server {} {}", name, server.address);
  if (server.weight != 1) command += fmt::format(" weight {}", server.weight);
  for (const auto& [keyword, value] : server.options) {
    command += ' ' + keyword + (value.empty() ? "" : ' ' + escape_argument(value));
  }
  if (server.unchecked) draft.require_check();
  draft.add(Step::backends, {std::move(command), "New server registered."});
  if (server.options.contains("check")) draft.add(Step::backends, {"enable health " + name});
  if (server.options.contains("agent-check")) draft.add(Step::backends, {"enable agent " + name});
  if (!server.disabled) draft.add(Step::backends, {"enable server " + name});
}

/// Whether `set server` can turn one into the other.
bool is_adjustable(const Server& from, const Server& to, const Profile& profile) {
  const bool weight_is_free =
      to.unknown.empty() && !to.unchecked && profile.servers() == Profile::Servers::free;
  const bool state_is_known = !has_word(to.unknown, "disabled") && !has_word(to.unknown, "enabled");
  return state_is_known && from.options == to.options && from.unknown == to.unknown &&
         (from.address == to.address || (!from.ip.empty() && !to.ip.empty())) &&
         (from.weight == to.weight || weight_is_free);
}

/// A `leftover` may be in maintenance or not.
void adjust_server(Draft& draft, const std::string& name, const Server& from, const Server& to,
                   bool leftover) {
  const auto set = [&](Step step, std::string_view what, std::string_view success = {}) {
    draft.add(step, {fmt::format("set server {} {}", name, what), success});
  };
  if (to.disabled && (!from.disabled || leftover)) {
    // It must not take requests at its new address.
    set(from.address == to.address ? Step::retire : Step::backends, "state maint");
  }
  if (from.address != to.address) {
    set(Step::backends, fmt::format("addr {} port {}", to.ip, to.port), "changed");
    if (to.options.contains("check") && !to.disabled) set(Step::backends, "health up");
  }
  if (from.weight != to.weight) set(Step::backends, fmt::format("weight {}", to.weight));
  if (!to.disabled && (from.disabled || leftover)) set(Step::backends, "state ready");
}

void plan_server(Draft& draft, const ServerId& id, const Words& before) {
  const Words after = draft.model.config().server(id);
  if (after == before) return;
  const Subject subject{Kind::server, id.backend, id.name};
  const Section& backend = backend_of(draft, id.backend);
  const std::string name = id.backend + '/' + id.name;
  if (has_variable(name)) return draft.reload("a server whose name holds a variable changed");
  if (after.empty()) {
    draft.note(subject, Note{pack(before)});
    // A removed backend serves on, for requests that were routed to it a moment ago.
    if (!backend.headers.empty()) draft.add(Step::retire, removal(subject).front());
    return;
  }

  const Profile& profile = *backend.profile;
  const Server server(after, profile);
  const Note* leftover = draft.noted(subject);
  if (before.empty() && leftover == nullptr) return add_server(draft, name, server);
  const Server old(before.empty() ? unpack(leftover->text) : before, profile);
  if (is_adjustable(old, server, profile)) {
    adjust_server(draft, name, old, server, before.empty());
  } else if (before.empty()) {
    // Refused, and so a reload, if it still has connections.
    for (Command& command : removal(subject)) draft.add(Step::backends, std::move(command));
    add_server(draft, name, server);
  } else {
    draft.reload("server {} changed in a way that `set server` can't follow", name);
  }
  if (before.empty()) draft.note(subject, std::nullopt);
}

}  // namespace

void plan_config(Draft& draft) {
  const ConfigIndex& config = draft.model.config();
  std::vector<std::string> added;
  for (const auto& [id, before] : config.before().sections) {
    const Section& section = config.section(id);
    const std::string& body = section.summary.body;
    if (body == before.body) continue;
    // It can stay behind unused: a section that inherited from it has changed or gone too.
    if (id.kind == SectionId::Kind::defaults && !id.name.empty() && body.empty()) continue;
    if (id.kind != SectionId::Kind::backend || (!body.empty() && !before.body.empty())) {
      const bool for_servers = section.profile && section.profile->servers() != Profile::Servers::free;
      draft.reload("{} {}{}", id.describe(),
                   body.empty() ? "was removed" : (before.body.empty() ? "is new" : "changed"),
                   for_servers ? ", or the servers that its settings fix" : "");
    } else if (body.empty()) {
      remove_backend(draft, id, before);
    } else {
      add_backend(draft, id, section);
      added.push_back(id.name);
    }
    if (draft.reloads()) return;
  }
  for (const auto& [id, before] : config.before().servers) plan_server(draft, id, before);
  if (!draft.version.has_runtime_backends()) return;
  for (const std::string& name : added)
    draft.add(Step::backends, {"publish backend " + name, "Backend published."});
}

}  // namespace tactile::haproxy
