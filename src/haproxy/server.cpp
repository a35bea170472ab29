#include "haproxy/server.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

namespace tactile::haproxy {
namespace {

constexpr int kMaxWeight = 256;
constexpr int kMaxPort = 65535;

enum class Argument : std::uint8_t { unknown, none, number, text, unchecked, resolving };

/// Knows the keywords that `add server` takes, and those that only matter for a host name.
Argument argument_of(std::string_view keyword) {
  if (one_of(keyword, {"check", "backup", "disabled", "ssl", "check-ssl", "agent-check", "check-send-proxy",
                       "send-proxy", "send-proxy-v2", "send-proxy-v2-ssl", "send-proxy-v2-ssl-cn", "tfo",
                       "allow-0rtt", "no-sni-auto", "no-ssl-reuse", "no-tls-tickets"})) {
    return Argument::none;
  }
  if (one_of(keyword, {"weight", "inter", "fastinter", "downinter", "rise", "fall", "port", "maxconn",
                       "minconn", "maxqueue", "slowstart", "error-limit", "pool-max-conn", "pool-low-conn",
                       "pool-purge-delay", "agent-port", "agent-inter"})) {
    return Argument::number;
  }
  if (one_of(keyword, {"cookie", "verifyhost", "check-sni", "agent-send"})) return Argument::text;
  if (one_of(
          keyword,
          {"addr",       "agent-addr",       "alpn",     "ca-file",        "check-alpn",   "check-proto",
           "ciphers",    "ciphersuites",     "crt",      "guid",           "hash-key",     "id",
           "init-state", "observe",          "on-error", "on-marked-down", "on-marked-up", "pool-conn-name",
           "proto",      "proxy-v2-options", "sni",      "ssl-max-ver",    "ssl-min-ver",  "verify",
           "ws"})) {
    return Argument::unchecked;
  }
  if (one_of(keyword, {"init-addr", "resolvers", "resolve-net", "resolve-opts", "resolve-prefer"})) {
    return Argument::resolving;
  }
  return Argument::unknown;
}

bool is_plain_value(Argument argument, std::string_view keyword, std::string_view value) {
  if (keyword.ends_with("proto")) return one_of(value, {"h1", "h2"});
  if (keyword.ends_with("alpn")) return one_of(value, {"h2", "http/1.1", "h2,http/1.1"});
  if (keyword == "hash-key") return one_of(value, {"id", "addr", "addr-port"});
  if (keyword == "verify") return value == "none";
  if (argument != Argument::number) return argument != Argument::unchecked;
  const auto number = take_number(value);
  const bool is_time = keyword.ends_with("inter") || one_of(keyword, {"slowstart", "pool-purge-delay"});
  if (!number || *number > kMaxPort) return false;
  if (keyword == "weight") return value.empty() && *number <= kMaxWeight;
  return *number > 0 && (value.empty() || (is_time && one_of(value, {"ms", "s"})));
}

/// Returns whether phase 1 can vouch for the values.
bool read_options(std::span<const std::string> words, Server& server) {
  bool vouched = true;
  bool asks_for_tls = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& keyword = words[i];
    const Argument argument = argument_of(keyword);
    if (argument == Argument::none) {
      server.options[keyword];
      asks_for_tls |= keyword.ends_with("ssl");
    } else if (keyword == "enabled") {
      server.options.erase("disabled");
    } else if (keyword.starts_with("no-") && keyword != "no-check-ssl" &&
               argument_of(keyword.substr(3)) == Argument::none) {
      server.options.erase(keyword.substr(3));
    } else if (argument == Argument::unknown || i + 1 == words.size() || words[i + 1].empty() ||
               std::ranges::any_of(words[i + 1], [](unsigned char c) { return c < ' '; })) {
      server.unknown.insert(server.unknown.end(), words.begin() + static_cast<std::ptrdiff_t>(i),
                            words.end());
      return false;
    } else {
      const std::string& value = words[++i];
      if (argument != Argument::resolving || server.ip.empty()) server.options[keyword] = value;
      vouched &= is_plain_value(argument, keyword, value);
    }
  }
  const auto verify = server.options.find("verify");
  return vouched && (!asks_for_tls || (verify != server.options.end() && verify->second == "none"));
}

struct Address {
  std::string host;
  std::string_view port;
};

Address split_address(std::string_view text) {
  const std::size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {std::string(host), colon == std::string_view::npos ? "" : text.substr(colon + 1)};
}

bool is_address(std::string_view text) {
  if (contains(text, "@") || text.starts_with('/') || has_variable(text)) return true;
  auto [host, port] = split_address(text);
  if (port.starts_with('+') || port.starts_with('-')) port.remove_prefix(1);
  if (!port.empty() && to_number(port).value_or(kMaxPort + 1) > kMaxPort) return false;
  if (one_of(host, {"", "*", "0"}) || parse_ip(host)) return true;
  return is_name(host) && !contains(host, ":") && host.find_first_not_of("0123456789.") != std::string::npos;
}

}  // namespace

