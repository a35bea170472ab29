#include "haproxy/file_uses.hpp"

#include "haproxy/layout.hpp"

namespace tactile::haproxy {
namespace {

/// `converter` is "map", or such as "map_beg" or "map_str_int".
Uses uses_of_converter(std::string_view converter) {
  const auto parts = split(converter, "_");
  if (parts.empty() || parts[0] != "map") return use::kOther;
  const std::string_view match = parts.size() > 1 ? parts[1] : "str";
  const bool typed_values = parts.size() > 2 && parts[2] != "key";
  return use::kRequired | (one_of(match, {"str", "beg", "ip"}) ? use::kMap : use::kOrderedMap) |
         (typed_values || one_of(match, {"ip", "int", "reg", "regm"}) ? use::kUnchecked : 0);
}

/// The first `crt` or `crt-list` of a `bind` holds its fallback, unless it has no need of one.
Uses fallback_use(const Words& words, std::size_t index) {
  const auto first =
      std::ranges::find_if(words, [](const std::string& word) { return one_of(word, {"crt", "crt-list"}); });
  const bool needed = words[0] == "bind" && !has_word(words, "strict-sni") && !has_word(words, "default-crt");
  return needed && &*first == &words[index - 1] ? use::kFallback : 0;
}

Uses uses_of_argument(const Words& words, std::size_t index) {
  const std::string_view keyword = words[index - 1];
  if (keyword == "-f" && !has_word(words, "-M")) return use::kRequired | use::kPatterns | use::kUnchecked;
  if (keyword == "crt-list") return use::kRequired | use::kCrtList | fallback_use(words, index);
  const bool for_server = one_of(words[0], {"server", "default-server", "server-template"});
  if (keyword == "crt" && (for_server || words[0] == "bind")) {
    return use::kRequired | use::kCertificate | fallback_use(words, index);
  }
  if (keyword == "ca-file") return use::kRequired | use::kAuthority | (for_server ? 0 : use::kForClients);
  const bool is_file =
      (index >= 2 && words[index - 2] == "errorfile") ||
      one_of(keyword, {"-f", "ca-sign-file", "ca-verify-file", "crl-file", "default-crt", "errorfile", "file",
                       "lf-file", "lua-load", "lua-load-per-thread", "ssl-dh-param-file", "tls-ticket-keys"});
  return is_file ? use::kRequired | use::kOther : use::kOther;
}

void add_mention(std::string_view written, Uses uses, std::vector<Mention>& mentions) {
  std::string_view path = written;
  if (path.starts_with("opt@")) path.remove_prefix(4);
  while (path.starts_with("./")) path.remove_prefix(2);
  // The runtime API knows a file only as it is spelt.
  if (path != written) uses = use::kOther;
  while (path.ends_with('/')) path.remove_suffix(1);
  if (has_variable(path) && (uses & use::kRequired) != 0) {
    mentions.push_back({std::string(kUnnamedFiles), use::kOther});
    if ((uses & use::kCertificate) != 0) mentions.push_back({std::string(kUnnamedCertificates), use::kOther});
  } else if (is_output_path(path) ||
             ((uses & use::kRequired) != 0 && one_of(path, {"maps", "files", "ssl"}))) {
    mentions.push_back({std::string(path), uses});
  }
}

/// The arguments of the fetches and converters in `word`.
void add_call_mentions(std::string_view word, std::vector<Mention>& mentions) {
  for (std::size_t at = 0; (at = word.find_first_of("(,", at)) != std::string_view::npos; ++at) {
    const std::string_view before = word.substr(0, at);
    const Uses uses =
        word[at] == '(' ? uses_of_converter(before.substr(before.find_last_of("[,") + 1)) : use::kOther;
    std::string_view argument = word.substr(at + 1);
    const bool quoted = argument.starts_with('"') || argument.starts_with('\'');
    if (quoted) argument.remove_prefix(1);
    add_mention(argument.substr(0, argument.find_first_of(quoted ? "\"'" : "(,)")), uses, mentions);
  }
}

}  // namespace

std::vector<Mention> mentions_in(const Words& words) {
  std::vector<Mention> mentions;
  if (one_of(words[0], {"lua-load", "lua-load-per-thread", "default-path"}) ||
      (words[0] == "filter" && word_at(words, 1) == "spoe")) {
    mentions.push_back({std::string(kUnnamedFiles), use::kOther});
  }
  if (one_of(words[0], {"crt-base", "ca-base", "key-base", "crt-store", "ssl-load-extra-del-ext"})) {
    mentions.push_back({std::string(kUnnamedCertificates), use::kOther});
  }
  for (std::size_t i = 1; i < words.size(); ++i) {
    add_mention(words[i], uses_of_argument(words, i), mentions);
    add_call_mentions(words[i], mentions);
  }
  return mentions;
}

std::string_view certificate_beside(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  const bool beside = dot != std::string_view::npos &&
                      one_of(path.substr(dot + 1), {"key", "ocsp", "issuer", "sctl", "rsa", "ecdsa", "dsa"});
  return beside ? path.substr(0, dot) : std::string_view();
}

bool has_path_starting(const FileSet& files, std::string_view prefix) {
  const auto file = files.files().lower_bound(prefix);
  return file != files.files().end() && file->first.starts_with(prefix);
}

void FileUses::touch(const std::string& path) {
  before_.try_emplace(path, of(path));
  touched_.insert(path);
}

void FileUses::add(const Mention& mention, Site site) {
  touch(mention.path);
  sites_[mention.path][mention.uses].insert(site);
}

void FileUses::remove(const Mention& mention, Site site) {
  touch(mention.path);
  auto& by_use = sites_[mention.path];
  by_use[mention.uses].erase(site);
  if (by_use[mention.uses].empty()) by_use.erase(mention.uses);
  if (by_use.empty()) sites_.erase(mention.path);
}

Uses FileUses::of(std::string_view path) const {
  Uses all = 0;
  if (const auto found = sites_.find(path); found != sites_.end()) {
    for (const auto& [uses, sites] : found->second) all |= uses;
  }
  return all;
}

Uses FileUses::before(std::string_view path) const {
  const auto found = before_.find(path);
  return found == before_.end() ? of(path) : found->second;
}

std::set<FileUses::Site> FileUses::requiring(std::string_view path) const {
  std::set<Site> all;
  if (const auto found = sites_.find(path); found != sites_.end()) {
    for (const auto& [uses, sites] : found->second) {
      if ((uses & use::kRequired) != 0) all.insert(sites.begin(), sites.end());
    }
  }
  return all;
}

}  // namespace tactile::haproxy
