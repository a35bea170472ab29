#include <cmath>

#include "jinja/builtins/formatting.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

bool is_one_of(char c, std::string_view options) { return options.find(c) != std::string_view::npos; }

Value literal_text(const Value& value) {
  Text text;
  text.print_literal(value);
  return text.finish();
}

/// Reads a format string from left to right.
class Reader {
 public:
  explicit Reader(const Value& pattern) : pattern_(pattern), text_(pattern.as_string()) {}

  [[nodiscard]] bool done() const { return at_ == text_.size(); }
  [[nodiscard]] char peek(std::size_t characters = 0) const {
    const std::size_t at = skip_characters(text_, at_, characters);
    return at < text_.size() ? text_[at] : '\0';
  }
  /// The next character if it is among `options`, else 0.
  char accept(std::string_view options) { return is_one_of(peek(), options) ? text_[at_++] : '\0'; }
  Value character() { return up_to(skip_characters(text_, at_, 1)); }
  Value until(std::string_view stops) {
    return up_to(std::min(text_.find_first_of(stops, at_), text_.size()));
  }
  /// Copies the text before the next of `stops`.
  void copy_until(std::string_view stops, Text& output) {
    if (!is_one_of(peek(), stops)) output.print(until(stops));
  }
  /// A number that is too large for any text stays too large.
  std::optional<std::int64_t> number() {
    if (!is_digit(peek())) return std::nullopt;
    std::int64_t value = 0;
    while (is_digit(peek()))
      value = std::min<std::int64_t>((value * 10) + (text_[at_++] - '0'), 4 * kMaxTextBytes);
    return value;
  }
  [[noreturn]] void refuse(std::string_view problem) const { blame(pattern_, "the format {}", problem); }

 private:
  Value up_to(std::size_t end) { return slice_text(pattern_, std::exchange(at_, end), end); }

  const Value& pattern_;
  std::string_view text_;
  std::size_t at_ = 0;
};

Value percent_field(const Reader& reader, const Value& value, FieldFormat format, bool zeros) {
  if (format.type == 's' || format.type == 'r') {
    return format_string(format.type == 's' ? to_text(value) : literal_text(value), format);
  }
  if (format.type == 'c') {
    format.precision.reset();
    return value.is_string() && length(value) == 1 ? format_string(value, format)
                                                   : format_character(value, format);
  }
  if (format.type == 0) reader.refuse("has a '%' without a known type");
  if (zeros && format.align != '<') {
    format.fill = "0";
    format.align = '=';
  }
  Value number = to_number(value);
  if (is_one_of(format.type, "eEfFgG")) return format_real(number, format);
  if (is_one_of(format.type, "diu")) format.type = 'd';
  if (number.is_real()) {
    if (format.type != 'd' || !(std::abs(number.as_real()) < 0x1p63))
      blame(value, "'%{}' needs an integer", format.type);
    number = Value(static_cast<std::int64_t>(number.as_real())).with_origin(number.origin());
  }
  return format_integer(number, format);
}

/// Reads what follows a `%` and its key. `next` gives the values that a `*` stands for.
template <typename Next>
FieldFormat read_percent_format(Reader& reader, bool& zeros, const Next& next) {
  constexpr std::int64_t kWidest = 4 * kMaxTextBytes;
  const auto starred = [&] { return std::clamp(integer_argument(next(), "*"), -kWidest, kWidest); };
  FieldFormat format{.align = '>'};
  while (const char flag = reader.accept("-+ #0")) {
    if (flag == '-') format.align = '<';
    if (flag == '+' || (flag == ' ' && format.sign == 0)) format.sign = flag;
    format.alternate = format.alternate || flag == '#';
    zeros = zeros || flag == '0';
  }
  const std::int64_t width = reader.accept("*") != 0 ? starred() : reader.number().value_or(0);
  if (width < 0) format.align = '<';
  format.width = std::abs(width);
  if (reader.accept(".") != 0) {
    format.precision =
        reader.accept("*") != 0 ? std::max<std::int64_t>(starred(), 0) : reader.number().value_or(0);
  }
  format.type = reader.accept("srcdiuoxXeEfFgG");
  return format;
}

FieldFormat read_brace_format(const Value& specification, bool is_number) {
  Reader reader(specification);
  FieldFormat format;
  const bool has_fill = is_one_of(reader.peek(1), "<>^=");
  if (has_fill) format.fill = reader.character();
  format.align = reader.accept("<>^=");
  format.sign = reader.accept("+- ");
  format.alternate = reader.accept("#") != 0;
  if (!has_fill && reader.accept("0") != 0) {
    format.fill = "0";
    if (format.align == 0 && is_number) format.align = '=';
  }
  format.width = reader.number().value_or(0);
  format.grouping = reader.accept(",_");
  if (reader.accept(".") != 0) {
    format.precision = reader.number();
    if (!format.precision) reader.refuse("has a '.' without a precision");
  }
  format.type = reader.accept("sbcdoxXeEfFgG%");
  if (!reader.done()) reader.refuse("has a field with an unknown option or type");
  return format;
}

