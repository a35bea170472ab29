#include <arpa/inet.h>

#include <charconv>

#include "jinja/builtins/builtins.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

/// An address, or with a prefix length a network.
struct Address {
  std::array<unsigned char, 16> bytes{};
  unsigned bits = 0;
  std::optional<unsigned> prefix;

  [[nodiscard]] bool contains(const Address& inner) const {
    const unsigned fixed = prefix.value_or(bits);
    if (inner.bits != bits || inner.prefix.value_or(bits) < fixed) return false;
    for (unsigned bit = 0; bit < fixed; ++bit) {
      if (((bytes[bit / 8] ^ inner.bytes[bit / 8]) & (0x80U >> (bit % 8))) != 0) return false;
    }
    return true;
  }
};

std::optional<Address> parse_address(const Value& value) {
  const std::string_view text = value.as_string();
  // C would stop reading at a zero byte.
  if (text.size() > INET6_ADDRSTRLEN + 4 || text.find('\0') != std::string_view::npos) return std::nullopt;
  const std::string host(text.substr(0, text.find('/')));
  Address address{.bits = host.find(':') == std::string::npos ? 32U : 128U};
  if (inet_pton(address.bits == 32 ? AF_INET : AF_INET6, host.c_str(), address.bytes.data()) != 1)
    return std::nullopt;
  if (host.size() == text.size()) return address;
  const auto [end, error] =
      std::from_chars(text.begin() + host.size() + 1, text.end(), address.prefix.emplace());
  if (error != std::errc() || end != text.end() || address.prefix > address.bits) return std::nullopt;
  return address;
}

/// With 0 `Bits`, of either family.
template <unsigned Bits, bool IsNetwork>
Value is_address(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  const auto address = parse_address(input);
  return address && (Bits == 0 || address->bits == Bits) && address->prefix.has_value() == IsNetwork;
}

Value in_network(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [given] = arguments.bind(1, "networks");
  const auto address = parse_address(input);
  bool found = false;
  for (const Value& each : iterate(given.is_string() ? Value::list({given}) : given)) {
    machine.spend(1);
    const auto network = parse_address(each);
    if (!network) blame(each, "a network is not of the form 10.0.0.0/8 or fd00::/8");
    found = found || (address && network->contains(*address));
  }
  return found;
}

constexpr std::array kTests = {
    test_entry("cidr", is_address<0, true>),    test_entry("in_network", in_network),
    test_entry("ip", is_address<0, false>),     test_entry("ipv4", is_address<32, false>),
    test_entry("ipv6", is_address<128, false>),
};

}  // namespace

std::span<const Filter> address_tests() { return kTests; }

}  // namespace tactile::jinja
