#include "core/yaml_writer.hpp"

#include <algorithm>
#include <cctype>

#include "core/json.hpp"
#include "core/yaml_scalar.hpp"

namespace tactile {
namespace {

/// JSON is YAML too, so it serves for all that can't go without quotes.
std::string scalar(const Value& value) {
  const std::string_view text = value.as_string();
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '/' || c == '-';
  };
  const bool plain = !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
                     std::ranges::all_of(text, is_plain) &&
                     resolve_plain_scalar(text).value_or(Value()) == value;
  return plain ? std::string(text) : to_json(value);
}

bool has_lines(const Value& value) {
  return std::ranges::any_of(value.children(), [](const Value& child) { return !child.is_undefined(); });
}

/// The first line's indentation has been written.
void write(std::string& text, const Value& value, const std::string& indent) {
  if (!has_lines(value)) {
    text += scalar(value) + '\n';
    return;
  }
  bool first = true;
  for (std::size_t i = 0; i < value.children().size(); ++i) {
    const Value& child = value.children()[i];
    if (child.is_undefined()) continue;
    if (!std::exchange(first, false)) text += indent;
    if (value.is_list()) {
      text += "- ";
    } else {
      text += scalar(value.keys()[i]) + (has_lines(child) ? ":\n  " + indent : ": ");
    }
    write(text, child, indent + "  ");
  }
}

}  // namespace

std::string to_yaml(std::span<const Value> documents) {
  std::string text;
  for (const Value& document : documents) {
    text += "---\n";
    write(text, document, "");
  }
  return text;
}

}  // namespace tactile