Value brace_field(const Value& value, const Value& specification) {
  if (specification.as_string().empty()) return to_text(value);
  FieldFormat format = read_brace_format(specification, !value.is_string());
  const bool is_integer = value.is_int() || value.is_bool();
  if (format.type == 0 && !value.is_real()) format.type = is_integer ? 'd' : 's';
  const bool for_numbers = format.sign != 0 || format.alternate || format.grouping != 0;
  if (format.type == 's') {
    if (value.is_string() && !for_numbers && format.align != '=') return format_string(value, format);
  } else if (format.type == 'c') {
    if (is_integer && !for_numbers && !format.precision) return format_character(value, format);
  } else if (is_one_of(format.type, "bdoxX")) {
    if (is_integer && !format.precision && (format.grouping != ',' || format.type == 'd')) {
      return format_integer(to_number(value), format);
    }
  } else if (is_integer || value.is_real()) {
    return format_real(to_number(value), format);
  }
  blame(value, "the format doesn't suit a value of type {}", type_name(value));
}

class BraceFormatter {
 public:
  BraceFormatter(Machine& machine, const Value& pattern, const Arguments& arguments)
      : machine_(machine), reader_(pattern), arguments_(arguments) {}

  Text run() {
    Text output;
    for (reader_.copy_until("{}", output); !reader_.done(); reader_.copy_until("{}", output)) {
      const char brace = reader_.character().as_string()[0];
      if (reader_.peek() == brace) {
        output.print(reader_.character());
      } else if (brace == '{') {
        output.print(field(false));
      } else {
        reader_.refuse("has a single '}'");
      }
    }
    return output;
  }

 private:
  Value field(bool is_nested) {
    machine_.spend(1);
    Value value = argument();
    while (const char step = reader_.accept(".[")) {
      const auto index = step == '[' ? reader_.number() : std::nullopt;
      value = member(machine_, value, index ? Value(*index) : reader_.until(step == '[' ? "]" : ".[!:}"));
      if (step == '[' && reader_.accept("]") == 0) reader_.refuse("has a '[' without a ']'");
    }
    if (reader_.accept("!") != 0) {
      const char conversion = reader_.accept("rs");
      if (conversion == 0) reader_.refuse("has a conversion other than '!r' and '!s'");
      value = conversion == 'r' ? literal_text(value) : to_text(value);
    }
    Text specification;
    if (reader_.accept(":") != 0) {
      reader_.copy_until("{}", specification);
      for (; !is_nested && reader_.accept("{") != 0; reader_.copy_until("{}", specification)) {
        specification.print(field(true));
      }
    }
    if (reader_.accept("}") == 0) reader_.refuse("has a '{' without a '}'");
    return brace_field(value, specification.finish());
  }

  Value argument() {
    std::optional<std::int64_t> index = reader_.number();
    numbered_ = numbered_ || index;
    if (!index) {
      const Value name = reader_.until(".[!:{}");
      for (const auto& [keyword, value] : arguments_.named) {
        if (keyword == name.as_string()) return value;
      }
      if (!name.as_string().empty()) reader_.refuse("names an argument that is not given");
      index = next_++;
    }
    if (numbered_ && next_ > 0) reader_.refuse("numbers some fields but not all");
    if (*index >= std::ssize(arguments_.positional)) reader_.refuse("needs more values");
    return arguments_.positional[*index];
  }

  Machine& machine_;
  Reader reader_;
  const Arguments& arguments_;
  std::int64_t next_ = 0;
  bool numbered_ = false;
};

/// An outside format chooses signs, padding and types, so all that it gives is outside text.
Value finish(const Text& output, const Value& pattern) {
  return pattern.origin() == kAuthor ? output.finish_edit_of(pattern) : derive_text(pattern, output.string());
}

}  // namespace

Value format_with_percent(const Value& pattern, const Value& values) {
  Reader reader(pattern);
  const std::span<const Value> all = values.is_list() ? values.items() : std::span(&values, 1);
  std::size_t used = 0;
  const auto next = [&] {
    if (used >= all.size()) reader.refuse("needs more values");
    return values.inherit(all[used++]);
  };
  Text output;
  for (reader.copy_until("%", output); reader.accept("%") != 0; reader.copy_until("%", output)) {
    if (reader.peek() == '%') {
      output.print(reader.character());
      continue;
    }
    const Value* named = nullptr;
    if (reader.accept("(") != 0) {
      named = values.find(reader.until(")"));
      if (named == nullptr || reader.accept(")") == 0) reader.refuse("names a key that is not given");
      used = all.size();
    }
    bool zeros = false;
    const FieldFormat format = read_percent_format(reader, zeros, next);
    output.print(percent_field(reader, named == nullptr ? next() : values.inherit(*named), format, zeros));
  }
  if (used < all.size() && !values.is_map()) reader.refuse("has fewer fields than there are values");
  return finish(output, pattern);
}

Value format_with_braces(Machine& machine, const Value& pattern, const Arguments& arguments) {
  return finish(BraceFormatter(machine, pattern, arguments).run(), pattern);
}

}  // namespace tactile::jinja
