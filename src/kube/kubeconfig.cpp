#include "kube/kubeconfig.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <sstream>

#include "core/disk.hpp"
#include "core/encoding.hpp"
#include "core/yaml.hpp"

namespace tactile::kube {
namespace {

namespace fs = std::filesystem;

/// A named cluster, user or context.
struct Entry {
  std::string label;
  Value fields;
  Position where;

  [[nodiscard]] std::string text(std::string_view field) const {
    return std::string(fields[field].as_string());
  }

  /// Paths are relative to the file that holds them.
  [[nodiscard]] fs::path path(std::string_view field) const {
    const std::string written = text(field);
    return written.empty() ? fs::path() : fs::absolute(where.file).parent_path() / written;
  }

  [[nodiscard]] auto fault(std::string_view cause) const { return fail_at(where, "{}: {}", label, cause); }

  /// `FIELD-data` in base64, else the file `FIELD`.
  [[nodiscard]] Result<Material> material(const std::string& field) const {
    const std::string data = text(field + "-data");
    if (data.empty()) return Material{.file = path(field)};
    auto decoded = base64_decode(data);
    if (!decoded) return fault(field + "-data is not base64");
    return Material{.text = *std::move(decoded)};
  }
};

/// Several kubeconfig files as one.
class Merged {
 public:
  Result<> add(const fs::path& file) {
    const auto text = read_file(file);
    if (!text) return fail(text.error());
    const auto documents = parse_yaml(*text, file, /*with_places=*/true);
    if (!documents) return fail(documents.error());
    files_.push_back(file);
    if (documents->empty()) return {};

    const auto& [root, place] = documents->front();
    if (!root.is_map()) return fail_at(place.where, "a kubeconfig is a mapping, not a {}", root.kind_name());
    if (current_context_.empty()) current_context_ = root["current-context"].as_string();
    for (const std::string kind : {"cluster", "user", "context"}) {
      const std::string list = kind + "s";
      const auto items = root[list].items();
      for (std::size_t i = 0; i < items.size(); ++i) {
        const std::string label = label_of(kind, items[i]["name"].as_string());
        const auto list_place = place.children.find(list);
        entries_.try_emplace(label, Entry{label, items[i][kind], place_of_item(list_place->second, i)});
      }
    }
    return {};
  }

  [[nodiscard]] Result<Entry> current_context() const {
    if (current_context_.empty()) return fail("{}: current-context is not set", fmt::join(files_, ", "));
    return find("context", current_context_);
  }

  [[nodiscard]] Result<Entry> find(std::string_view kind, std::string_view name) const {
    const auto found = entries_.find(label_of(kind, name));
    if (found == entries_.end())
      return fail("{}: there is no {}", fmt::join(files_, ", "), label_of(kind, name));
    return found->second;
  }

 private:
  static std::string label_of(std::string_view kind, std::string_view name) {
    return fmt::format("{} '{}'", kind, name);
  }

  static Position place_of_item(const YamlPlace& list, std::size_t index) {
    const auto item = list.children.find(std::to_string(index));
    return item != list.children.end() ? item->second.where : list.where;
  }