std::optional<IpAddress> parse_ip(const std::string& host) {
  IpAddress parsed{};
  if (inet_pton(contains(host, ":") ? AF_INET6 : AF_INET, host.c_str(), parsed.data()) != 1)
    return std::nullopt;
  return parsed;
}

void Profile::read(const Words& words, bool conditional) {
  const std::string_view keyword = words[0];
  const std::string_view argument = word_at(words, 1);
  if (keyword == "compression") compresses = true;
  if (keyword == "mode") mode = argument;
  if (keyword == "balance") balance = argument.substr(0, argument.find('('));
  if (keyword == "hash-type") consistent_hash = argument == "consistent";
  if (keyword == "default-server") default_servers.push_back(words);
  if (keyword == "use-server" || (keyword == "default-server" && has_word(words, "backup"))) {
    limit = std::max(limit, Servers::fixed);
  }
  const bool matters = one_of(keyword, {"mode", "balance", "hash-type", "default-server", "server"});
  if (keyword == "disabled" || (matters && conditional) || !one_of(mode, {"", "http", "tcp"})) {
    limit = Servers::frozen;
  }
}

Profile::Servers Profile::servers() const {
  const bool dynamic = one_of(balance, {"", "roundrobin", "leastconn", "random"}) ||
                       (consistent_hash && !one_of(balance, {"first", "static-rr"}));
  return dynamic ? limit : std::max(limit, Servers::fixed);
}

Server::Server(const Words& words, const Profile& profile) : address(words[2]) {
  if (const Address parts = split_address(address); parse_ip(parts.host) && to_number(parts.port) > 0) {
    ip = parts.host;
    port = parts.port;
  }
  for (const Words& line : profile.default_servers) read_options(std::span(line).subspan(1), *this);
  unchecked = !read_options(std::span(words).subspan(3), *this);
  if (const auto node = options.extract("weight")) weight = to_number(node.mapped()).value_or(weight);
  disabled = options.erase("disabled") > 0;
  if (has_variable(words[1])) unknown.emplace_back("a variable in its name");
}

bool is_plain_default_server(const Words& words) {
  Server unplaced({"server", "any", "any"}, {});
  return words[0] == "default-server" && read_options(std::span(words).subspan(1), unplaced) &&
         std::ranges::none_of(unplaced.options, [](const auto& option) {
           return argument_of(option.first) == Argument::resolving;
         });
}

std::string server_fault(const Words& words) {
  if (words.size() < 3) return "a server needs a name and an address";
  if (!is_name(words[1]) && !has_variable(words[1])) return fmt::format("'{}' can't name a server", words[1]);
  if (!is_address(words[2])) return fmt::format("'{}' is not a valid address", words[2]);
  const auto weight = std::find(words.begin() + 3, words.end(), "weight");
  if (words.end() - weight > 1 && to_number(weight[1]) > kMaxWeight) return "a weight can't be over 256";
  return {};
}

}  // namespace tactile::haproxy
