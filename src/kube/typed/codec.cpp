#include "kube/typed/codec.hpp"

#include <cctype>

namespace tactile::kube::detail {

std::string json_name(std::string_view member) {
  std::string name;
  bool capital = false;
  for (const unsigned char c : member) {
    if (c != '_') name += static_cast<char>(capital ? std::toupper(c) : c);
    capital = c == '_';
  }
  return name;
}

std::unexpected<Error> mismatch(const Value& found, std::string_view what) {
  return fail(": expected {}, found {}", what, found.kind_name());
}

std::unexpected<Error> inside(std::string_view step, const Error& error) {
  return fail("{}{}{}", step, error.message.starts_with(':') ? "" : ".", error.message);
}

}  // namespace tactile::kube::detail
