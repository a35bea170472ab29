#include "jinja/builtins/builtins.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/text.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

template <bool Upper>
Value with_case(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return change_case(to_text(input), Upper);
}

Value trim(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  return strip(to_text(input), arguments.bind(0, "chars")[0], true, true);
}

Value replace_filter(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  return replace(to_text(input), arguments);
}

Value indent(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [width, first, blank] = arguments.bind(0, "width", "first", "blank");
  const auto spaces =
      static_cast<std::size_t>(std::clamp<std::int64_t>(width.is_int() ? width.as_int() : 4, 0, 4096));
  const Value padding = width.is_string() ? width : Value(std::string(spaces, ' '));
  const Value string = to_text(input);
  const std::string_view text = string.as_string();
  Text result;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find('\n', begin), text.size());
    if (begin == 0 ? truth(first) : end > begin || truth(blank)) result.print(padding);
    result.append_slice(string, begin, std::min(end + 1, text.size()));
    begin = end + 1;
  }
  return result.finish();
}

Value safe(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return to_text(input).as_string();
}

/// The result means the same in a map file and in haproxy.cfg, whose parser leaves these escapes alone.
Value regex_escape(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  Value string = to_text(input);
  const std::string_view text = string.as_string();
  if (text.empty()) return string;
  Text result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (std::isalnum(c) != 0 || c == '/' || c == '_' || (c == '-' && i > 0) || c >= 0x80) {
      result.append_slice(string, i, i + 1);
    } else if (std::string_view(".*+?|[]^").find(text[i]) != std::string_view::npos) {
      result.append(std::string{'\\', text[i]});
    } else {
      result.append(fmt::format("\\{:03o}", c));
    }
  }
  return result.finish();
}

constexpr std::array kFilters = {
    Filter{"indent", indent},
    Filter{"lower", with_case<false>},
    Filter{"regex_escape", regex_escape},
    Filter{"replace", replace_filter},
    Filter{"safe", safe},
    Filter{"trim", trim},
    Filter{"upper", with_case<true>},
};

}  // namespace

std::span<const Filter> text_filters() { return kFilters; }

}  // namespace tactile::jinja
