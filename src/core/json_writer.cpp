#include <algorithm>
#include <cmath>
#include <vector>

#include "core/json.hpp"

namespace tactile {
namespace {

/// The length of the well-formed multi-byte character that `text` starts with, or 0 (RFC 3629).
std::size_t utf8_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0; };
  const int lead = byte(0);
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const int lowest = lead == 0xE0 ? 0xA0 : (lead == 0xF0 ? 0x90 : 0x80);
  const int highest = lead == 0xED ? 0x9F : (lead == 0xF4 ? 0x8F : 0xBF);
  if (byte(1) < lowest || byte(1) > highest) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
  for (std::size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
  }
  return length;
}

class Writer {
 public:
  std::string out;

  void write(const Value& value) {
    if (value.is_string()) return string(value.as_string());
    if (value.is_list() || value.is_map()) return container(value);
    if (value.is_bool()) {
      out += value.as_bool() ? "true" : "false";
    } else if (value.is_int()) {
      out += std::to_string(value.as_int());
    } else if (value.is_real() && std::isfinite(value.as_real())) {
      const std::string digits = fmt::format("{}", value.as_real());
      out += digits;
      if (digits.find_first_of(".e") == std::string::npos) out += ".0";
    } else {
      out += "null";
    }
  }

 private:
  static constexpr std::size_t kDepthLimit = 1024;

  void string(std::string_view text) {
    out += '"';
    while (true) {
      const auto* special = std::ranges::find_if(
          text, [](unsigned char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; });
      out.append(text.begin(), special);
      text = {special, text.end()};
      if (text.empty()) break;
      text.remove_prefix(escape(text));
    }
    out += '"';
  }

  /// Writes the first character of `text`, and returns its length.
  std::size_t escape(std::string_view text) {
    static constexpr std::string_view kNamed = "\"\\\n\r\t";
    const auto first = static_cast<unsigned char>(text[0]);
    if (const std::size_t length = utf8_length(text); length > 0) {
      // Server-side apply reads its body as YAML, which refuses these.
      const std::string_view character = text.substr(0, length);
      if (character < "\u00a0") {
        out += fmt::format("\\u{:04x}", static_cast<unsigned char>(character[1]));
      } else if (character == "\xef\xbf\xbe" || character == "\xef\xbf\xbf") {
        out += character[2] == '\xbe' ? "\\ufffe" : "\\uffff";
      } else {
        out += character;
      }
      return length;
    }
    if (const std::size_t named = kNamed.find(text[0]); named != std::string_view::npos) {
      out += {'\\', "\"\\nrt"[named]};
    } else {
      out += fmt::format("\\u{:04x}", first < 0x80 ? first : 0xFFFD);
    }
    return 1;
  }

  void container(const Value& value) {
    // Only what a template edits in place can come to hold itself.
    const Value* identity = value.children().data();
    if (open_.size() == kDepthLimit || (value.edit_mark() != 0 && std::ranges::count(open_, identity) > 0)) {
      out += "null";
      return;
    }
    open_.push_back(identity);
    out += value.is_map() ? '{' : '[';
    const std::size_t start = out.size();
    for (std::size_t i = 0; i < value.children().size(); ++i) {
      const Value& child = value.children()[i];
      if (value.is_map() && child.is_undefined()) continue;
      if (out.size() > start) out += ',';
      if (value.is_map()) key(value.keys()[i]);
      write(child);
    }
    out += value.is_map() ? '}' : ']';
    open_.pop_back();
  }

  void key(const Value& key) {
    if (key.is_string()) {
      string(key.as_string());
    } else {
      const std::size_t start = out.size();
      write(key);
      const std::string text = out.substr(start);
      out.resize(start);
      string(text);
    }
    out += ':';
  }

  std::vector<const Value*> open_;
};

}  // namespace

std::string to_json(const Value& value) {
  Writer writer;
  writer.write(value);
  return std::move(writer.out);
}

}  // namespace tactile
