#include "kube/exec_plugin.hpp"

#include <algorithm>
#include <cstring>
#include <ctime>

#include "core/json.hpp"
#include "net/process.hpp"

namespace tactile::kube {
namespace {

constexpr auto kTimeout = std::chrono::seconds(30);
constexpr int kCommandNotFound = 127;

/// `net::run` mixes both outputs, so this holds standard error back, to follow a NUL on failure.
constexpr const char* kKeepOutputsApart =
    R"({ said=$("$@" 2>&1 >&3); } 3>&1 || { status=$?; printf '\0%s' "$said"; exit $status; })";

net::Program program_of(const ExecPlugin& plugin) {
  const Value info =
      Value::map({{"apiVersion", plugin.api_version},
                  {"kind", "ExecCredential"},
                  {"spec", Value::map({{"interactive", false}, {"cluster", plugin.cluster}})}});
  std::vector<std::string> arguments{"env", "KUBERNETES_EXEC_INFO=" + to_json(info)};
  for (const auto& [name, value] : plugin.environment) arguments.push_back(fmt::format("{}={}", name, value));
  arguments.insert(arguments.end(), {"/bin/sh", "-c", kKeepOutputsApart, "sh"});
  arguments.insert(arguments.end(), plugin.command.begin(), plugin.command.end());
  return {std::move(arguments)};
}

/// RFC 3339, to the second.
Result<std::chrono::system_clock::time_point> parse_expiry(const std::string& text) {
  std::tm time{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &time);
  if (rest == nullptr || strptime(rest + std::strspn(rest, ".0123456789"), "%z", &time) == nullptr) {
    return fail("expirationTimestamp is not an RFC 3339 time");
  }
  const long offset = time.tm_gmtoff;
  // The clock's range ends in 2262, and some plugins write 9999 for "never".
  const auto latest = std::chrono::system_clock::to_time_t(std::chrono::system_clock::time_point::max());
  return std::chrono::system_clock::from_time_t(std::clamp<std::time_t>(timegm(&time) - offset, 0, latest));
}

Result<Secrets> parse_credential(const ExecPlugin& plugin, std::string_view output) {
  const auto credential = parse_json(output);
  if (!credential || (*credential)["apiVersion"].as_string() != plugin.api_version) {
    return fail("its output is not an ExecCredential of {}", plugin.api_version);
  }
  const auto text = [&](std::string_view field) {
    return std::string((*credential)["status"][field].as_string());
  };
  Secrets secrets{text("token"), text("clientCertificateData"), text("clientKeyData")};
  if (secrets.certificate.empty() != secrets.key.empty() || (secrets.token.empty() && secrets.key.empty())) {
    return fail("it must give a token, or a certificate with its key");
  }
  if (const std::string timestamp = text("expirationTimestamp"); !timestamp.empty()) {
    const auto expiry = parse_expiry(timestamp);
    if (!expiry) return fail(expiry.error());
    secrets.expiry = *expiry;
  }
  return secrets;
}

Result<Secrets> ask(const ExecPlugin& plugin) {
  const auto finished = net::run(program_of(plugin), kTimeout);
  if (!finished) return fail(finished.error());
  if (finished->status == 0) return parse_credential(plugin, finished->output);

  const std::size_t separator = finished->output.rfind('\0');
  std::string said = separator == std::string::npos ? "" : finished->output.substr(separator + 1);
  if (finished->status == kCommandNotFound && !plugin.install_hint.empty())
    said += "; " + plugin.install_hint;
  return fail("exit status {}: {}", finished->status, said);
}

}  // namespace

Result<Secrets> run_plugin(const ExecPlugin& plugin) {
  auto secrets = ask(plugin);
  if (!secrets) return fail(secrets.error().within("exec plugin {}", plugin.command.front()));
  return secrets;
}

}  // namespace tactile::kube
