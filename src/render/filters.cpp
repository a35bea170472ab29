#include "render/filters.hpp"

#include "core/pem.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/text.hpp"
#include "render/output/escaping.hpp"

namespace tactile::render {
namespace {

using jinja::Arguments;
using jinja::Machine;

template <bool LogFormat>
Value quote_filter(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return quote(jinja::to_text(input), LogFormat);
}

/// Gives `{pem, algorithm, names}` or `{error}`, so that a template can leave one bad pair out and carry on.
Value key_pair(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  const auto pair = normalize_key_pair(jinja::to_text(input).as_string());
  if (!pair) return Value::map({{"error", pair.error().message}});
  std::vector<Value> names;
  for (const std::string& name : pair->names) names.push_back(jinja::derive_text(input, name));
  return Value::map({{"pem", jinja::derive_text(input, pair->pem)},
                     {"algorithm", pair->algorithm},
                     {"names", Value::list(names)}});
}

/// Gives `{pem}` or `{error}`.
Value ca_bundle(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  const auto pem = normalize_authorities(jinja::to_text(input).as_string());
  return pem ? Value::map({{"pem", jinja::derive_text(input, *pem)}})
             : Value::map({{"error", pem.error().message}});
}

/// Spells a path as a request's is spelled once `normalize-uri` has seen to its percent signs and slashes.
Value normalize_url_path(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  const Value string = jinja::to_text(input);
  const std::string_view text = string.as_string();
  std::string path;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::optional<char> escaped = jinja::percent_escape(text.substr(i));
    const auto byte = static_cast<unsigned char>(escaped.value_or(text[i]));
    if (escaped) i += 2;
    const bool unreserved = jinja::is_unreserved(static_cast<char>(byte));
    if (escaped ? !unreserved : byte <= ' ' || byte >= 0x7f || byte == '?' || byte == '#') {
      path += fmt::format("%{:02X}", byte);
    } else if (byte != '/' || !path.ends_with('/')) {
      path += static_cast<char>(byte);
    }
  }
  return jinja::derive_text(input, path);
}

constexpr std::array kFilters = {
    jinja::Filter{"ca_bundle", ca_bundle},          jinja::Filter{"key_pair", key_pair},
    jinja::Filter{"logformat", quote_filter<true>}, jinja::Filter{"normalize_url_path", normalize_url_path},
    jinja::Filter{"quote", quote_filter<false>},
};

}  // namespace

std::span<const jinja::Filter> extra_filters() { return kFilters; }

}  // namespace tactile::render
