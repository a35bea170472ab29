#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <numeric>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/yaml.hpp"
#include "core/yaml_writer.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

/// Parsing makes a value every few bytes.
constexpr std::size_t kParsedBytesPerStep = 4;

/// Adds about the bytes that `data` takes when written with indentation.
void measure(Machine& machine, const Value& data, std::size_t depth, std::size_t& bytes) {
  machine.spend(1 + (data.as_string().size() / kBytesPerStep));
  bytes += data.as_string().size() + (2 * depth);
  check_text_size(bytes);
  for (const Value& key : data.keys()) measure(machine, key, 0, bytes);
  for (const Value& child : data.children()) measure(machine, child, depth + 1, bytes);
}

Value defined_data(Machine& machine, const Value& input) {
  if (input.is_undefined()) raise("the value is undefined");
  return as_data(machine, input);
}

/// Lays out JSON as Python does. The core's writer spells the scalars.
struct JsonLayout {
  /// A string, or a number of spaces. Without one, all is on one line.
  Value indent;
  bool sort_keys;
  bool spaces;
  Text text;

  void write(const Value& data, std::int64_t depth = 0) {
    std::vector<std::size_t> order(data.children().size());
    std::iota(order.begin(), order.end(), 0);
    if (data.is_map()) std::erase_if(order, [&](std::size_t i) { return data.values()[i].is_undefined(); });
    if (order.empty()) return text.append(to_json(data));
    if (data.is_map() && sort_keys) {
      std::ranges::sort(
          order, [&](std::size_t a, std::size_t b) { return compare(data.keys()[a], data.keys()[b]) < 0; });
    }
    text.append(data.is_map() ? "{" : "[");
    for (const std::size_t i : order) {
      if (i != order.front()) text.append(spaces && !is_given(indent) ? ", " : ",");
      break_line(depth + 1);
      if (data.is_map()) {
        const Value& key = data.keys()[i];
        text.append(to_json(key.is_string() ? key : Value(to_json(key))) + (spaces ? ": " : ":"));
      }
      write(data.children()[i], depth + 1);
    }
    break_line(depth);
    text.append(data.is_map() ? "}" : "]");
  }

  void break_line(std::int64_t depth) {
    if (!is_given(indent)) return;
    text.append("\n");
    if (indent.is_string()) return text.repeat(indent, depth);
    text.repeat(" ", depth * std::clamp<std::int64_t>(integer_argument(indent, "indent"), 0, kMaxTextBytes));
  }
};

Value to_json_filter(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [indent, sort_keys] = arguments.bind(0, "indent", "sort_keys");
  const Value data = defined_data(machine, input);
  if (!is_given(indent) && !truth(sort_keys)) return derive_text(data, to_json(data));
  JsonLayout layout{indent, truth(sort_keys), is_given(indent)};
  layout.write(data);
  return derive_text(Value::list({data, layout.text.finish()}), layout.text.string());
}

/// Jinja's own is sorted and ASCII, and escapes what HTML would read.
Value tojson(Machine& machine, const Value& input, const Arguments& arguments) {
  const Value data = defined_data(machine, input);
  JsonLayout layout{arguments.bind(0, "indent")[0], true, true};
  layout.write(data);
  const std::string_view json = layout.text.string();
  Text escaped;
  for (std::size_t at = 0, end = 0; at < json.size(); at = end) {
    end = skip_characters(json, at, 1);
    const std::string_view character = json.substr(at, end - at);
    if (is_ascii(json[at]) && character.find_first_of("<>&'") != 0) {
      escaped.append(character);
    } else if (const std::uint32_t code = decode_character(character); code < 0x10000) {
      escaped.append(fmt::format("\\u{:04x}", code));
    } else {
      escaped.append(fmt::format("\\u{:04x}\\u{:04x}", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF)));
    }
  }
  return derive_text(Value::list({data, layout.text.finish()}), escaped.string());
}

Value to_yaml_filter(Machine& machine, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  const Value data = defined_data(machine, input);
  const std::string document = to_yaml({&data, 1});
  return derive_text(data, std::string_view(document).substr(document.find('\n') + 1));
}

Result<Value> parse_one_yaml(std::string_view text) {
  auto documents = parse_yaml(text, "");
  if (!documents) {
    Error error = documents.error();
    // The one message that quotes the text.
    if (error.message.starts_with("duplicate key")) error.message = "duplicate key";
    return fail(std::move(error));
  }
  if (documents->size() > 1) return fail_at((*documents)[1].place.where, "a second document");
  return documents->empty() ? Value(nullptr) : documents->front().value;
}

template <Result<Value> (*Parse)(std::string_view)>
Value parsed(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [fallback] = arguments.bind(0, "default");
  if (!input.is_string()) return fall_back(input, fallback, "a string");
  machine.spend(input.as_string().size() / kParsedBytesPerStep);
  const Result<Value> data = Parse(input.as_string());
  if (data) {
    check_list_size(data->children().size());
    return data->with_origin(source_of(input));
  }
  if (!fallback.is_undefined()) return fallback;
  blame(input, "line {} of the text: {}", data.error().where.line, data.error().message);
}

Value b64encode(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  const Value string = to_text(input);
  check_text_size(string.as_string().size() / 3 * 4);
  return derive_text(string, base64_encode(string.as_string()));
}

Value b64decode(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  const auto bytes = base64_decode(to_text(input).as_string());
  if (!bytes) blame(input, "{}", bytes.error().message);
  return derive_text(input, *bytes);
}

Value hash(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  static const std::map<std::string_view, const EVP_MD*> kAlgorithms = {
      {"md5", EVP_md5()}, {"sha1", EVP_sha1()}, {"sha256", EVP_sha256()}, {"sha512", EVP_sha512()}};
  const auto [name] = arguments.bind(0, "algorithm");
  const auto algorithm = kAlgorithms.find(name.is_undefined() ? "sha1" : name.as_string());
  if (algorithm == kAlgorithms.end()) raise("the algorithm must be 'md5', 'sha1', 'sha256' or 'sha512'");
  const Value string = to_text(input);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  if (EVP_Digest(string.as_string().data(), string.as_string().size(), digest.data(), &size,
                 algorithm->second, nullptr) != 1) {
    raise("OpenSSL doesn't offer this algorithm here");
  }
  return derive_text(string, fmt::format("{:02x}", fmt::join(std::span(digest).first(size), "")));
}

constexpr std::array kFilters = {
    Filter{"b64decode", b64decode},
    Filter{"b64encode", b64encode},
    Filter{"from_json", parsed<parse_json>},
    Filter{"from_yaml", parsed<parse_one_yaml>},
    Filter{"hash", hash},
    Filter{"to_json", to_json_filter},
    Filter{"to_yaml", to_yaml_filter},
    Filter{"tojson", tojson},
};

}  // namespace

std::span<const Filter> data_filters() { return kFilters; }

Value as_data(Machine& machine, const Value& value) {
  Value data = freeze(value);
  std::size_t bytes = 0;
  measure(machine, data, 0, bytes);
  return data;
}

}  // namespace tactile::jinja
