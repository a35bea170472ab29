#include "haproxy/planner.hpp"

#include "haproxy/draft.hpp"

namespace tactile::haproxy {
namespace {

constexpr Uses kPem = use::kCertificate | use::kAuthority;

bool text_changed(const Model& model, const std::string& path) {
  return model.undo().contains(path) &&
         (model.existed(path) != model.exists(path) || model.text_before(path) != model.files().text(path));
}

bool entries_changed(const ListIndex& list) {
  return std::ranges::any_of(list.before(),
                             [&](const auto& old) { return list.entry(old.first) != old.second; });
}

/// Whether HAProxy reads the file, or might, in a way that the runtime API can't renew.
bool is_read_once(const Model& model, const std::string& path) {
  const FileUses& uses = model.uses();
  const Uses own = uses.of(path);
  const Uses folder = uses.of(folder_of(path));
  const bool is_list = ListIndex::kind_for(own) != ListIndex::Kind::none;
  if ((own & use::kOther) != 0 || (own & kPem) == kPem) return true;
  if ((own & (use::kAnyMap | use::kPatterns | use::kCrtList)) != 0 && (!is_list || (own & kPem) != 0))
    return true;
  if (is_list) return false;
  if (uses.of(kUnnamedCertificates) != 0) return true;
  if (uses.of(kUnnamedFiles) != 0 && own == 0 && !path.starts_with(kCertificatesFolder)) return true;
  if ((folder & (use::kAuthority | use::kOther)) != 0) return true;
  const std::string_view certificate = certificate_beside(path);
  if (!certificate.empty() && model.is_key_pair(certificate)) return true;
  return model.is_key_pair(path) &&
         std::ranges::any_of(std::array{".key", ".ocsp", ".issuer", ".sctl"},
                             [&](const char* suffix) { return model.exists(path + suffix); });
}

void plan_file(Draft& draft, const std::string& path) {
  const Model& model = draft.model;
  const auto list = model.lists().find(path);
  const bool is_list = list != model.lists().end() && list->second.kind() != ListIndex::Kind::none;
  if (is_list && list->second.kind() != list->second.kind_before()) {
    draft.reload("{} is used in a new way", path);
  } else if (is_read_once(model, path)) {
    const bool new_use = model.uses().before(path) == 0 && model.uses().of(path) != 0;
    if (new_use || (is_list ? entries_changed(list->second) : text_changed(model, path))) {
      draft.reload("{} changed, and HAProxy reads it only when it starts", path);
    }
  } else if (!is_list) {
    plan_pem_file(draft, path);
  }
}

}  // namespace

Plan plan(const Model& model, const Running& running, Version version) {
  if (!model.existed(kConfigPath)) return {.reload_reason = std::string(kFirstConfiguration)};
  Draft draft(model, running, version);
  plan_config(draft);

  std::set<std::string> paths;
  for (const auto& [path, edit] : model.undo()) paths.insert(path);
  for (const auto& [path, before] : model.uses().changed()) {
    if (before != model.uses().of(path)) paths.insert(path);
  }
  paths.erase(std::string(kConfigPath));
  for (const std::string& path : paths) {
    if (!draft.reloads()) plan_file(draft, path);
  }
  if (!draft.reloads()) {
    plan_crt_lists(draft);
    plan_maps(draft);
    for (const std::string& path : paths) plan_pem_removal(draft, path);
  }
  return std::move(draft).finish();
}

}  // namespace tactile::haproxy
