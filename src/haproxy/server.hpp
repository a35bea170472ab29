#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "haproxy/text.hpp"

namespace tactile::haproxy {

using IpAddress = std::array<unsigned char, 16>;
/// IPv4, or IPv6 without brackets.
std::optional<IpAddress> parse_ip(const std::string& host);

/// What the `defaults` of a backend, and its own lines, mean for changing it at run time.
struct Profile {
  enum class Servers : std::uint8_t {
    free,
    /// Their number and order matter to HAProxy, but addresses may change.
    fixed,
    /// The text alone doesn't tell what a server line means.
    frozen,
  };

  /// The named `defaults` that the backend starts from, if any.
  std::string defaults;
  std::string mode;
  std::string balance;
  bool consistent_hash = false;
  bool compresses = false;
  /// The `default-server` lines, in order.
  std::vector<Words> default_servers;
  /// As far as lines other than `balance` decide it.
  Servers limit = Servers::free;

  /// Takes in the next line. A `conditional` one is inside an `.if`.
  void read(const Words& words, bool conditional);
  [[nodiscard]] Servers servers() const;
  bool operator==(const Profile&) const = default;
};

/// A `server` line with its `default-server` options spelt out, since `add server` ignores those.
struct Server {
  /// `words` has no fault.
  Server(const Words& words, const Profile& profile);

  /// As written.
  std::string address;
  /// Both empty unless the address is an IP address and a port.
  std::string ip;
  std::string port;
  int weight = 1;
  bool disabled = false;
  /// The other options by keyword, with an empty value for a flag.
  std::map<std::string, std::string> options;
  /// What `add server` can't be given: each line's words from the first such keyword on.
  Words unknown;
  /// Whether its own line holds a value that only HAProxy can judge.
  bool unchecked = false;
};

/// Whether it is a `default-server` line that phase 1 can vouch for.
bool is_plain_default_server(const Words& words);
/// What is wrong with a `server` line; empty if nothing is.
std::string server_fault(const Words& words);

}  // namespace tactile::haproxy
