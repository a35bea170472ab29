#include <charconv>

#include "jinja/builtins/builtins.hpp"
#include "jinja/builtins/regex.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/text.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

Value url_quoted(const Value& value, bool in_query) {
  const Value string = to_text(value);
  std::string quoted;
  for (const char c : string.as_string()) {
    if (is_unreserved(c) || (c == '/' && !in_query)) {
      quoted += c;
    } else {
      quoted += c == ' ' && in_query ? "+" : fmt::format("%{:02X}", static_cast<unsigned char>(c));
      check_text_size(quoted.size());
    }
  }
  return derive_text(string, quoted);
}

Value urlencode(Machine& machine, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  if (!input.is_list() && !input.is_map() && !input.is_undefined()) return url_quoted(input, false);
  Text query;
  for (const Value& pair : iterate(input.is_map() ? call_method(machine, input, "items", {}) : input)) {
    const std::vector<Value> halves = iterate(pair);
    if (halves.size() != 2) blame(pair, "needs a string, a mapping or a list of pairs");
    if (!query.string().empty()) query.append("&");
    query.print(join({url_quoted(halves[0], true), url_quoted(halves[1], true)}, "="));
  }
  return query.finish_edit_of(input);
}

Value urldecode(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  const Value string = to_text(input);
  const std::string_view text = string.as_string();
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::optional<char> escaped = percent_escape(text.substr(i));
    decoded += escaped.value_or(text[i] == '+' ? ' ' : text[i]);
    if (escaped) i += 2;
  }
  return derive_text(string, decoded);
}

Value port_number(const Value& digits) {
  const std::string_view text = digits.as_string();
  if (text.empty()) return nullptr;
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
  if (error != std::errc() || end != text.end()) blame(digits, "the URL's port is not a number up to 65535");
  return Value(port).with_origin(source_of(digits));
}

Value urlsplit(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  // It matches any text, as the one in RFC 3986 does.
  static const RE2 kUrl(
      R"((?s)^(?:([A-Za-z][A-Za-z0-9+.-]*):)?)"
      R"((?://((?:([^:/?#]*)(?::([^/?#]*))?@)?(?:\[([^\]/?#]*)\]|([^:/?#]*))(?::([^/?#]*))?))?)"
      R"(([^?#]*)(?:\?([^#]*))?(?:#(.*))?$)",
      RE2::Latin1);
  enum Group : std::uint8_t {
    scheme = 1,
    netloc,
    username,
    password,
    ipv6,
    host,
    port,
    path,
    query,
    fragment
  };
  const auto [wanted] = arguments.bind(0, "query");
  const Value string = to_text(input);
  Matches url(kUrl, string);
  url.next();
  const auto or_none = [&](Group group) { return url.took_part(group) ? url.group(group) : nullptr; };
  const Value hostname = change_case(url.group(url.took_part(ipv6) ? ipv6 : host), Case::lower);
  Value parts = editable(Value::map({{"scheme", change_case(url.group(scheme), Case::lower)},
                                     {"netloc", url.group(netloc)},
                                     {"username", or_none(username)},
                                     {"password", or_none(password)},
                                     {"hostname", truth(hostname) ? hostname : nullptr},
                                     {"port", port_number(url.group(port))},
                                     {"path", url.group(path)},
                                     {"query", url.group(query)},
                                     {"fragment", url.group(fragment)}}));
  if (wanted.is_undefined()) return parts;
  if (parts.find(wanted) == nullptr) raise("a URL has no part of that name");
  return *parts.find(wanted);
}

constexpr std::array kFilters = {
    Filter{"urldecode", urldecode},
    Filter{"urlencode", urlencode},
    Filter{"urlsplit", urlsplit},
};

}  // namespace

std::span<const Filter> url_filters() { return kFilters; }

}  // namespace tactile::jinja
