#include "validation/request/confinement.hpp"

#include <set>

#include "haproxy/section.hpp"

namespace tactile::validation {
namespace {

using haproxy::one_of;
using haproxy::Words;
using Keywords = std::set<std::string_view>;

constexpr std::string_view kLuaGuardPath = "files/.no-network.lua";
constexpr std::string_view kLuaGuard = "core.tcp, core.httpclient = nil, nil\n";
constexpr std::string_view kPreamble =
    "global\n  localpeer alone\n  nbthread 1\n  maxconn 64\n  ocsp-update.disable on\n  "
    "httpclient.resolvers.disabled on\n";

const Keywords kSectionsLeftOut = {"acme", "log-forward", "mailers", "program", "traces"};
/// They need rights, size the process for a real load, or touch what is outside the folder.
const Keywords kGlobalsLeftOut = {"chroot",
                                  "localpeer",
                                  "cpu-map",
                                  "cpu-policy",
                                  "cpu-set",
                                  "daemon",
                                  "fd-hard-limit",
                                  "gid",
                                  "group",
                                  "master-worker",
                                  "insecure-fork-wanted",
                                  "maxconn",
                                  "nbthread",
                                  "pidfile",
                                  "setcap",
                                  "ocsp-update.disable",
                                  "stats",
                                  "shm-stats-file",
                                  "thread-group",
                                  "thread-groups",
                                  "uid",
                                  "ulimit-n",
                                  "unix-bind",
                                  "user",
                                  "zero-warning",
                                  "trace"};
/// In any section.
const Keywords kLinesLeftOut = {"backing-file",
                                "email-alert",
                                "external-check",
                                "load-server-state-from-file",
                                "log",
                                "nameserver",
                                "peer",
                                "parse-resolv-conf",
                                "server-template",
                                "source"};

/// The options of a server that stay, with the number of their arguments: those that bear on its choice.
const std::map<std::string_view, std::size_t> kChoosingOptions = {
    {"backup", 0}, {"no-backup", 0}, {"disabled", 0}, {"enabled", 0},
    {"cookie", 1}, {"id", 1},        {"redir", 1},    {"weight", 1}};
/// And for a server that is another of HAProxy's own frontends, those that shape the connection.
const std::map<std::string_view, std::size_t> kSpeakingOptions = {{"send-proxy", 0},
                                                                  {"send-proxy-v2", 0},
                                                                  {"send-proxy-v2-ssl", 0},
                                                                  {"send-proxy-v2-ssl-cn", 0},
                                                                  {"ssl", 0},
                                                                  {"proxy-v2-options", 1},
                                                                  {"alpn", 1},
                                                                  {"ca-file", 1},
                                                                  {"crt", 1},
                                                                  {"proto", 1},
                                                                  {"sni", 1},
                                                                  {"verify", 1}};

struct Line {
  std::string_view text;
  Words words;
  /// The header of its section.
  std::string keyword;
  std::string section;

  [[nodiscard]] bool in_proxy() const {
    return one_of(keyword, {"defaults", "frontend", "backend", "listen"});
  }
  [[nodiscard]] bool starts(std::string_view first, std::string_view second) const {
    return words[0] == first && haproxy::word_at(words, 1) == second;
  }
};

std::vector<Line> read_lines(std::string_view text) {
  std::vector<Line> lines;
  Line line;
  for (const std::string_view piece : haproxy::split(text, "\n")) {
    line.text = piece;
    line.words = haproxy::split_config_line(piece).words;
    if (line.words.empty()) continue;
    if (haproxy::SectionId::of_header(line.words)) {
      line.keyword = line.words[0];
      line.section = haproxy::word_at(line.words, 1);
    }
    lines.push_back(line);
  }
  return lines;
}

Words options_kept(std::span<const std::string> options, bool is_own_frontend) {
  Words kept;
  for (std::size_t i = 0; i < options.size(); ++i) {
    const bool speaks = is_own_frontend && kSpeakingOptions.contains(options[i]);
    if (!speaks && !kChoosingOptions.contains(options[i])) continue;
    const std::size_t arguments = (speaks ? kSpeakingOptions : kChoosingOptions).at(options[i]);
    kept.push_back(options[i]);
    if (arguments > 0 && ++i < options.size()) kept.push_back(options[i]);
  }
  return kept;
}

/// `accept-proxy` would be simpler, but `tcp-request connection` rules don't see the address that it gives.
/// These act once, so they may stand before each place that could be the first rule.
std::string address_rules() {
  std::string rules;
  for (const std::string& action :
       {fmt::format("set-src var({})", kClientVariable), fmt::format("set-dst ipv4({})", kOwnAddress),
        fmt::format("set-dst-port var({})", kPortVariable), fmt::format("unset-var({})", kClientVariable)}) {
    rules += fmt::format("  tcp-request connection {} if {{ var({}) -m found }}\n", action, kClientVariable);
  }
  return rules;
}

class Confiner {
 public:
  Result<Confined> run(std::vector<Line> lines) && {
    // First, since a server may lead to a later one.
    for (Line& line : lines) {
      if (line.in_proxy() && line.words[0] == "bind" && line.words.size() > 1) add_bind(line.words);
    }
    std::string text(kPreamble);
    for (const Line& line : lines) {
      if (haproxy::has_variable(line.words[0]) || one_of(line.words[0], {"dispatch", "transparent"}) ||
          line.starts("option", "transparent")) {
        return fail("a request can't be kept on this machine with the line '{}'", line.text);
      }
      text += rewrite(line) + "\n";
    }
    confined_.files[std::string(kConfigPath)] = text;
    return std::move(confined_);
  }

