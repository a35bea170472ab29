#include "haproxy/inspection.hpp"

#include <set>

#include "core/pem.hpp"

namespace tactile::haproxy {
namespace {

using Kind = Subject::Kind;

constexpr std::size_t kQuestionsAtOnce = 32;
/// A list can only be read whole, and changes wait meanwhile. Of a larger one, only the entries are counted.
constexpr std::size_t kLargestReadList = std::size_t{256} << 10;
/// HAProxy can't show an entry that fills its buffer.
constexpr std::size_t kLongestShownLine = 8192;

/// The columns of `show servers state`, and the bits of its `srv_admin_state`.
enum Column : std::uint8_t { kName = 3, kAddress = 4, kAdminState = 6, kWeight = 7, kPort = 18 };
constexpr int kForcedMaintenance = 0x01;
constexpr int kForcedDrain = 0x08;

/// Which of its properties differs; empty if none does.
std::string_view difference_of(const Server& server, std::span<const std::string_view> columns) {
  if (!server.ip.empty() && (parse_ip(server.ip) != parse_ip(std::string(columns[kAddress])) ||
                             to_number(server.port) != to_number(columns[kPort]))) {
    return "address";
  }
  if (!server.unknown.empty() || server.unchecked || server.options.contains("agent-check")) return "";
  const int state = to_number(columns[kAdminState]).value_or(0) & (kForcedMaintenance | kForcedDrain);
  if (state != (server.disabled ? kForcedMaintenance : 0)) return "state";
  return to_number(columns[kWeight]) == server.weight ? "" : "weight";
}

std::string compare_backend(const Model& model, const Running& running, const std::string& name,
                            std::string_view reply) {
  if (reply.starts_with("Can't find")) return fmt::format("backend '{}' is missing", name);
  const Section& section = model.config().section({SectionId::Kind::backend, name});
  const bool has_templates = std::ranges::any_of(
      section.lines, [](const auto& line) { return line.second.packed().starts_with("server-template"); });
  std::size_t found = 0;
  for (const std::string_view line : split(reply, "\n")) {
    const auto columns = split(line, " ");
    if (columns.size() <= kPort || line.starts_with('#')) continue;
    const std::string server(columns[kName]);
    const Words words = model.config().server({name, server});
    if (words.empty()) {
      if (has_templates || running.contains({Kind::server, name, server})) continue;
      return fmt::format("server {}/{} was added", name, server);
    }
    if (const auto property = difference_of(Server(words, *section.profile), columns); !property.empty()) {
      return fmt::format("the {} of server {}/{} was changed", property, name, server);
    }
    ++found;
  }
  return found < section.servers.size() ? fmt::format("a server of backend '{}' is missing", name) : "";
}

std::set<std::string> keys_of(const Model& model, const std::string& path, const ListIndex& list) {
  std::set<std::string> keys;
  for (const Chunk& chunk : model.chunks(path)) {
    for_each_line(chunk, [&](Place place) { keys.insert(list.key_of(place.text())); });
  }
  keys.erase("");
  return keys;
}

/// Each line of the reply is an address, the key and, in a map, the value.
bool holds_entries(const Model& model, const Running& running, const std::string& path,
                   std::string_view reply) {
  const ListIndex& list = model.lists().at(path);
  const bool patterns = list.kind() == ListIndex::Kind::patterns;
  std::set<std::string> missing = keys_of(model, path, list);
  for (std::string_view line : split(reply, "\n")) {
    line.remove_prefix(line.find(' ') + 1);
    const std::string key(patterns ? line : line.substr(0, line.find(' ')));
    const ListIndex::Entry entry = list.entry(key);
    if (entry.copies == 0) {
      if (!running.contains({patterns ? Kind::pattern : Kind::entry, path, key})) return false;
      continue;
    }
    // Of the lines with one key, the first wins.
    if (missing.erase(key) > 0 && line.substr(std::min(key.size() + 1, line.size())) != entry.value)
      return false;
  }
  return missing.empty();
}

/// HAProxy writes a line's options its own way, so only the certificates are compared.
bool holds_bindings(const Model& model, const std::string& path, std::string_view reply) {
  std::set<std::string, std::less<>> wanted;
  std::set<std::string, std::less<>> shown;
  for (const std::string& key : keys_of(model, path, model.lists().at(path)))
    wanted.emplace(Binding(key).certificate);
  for (const std::string_view line : split(reply, "\n")) {
    if (!line.starts_with('#')) shown.emplace(line.substr(0, line.find(' ')));
  }
  return wanted == shown;
}

bool is_readable(const FileSet::Chunks& chunks) {
  std::size_t size = 0;
  bool fits = true;
  for (auto chunk = chunks.begin(); fits && chunk != chunks.end(); ++chunk) {
    size += chunk->second.size();
    fits = size <= kLargestReadList;
    if (fits) for_each_line(*chunk, [&](Place place) { fits &= place.text().size() <= kLongestShownLine; });
  }
  return fits;
}

/// The reply has a line for each list. Duplicates and leftovers may add to its count.
bool has_enough_entries(const ListIndex& list, const std::string& path, std::string_view reply) {
  std::string_view count = rest_after(rest_after(reply, fmt::format(" ({}) ", path)), "entry_cnt=");
  const auto number = take_number(count);
  return !number || std::cmp_greater_equal(*number, list.key_count());
}

std::string compare_list(const Model& model, const Running& running, const std::string& path,
                         std::string_view reply) {
  // HAProxy doesn't load what is named only inside a false `.if`.
  if (reply.starts_with("Unknown") || contains(reply, "didn't find")) return {};
  if (!is_readable(model.chunks(path))) {
    return has_enough_entries(model.lists().at(path), path, reply) ? "" : path + " has lost entries";
  }
  const bool same = model.lists().at(path).kind() == ListIndex::Kind::crt_list
                        ? holds_bindings(model, path, reply)
                        : holds_entries(model, running, path, reply);
  return same ? "" : path + " was changed";
}

std::string compare_certificate(const Model& model, const std::string& path, std::string_view reply) {
  const bool same = !contains(reply, "FingerPrint: ") ||
                    contains(reply, "FingerPrint: " + certificate_fingerprint(model.files().text(path)));
  return same ? "" : path + " was replaced";
}

/// Whether its text says for certain which servers it has.
bool is_knowable(const std::string& name, const Section& backend) {
  return !backend.headers.empty() && !has_variable(name) && backend.profile &&
         backend.profile->servers() != Profile::Servers::frozen &&
         std::ranges::none_of(backend.servers, [](const auto& server) { return has_variable(server.first); });
}

}  // namespace

Batch Inspection::next(const Model& model) {
  for (; part_ != Part::done; part_ = static_cast<Part>(static_cast<int>(part_) + 1)) {
    Batch batch = part_ == Part::backends ? ask_about_backends(model)
                  : part_ == Part::lists  ? ask_about_a_list(model)
                                          : ask_about_certificates(model);
    if (!batch.empty()) return batch;
  }
  return {};
}

Batch Inspection::ask_about_backends(const Model& model) {
  const auto& sections = model.config().sections();
  Batch batch;
  for (auto at = sections.upper_bound({SectionId::Kind::backend, take_last()});
       at != sections.end() && at->first.kind == SectionId::Kind::backend && batch.size() < kQuestionsAtOnce;
       ++at) {
    if (!is_knowable(at->first.name, at->second)) continue;
    asked_.push_back(at->first.name);
    batch.push_back({"show servers state " + at->first.name});
  }
  return batch;
}

Batch Inspection::ask_about_a_list(const Model& model) {
  for (auto at = model.lists().upper_bound(take_last()); at != model.lists().end(); ++at) {
    const auto& [path, list] = *at;
    if (list.kind() == ListIndex::Kind::none || (model.uses().of(path) & use::kOther) != 0) continue;
    const bool binds = list.kind() == ListIndex::Kind::crt_list;
    const bool readable = is_readable(model.chunks(path));
    if (binds && (!readable || model.uses().of(kUnnamedCertificates) != 0)) continue;
    asked_.push_back(path);
    const char* noun = binds ? "ssl crt-list" : (list.kind() == ListIndex::Kind::patterns ? "acl" : "map");
    return {{fmt::format("show {} {}", noun, readable ? escape_argument(path) : "")}};
  }
  return {};
}

Batch Inspection::ask_about_certificates(const Model& model) {
  const auto& files = model.files().files();
  Batch batch;
  for (auto at = files.upper_bound(take_last()); at != files.end() && batch.size() < kQuestionsAtOnce; ++at) {
    if (!model.is_key_pair(at->first)) continue;
    asked_.push_back(at->first);
    batch.push_back({"show ssl cert " + escape_argument(at->first)});
  }
  return batch;
}

std::string Inspection::take_last() {
  const std::vector<std::string> earlier = std::exchange(asked_, {});
  return earlier.empty() ? "" : earlier.back();
}

std::string Inspection::compare(const Model& model, const Running& running,
                                std::span<const std::string> replies) const {
  std::string difference;
  for (std::size_t i = 0; i < asked_.size() && difference.empty(); ++i) {
    difference = part_ == Part::backends ? compare_backend(model, running, asked_[i], replies[i])
                 : part_ == Part::lists  ? compare_list(model, running, asked_[i], replies[i])
                                         : compare_certificate(model, asked_[i], replies[i]);
  }
  return difference;
}

}  // namespace tactile::haproxy
