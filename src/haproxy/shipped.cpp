#include "haproxy/shipped.hpp"

#include "haproxy/planner.hpp"

namespace tactile::haproxy {
namespace {

struct Splice {
  std::size_t removed = 0;
  std::string added;
};

}  // namespace

Shipped::Shipped(const FileSet& files, Version version) : version_(version) {
  model_.apply(files.snapshot());
  model_.commit();
}

std::string Shipped::advance(FileDelta& delta, bool runtime) {
  model_.apply(std::exchange(restore_, {}));
  model_.apply(std::move(delta));
  delta = model_.changes();
  std::string reason = runtime ? "" : plan(model_, {}, version_).reload_reason;
  model_.commit();
  return reason;
}

FileDelta Shipped::follow_servers(const Model& staged, const std::set<ServerId>& servers) {
  std::map<std::string, Words> by_backend;
  for (const ServerId& server : servers) by_backend[server.backend].push_back(server.name);
  FileDelta delta;
  for (const auto& [backend, names] : by_backend) merge(delta, follow_backend(staged, backend, names));
  return delta;
}

FileDelta Shipped::follow_backend(const Model& staged, const std::string& backend,
                                  std::span<const std::string> names) {
  const SectionId id{SectionId::Kind::backend, backend};
  const Section& running = model_.config().section(id);
  const Section& wanted = staged.config().section(id);
  if (running.headers.empty() || running.summary != wanted.summary) return {};

  // New lines go after the section's last directive, where every `default-server` applies.
  Place end = running.lines.rbegin()->first;
  end.byte += end.text().size() + 1;
  std::map<Place, Splice> splices;
  for (const std::string& name : names) {
    const auto old = running.server(name);
    const auto next = wanted.server(name);
    if (old && next && old->text() == next->text()) continue;
    if (old) splices[*old].removed = old->text().size() + 1;
    if (next) splices[old.value_or(end)].added.append(next->text()) += '\n';
  }
  FileEdit edit;
  for (auto splice = splices.rbegin(); splice != splices.rend(); ++splice) {
    const auto& [key, text] = *splice->first.chunk;
    SharedText& edited = *edit.chunks.try_emplace(key, text).first->second;
    edited = std::string(edited).replace(splice->first.byte, splice->second.removed, splice->second.added);
  }
  if (!model_.apply({{std::string(kConfigPath), std::move(edit)}}).changed) return {};

  const Plan planned = model_.faults().empty() ? plan(model_, {}, version_) : Plan{.needs_check = true};
  if (planned.needs_check || !planned.reload_reason.empty()) {
    model_.revert();
    return {};
  }
  const auto& [path, undo] = *model_.undo().begin();
  restore_[path].chunks.insert(undo.chunks.begin(), undo.chunks.end());  // The oldest text stays.
  FileDelta delta = model_.changes();
  model_.commit();
  return delta;
}

}  // namespace tactile::haproxy