 private:
  std::string rewrite(const Line& line) {
    const std::string& first = line.words[0];
    if (first.starts_with('.')) return std::string(line.text);
    if (kSectionsLeftOut.contains(line.keyword) || kLinesLeftOut.contains(first)) return "";
    if (line.keyword == "global" && kGlobalsLeftOut.contains(first)) return "";
    if (one_of(first, {"bind", "server", "default-server"}) && !line.in_proxy()) return "";
    // A table that names the section needs a local peer in it.
    if (first == "peers")
      return fmt::format("{}\n  bind unix@state/peers{}.sock\n  server alone", line.text, ++peers_);
    if (first == "bind") return line.words.size() > 1 ? address_rules() + to_line(line.words) : "";
    if (first == "server" && line.words.size() > 2) return server_line(line);
    if (first == "default-server") return first + to_line(options_kept(line.words, false));
    if (line.starts("tcp-request", "connection")) return address_rules().append(line.text);
    if (line.starts("option", "external-check")) return "";
    if (!first.starts_with("lua-load")) return std::string(line.text);
    confined_.files[std::string(kLuaGuardPath)] = kLuaGuard;
    return fmt::format("  {} {}\n{}", first, kLuaGuardPath, line.text);
  }

  /// Leaves a QUIC one without its address, since no socket file can stand in for that.
  void add_bind(Words& words) {
    if (words[1].starts_with("quic")) return words.resize(1);
    Confined::Bind bind{.tls = haproxy::has_word(words, "ssl"),
                        .socket = fmt::format("state/bind{}.sock", confined_.binds.size())};
    for (const std::string_view address : haproxy::split(words[1], ","))
      bind.addresses.push_back(Address::parse(address));
    Words kept = {"bind", "unix@" + bind.socket};
    for (std::size_t i = 2; i < words.size(); ++i) {
      if (one_of(words[i],
                 {"gid", "group", "interface", "mode", "namespace", "shards", "thread", "uid", "user"})) {
        ++i;
      } else {
        kept.push_back(words[i]);
      }
    }
    words = std::move(kept);
    confined_.binds.push_back(std::move(bind));
  }

  std::string server_line(const Line& line) {
    const Confined::Bind* own = frontend_at(Address::parse(line.words[2]));
    const std::string socket =
        own != nullptr ? own->socket : fmt::format("state/server{}.sock", confined_.servers.size());
    if (own == nullptr) confined_.servers.push_back({line.section, line.words[2], socket});
    return to_line({"server", line.words[1], "unix@" + socket}) +
           to_line(options_kept(std::span(line.words).subspan(3), own != nullptr));
  }

  [[nodiscard]] const Confined::Bind* frontend_at(const Address& server) const {
    const bool is_loopback = server.host.starts_with("127.") || one_of(server.host, {"::1", "localhost"});
    for (const Confined::Bind& bind : confined_.binds) {
      for (const Address& address : bind.addresses) {
        if (server.first_port == 0 ? address.written == server.written
                                   : is_loopback && address.has(server.first_port) &&
                                         one_of(address.host, {"", "0.0.0.0", "::", server.host})) {
          return &bind;
        }
      }
    }
    return nullptr;
  }

  Confined confined_;
  int peers_ = 0;
};

}  // namespace

Result<Confined> confine(const FileSet& files) {
  const std::string text = files.text(kConfigPath);
  return Confiner().run(read_lines(text));
}

}  // namespace tactile::validation
