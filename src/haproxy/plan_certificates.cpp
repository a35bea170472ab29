#include "haproxy/draft.hpp"

namespace tactile::haproxy {
namespace {

using Kind = Subject::Kind;
using Step = Draft::Step;

constexpr std::string_view kSuccess = "Success!";

/// A blank line would end a payload early.
std::string payload_of(std::string_view pem) {
  std::string payload;
  for (const std::string_view line : split(pem, "\r\n")) {
    const std::string_view trimmed = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (!trimmed.empty()) payload.append(trimmed) += '\n';
  }
  return payload;
}

/// The first release that is known to.
constexpr Version kTiesSessionsToAuthorities{3, 4, 7};

/// How HAProxy holds a PEM file, before and after the change.
struct Holding {
  Holding(const Model& model, const std::string& path) {
    const Uses before = model.uses().before(path);
    const Uses after = model.uses().of(path);
    in_folder = (model.uses().of(folder_of(path)) & use::kCertificate) != 0 && model.is_key_pair(path);
    is_authority = ((after != 0 ? after : before) & use::kAuthority) != 0;
    const Uses use = is_authority ? use::kAuthority : use::kCertificate;
    was_loaded = model.existed(path) && (in_folder || (before & use) != 0);
    is_loaded = model.exists(path) && (in_folder || (after & use) != 0);
    target = fmt::format("ssl {} {}", is_authority ? "ca-file" : "cert", escape_argument(path));
  }

  /// A folder of key pairs is a crt-list to the runtime API.
  bool in_folder;
  bool is_authority;
  bool was_loaded;
  bool is_loaded;
  std::string target;
};

/// Adds the file to the list of its folder, or deletes it from there.
void plan_folder_entry(Draft& draft, const std::string& path, bool add) {
  const std::string folder(folder_of(path));
  const auto& files = draft.model.files().files();
  auto first = files.lower_bound(folder + '/');
  while (first != files.end() && first->first < path && !draft.model.is_key_pair(first->first)) ++first;
  if ((draft.model.uses().of(folder) & use::kFallback) != 0 &&
      (first == files.end() || first->first >= path)) {
    return draft.reload("the first certificate in {}/ changed, which answers unknown names", folder);
  }
  const std::string entry = fmt::format("ssl crt-list {} {}", escape_argument(folder), escape_argument(path));
  if (add) {
    draft.add(Step::certificates, {"add " + entry, kSuccess});
  } else {
    draft.add(Step::retire, {"del " + entry, "deleted in crtlist"});
  }
}

void add_line(Draft& draft, const std::string& path, const std::string& key) {
  const Binding binding(key);
  if (draft.model.uses().of(kUnnamedCertificates) != 0 || !draft.model.exists(binding.certificate) ||
      (draft.model.uses().of(binding.certificate) & use::kCertificate) == 0) {
    return draft.reload("{} names a certificate that HAProxy must find by itself", path);
  }
  if (!binding.options.empty()) draft.require_check();
  draft.add(Step::certificates, {"add ssl crt-list " + escape_argument(path), kSuccess}, key + '\n');
  if (const Note* highest = draft.noted({Kind::line_numbers, path})) {
    const Note number{.numbers = {highest->numbers[0] + 1}};
    draft.note({Kind::line_numbers, path}, number);
    draft.note({Kind::line_numbers, path, key}, number);
  }
}

/// After the additions: the older of two lines with a name serves it until it is deleted, so there is no gap.
void delete_line(Draft& draft, const std::string& path, const std::string& key) {
  const Subject subject{Kind::line_numbers, path, key};
  const Note* lines = draft.noted(subject);
  if (lines == nullptr) return;
  for (const int number : lines->numbers) {
    draft.add(Step::retire, {fmt::format("del ssl crt-list {} {}:{}", escape_argument(path),
                                         escape_argument(Binding(key).certificate), number),
                             "deleted in crtlist"});
  }
  draft.note(subject, std::nullopt);
}

void plan_crt_list(Draft& draft, const std::string& path, const ListIndex& list) {
  if ((draft.model.uses().of(path) & use::kFallback) != 0 && list.first_key_changed()) {
    return draft.reload("the first line of {} changed, which answers unknown names", path);
  }
  for (const auto& [key, before] : list.before()) {
    const ListIndex::Entry after = list.entry(key);
    const bool comes_or_goes = (before.copies > 0) != (after.copies > 0);
    const std::vector<std::string_view> names = Binding(key).names;
    if (comes_or_goes && std::ranges::find(names, "*") != names.end()) {
      draft.reload("a line of {} that answers unknown names changed", path);
    } else if (after.copies > 0 && (comes_or_goes || before.follows != after.follows) &&
               list.is_contested(key)) {
      draft.reload("two lines of {} bind one name, so their order matters", path);
    } else if (comes_or_goes) {
      after.copies > 0 ? add_line(draft, path, key) : delete_line(draft, path, key);
    }
  }
}

}  // namespace

void plan_pem_file(Draft& draft, const std::string& path) {
  const Model& model = draft.model;
  const Holding holding(model, path);
  if (!holding.is_loaded) {
    if (holding.in_folder && holding.was_loaded) plan_folder_entry(draft, path, false);
    return;
  }
  const std::string payload = payload_of(model.files().text(path));
  if (holding.was_loaded && payload == payload_of(model.text_before(path))) return;
  if (payload.empty()) return draft.reload("{} is empty", path);
  // Renewing a certificate puts its lines behind all others.
  for (const auto& [list_path, list] : model.lists()) {
    if (holding.was_loaded && list.kind() == ListIndex::Kind::crt_list && list.has_contested_line(path)) {
      return draft.reload("{} shares a name with another line of {}, so their order matters", path,
                          list_path);
    }
  }
  if (holding.was_loaded && (model.uses().of(path) & use::kForClients) != 0 &&
      draft.version < kTiesSessionsToAuthorities)
    return draft.reload("{} changed, and clients that it verified could resume their sessions", path);
  if (holding.is_authority) draft.require_check();
  // It may still be there, held by a server that drains.
  if (!holding.was_loaded) draft.add(Step::certificates, {"new " + holding.target, Command::kAnyReply});
  draft.add(Step::certificates, {"set " + holding.target, "ransaction created"}, payload);
  draft.add(Step::certificates, {"commit " + holding.target, kSuccess});
  if (holding.in_folder && !holding.was_loaded) plan_folder_entry(draft, path, true);
}

void plan_pem_removal(Draft& draft, const std::string& path) {
  const Holding holding(draft.model, path);
  if (holding.was_loaded && !holding.is_loaded)
    draft.add(Step::retire, {"del " + holding.target, Command::kAnyReply});
}

void plan_crt_lists(Draft& draft) {
  for (const auto& [path, edit] : draft.model.undo()) {
    const auto list = draft.model.lists().find(path);
    if (list != draft.model.lists().end() && list->second.kind() == ListIndex::Kind::crt_list) {
      plan_crt_list(draft, path, list->second);
    }
  }
}

}  // namespace tactile::haproxy
