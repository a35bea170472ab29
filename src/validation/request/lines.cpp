#include "validation/request/lines.hpp"

#include <fmt/core.h>

#include "haproxy/server.hpp"

namespace tactile::validation {

std::string to_line(const haproxy::Words& words) {
  std::string line;
  for (const std::string& word : words) {
    line += " \"";
    for (const unsigned char c : word) {
      if (c == haproxy::kVariableMark) {
        line += '$';
      } else if (c < ' ' || c == '"' || c == '\\' || c == '$') {
        line += fmt::format("\\x{:02x}", c);
      } else {
        line += static_cast<char>(c);
      }
    }
    line += '"';
  }
  return line;
}

Address Address::parse(std::string_view text) {
  Address address{.written = std::string(text)};
  text.remove_prefix(text.find('@') + 1);
  const std::size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  address.host = text.substr(0, colon);
  std::erase_if(address.host, [](char c) { return c == '[' || c == ']' || c == '*'; });
  if (colon == std::string_view::npos) return address;
  std::string_view ports = text.substr(colon + 1);
  address.first_port = haproxy::take_number(ports).value_or(0);
  address.last_port = ports.empty() ? address.first_port : haproxy::to_number(ports.substr(1)).value_or(0);
  return address;
}

bool names_ip(std::string_view address) {
  return haproxy::parse_ip(Address::parse(address).host).has_value();
}

}  // namespace tactile::validation