  std::vector<std::string> files_;
  std::string current_context_;
  std::map<std::string, Entry> entries_;
};

Result<Access> read_cluster(const Entry& cluster) {
  Access access{.server = cluster.text("server"),
                .skip_verification = cluster.fields["insecure-skip-tls-verify"].as_bool(),
                .server_name = cluster.text("tls-server-name"),
                .proxy_url = cluster.text("proxy-url")};
  // For kubectl, the proxy resolves names. For libcurl, only if told.
  if (access.proxy_url.starts_with("socks5://")) access.proxy_url.replace(0, 6, "socks5h");
  if (!access.server.starts_with("https://") && !access.server.starts_with("http://")) {
    return cluster.fault("server must be a URL that starts with https:// or http://");
  }
  while (access.server.ends_with('/')) access.server.pop_back();

  auto authorities = cluster.material("certificate-authority");
  if (!authorities) return fail(authorities.error());
  access.authorities = *std::move(authorities);
  const auto readable = access.authorities.read();
  if (!readable) return cluster.fault(readable.error().to_string());
  if (access.skip_verification && !readable->empty()) {
    return cluster.fault("insecure-skip-tls-verify contradicts the certificate authority");
  }
  return access;
}

/// `ExecCredential.spec.cluster`.
Value describe_cluster(const Entry& cluster, const Access& access) {
  Value description = cluster.fields.without("certificate-authority").without("extensions");
  if (const auto authorities = access.authorities.read(); authorities && !authorities->empty()) {
    description = description.with("certificate-authority-data", base64_encode(*authorities));
  }
  for (const Value& extension : cluster.fields["extensions"].items()) {
    if (extension["name"].as_string() == "client.authentication.k8s.io/exec") {
      description = description.with("config", extension["extension"]);
    }
  }
  return description;
}

Result<ExecPlugin> read_exec(const Entry& user, const Value& cluster) {
  const Entry exec{user.label + ": exec", user.fields["exec"], user.where};
  ExecPlugin plugin{.api_version = exec.text("apiVersion"), .install_hint = exec.text("installHint")};
  const std::string program = exec.text("command");
  if (program.empty() || plugin.api_version.empty()) return exec.fault("command and apiVersion are required");
  if (exec.text("interactiveMode") == "Always")
    return exec.fault("there is no terminal for interactiveMode Always");

  // A bare name is looked for on PATH.
  plugin.command.push_back(program.find('/') == std::string::npos ? program : exec.path("command").string());
  for (const Value& argument : exec.fields["args"].items()) {
    if (!argument.is_string()) return exec.fault("args must be strings");
    plugin.command.emplace_back(argument.as_string());
  }
  for (const Value& variable : exec.fields["env"].items()) {
    if (!variable["value"].is_string()) return exec.fault("env values must be strings");
    plugin.environment[std::string(variable["name"].as_string())] = variable["value"].as_string();
  }
  if (exec.fields["provideClusterInfo"].as_bool()) plugin.cluster = cluster;
  return plugin;
}

Result<User> read_user(const Entry& entry, const Value& cluster) {
  // Ignoring one of these would mean acting as someone else than the file says.
  for (const std::string field : {"auth-provider", "username", "as", "as-groups"}) {
    const Value& value = entry.fields[field];
    if (!value.as_string().empty() || !value.children().empty()) {
      return entry.fault(field + " is not supported: use a certificate, a token or an exec plugin");
    }
  }
  auto certificate = entry.material("client-certificate");
  if (!certificate) return fail(certificate.error());
  auto key = entry.material("client-key");
  if (!key) return fail(key.error());
  const auto given = [](const Material& material) {
    return !material.text.empty() || !material.file.empty();
  };
  if (given(*certificate) != given(*key)) return entry.fault("client-certificate and client-key go together");

  User user{{entry.text("token"), entry.path("tokenFile")}, *std::move(certificate), *std::move(key)};
  for (const Material* material : {&user.token, &user.certificate, &user.key}) {
    if (const auto readable = material->read(); !readable) return entry.fault(readable.error().to_string());
  }
  // As in kubectl, a credential in the file overrides the plugin.
  if (entry.fields["exec"].is_map() && !given(user.token) && !given(user.certificate)) {
    auto plugin = read_exec(entry, cluster);
    if (!plugin) return fail(plugin.error());
    user.exec = *std::move(plugin);
  }
  return user;
}

Result<Access> from_files(const std::vector<fs::path>& files) {
  Merged merged;
  for (const fs::path& file : files) {
    if (auto added = merged.add(file); !added) return fail(added.error());
  }
  const auto context = merged.current_context();
  if (!context) return fail(context.error());
  const auto cluster = merged.find("cluster", context->text("cluster"));
  if (!cluster) return fail(cluster.error());
  auto access = read_cluster(*cluster);
  if (access && !context->text("namespace").empty()) access->ns = context->text("namespace");
  if (!access || context->text("user").empty()) return access;

  const auto entry = merged.find("user", context->text("user"));
  if (!entry) return fail(entry.error());
  auto user = read_user(*entry, describe_cluster(*cluster, *access));
  if (!user) return fail(user.error());
  // As in kubectl, credentials never travel in the clear.
  if (access->server.starts_with("https://")) access->user = *std::move(user);
  return access;
}

Result<Access> from_service_account(const AccessSources& sources) {
  const std::string& host = sources.service_host;
  if (host.empty() || sources.service_port.empty()) {
    return fail("found no cluster: give --kubeconfig, set KUBECONFIG, make ~/.kube/config, or run in a pod");
  }
  const bool ipv6 = host.find(':') != std::string::npos;
  Access access{.server = fmt::format("https://{}:{}", ipv6 ? "[" + host + "]" : host, sources.service_port),
                .authorities = {.file = sources.service_account / "ca.crt"},
                .user = {.token = {.file = sources.service_account / "token"}}};
  for (const Material* material : {&access.user.token, &access.authorities}) {
    if (const auto readable = material->read(); !readable) {
      return fail(readable.error().within("the pod's service account"));
    }
  }
  access.ns = read_file(sources.service_account / "namespace").value_or(access.ns);
  return access;
}

bool is_there(const fs::path& path) {
  std::error_code unreachable;
  return fs::exists(path, unreachable);
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Result<std::string> Material::read() const {
  return file.empty() ? Result<std::string>(text) : read_file(file);
}

AccessSources AccessSources::from_environment(std::string file) {
  return {std::move(file), variable("KUBECONFIG"), variable("HOME"), variable("KUBERNETES_SERVICE_HOST"),
          variable("KUBERNETES_SERVICE_PORT")};
}

Result<Access> find_access(const AccessSources& sources) {
  if (!sources.file.empty()) return from_files({sources.file});
  if (!sources.search_path.empty()) {
    std::vector<fs::path> files;
    std::istringstream list(sources.search_path);
    for (std::string file; std::getline(list, file, ':');) {
      if (is_there(file)) files.emplace_back(file);
    }
    if (files.empty()) return fail("no file in KUBECONFIG exists: {}", sources.search_path);
    return from_files(files);
  }
  const fs::path default_file = sources.home / ".kube/config";
  if (!sources.home.empty() && is_there(default_file)) return from_files({default_file});
  return from_service_account(sources);
}

}  // namespace tactile::kube
