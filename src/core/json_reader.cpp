#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>
#include <charconv>
#include <limits>
#include <vector>

#include "core/json.hpp"
#include "core/sharing.hpp"

namespace tactile {
namespace {

constexpr std::size_t kDepthLimit = 256;

/// Receives Boost.JSON's events. The children of the open containers wait on two stacks.
class Builder {
 public:
  using Text = boost::json::string_view;
  using Code = boost::json::error_code;

  static constexpr std::size_t max_object_size = std::numeric_limits<std::int32_t>::max();
  static constexpr std::size_t max_array_size = max_object_size;
  static constexpr std::size_t max_key_size = max_object_size;
  static constexpr std::size_t max_string_size = max_object_size;

  bool repeated_a_key = false;

  /// The finished document. Also forgets an unfinished one.
  Value take() {
    Value root = values_.empty() ? Value() : std::move(values_.front());
    values_.clear();
    keys_.clear();
    parts_ = std::string();
    return root;
  }

  static bool on_document_begin(Code&) { return true; }
  static bool on_document_end(Code&) { return true; }
  static bool on_array_begin(Code&) { return true; }
  static bool on_object_begin(Code&) { return true; }
  static bool on_comment_part(Text, Code&) { return true; }
  static bool on_comment(Text, Code&) { return true; }
  bool on_number_part(Text part, Code&) { return keep(part); }
  bool on_key_part(Text part, std::size_t, Code&) { return keep(part); }
  bool on_string_part(Text part, std::size_t, Code&) { return keep(part); }

  bool on_array_end(std::size_t size, Code&) {
    return replace(size, sharing::list(std::span(values_).last(size)));
  }
  bool on_object_end(std::size_t size, Code&) {
    Value map = sharing::map(std::span(keys_).last(size), std::span(values_).last(size));
    keys_.resize(keys_.size() - size);
    repeated_a_key |= map.keys().size() != size;
    return replace(size, std::move(map));
  }
  bool on_key(Text last, std::size_t, Code&) {
    keys_.push_back(sharing::string(whole(last)));
    parts_.clear();
    return true;
  }
  bool on_string(Text last, std::size_t, Code&) { return push(sharing::string(whole(last))); }
  bool on_int64(std::int64_t number, Text, Code&) { return push(number); }
  bool on_uint64(std::uint64_t number, Text, Code&) { return push(static_cast<double>(number)); }
  bool on_double(double estimate, Text last, Code&) {
    // Boost's own conversion can be off in the last digit. It stands where this one is out of range.
    const std::string_view text = whole(last);
    std::from_chars(text.data(), text.data() + text.size(), estimate);
    return push(estimate);
  }
  bool on_bool(bool flag, Code&) { return push(flag); }
  bool on_null(Code&) { return push(nullptr); }

 private:
  bool keep(Text part) {
    parts_.append(part.data(), part.size());
    return true;
  }
  std::string_view whole(Text last) {
    if (parts_.empty()) return {last.data(), last.size()};
    keep(last);
    return parts_;
  }
  bool push(Value value) {
    values_.push_back(std::move(value));
    parts_.clear();
    return true;
  }
  bool replace(std::size_t children, Value container) {
    values_.resize(values_.size() - children);
    return push(std::move(container));
  }

  std::vector<Value> values_;
  std::vector<Value> keys_;
  std::string parts_;
};

boost::json::parse_options options() {
  boost::json::parse_options options;
  options.max_depth = kDepthLimit;
  return options;
}

Position position_after(std::string_view read) {
  return {.line = static_cast<int>(std::ranges::count(read, '\n')) + 1,
          .column = static_cast<int>(read.size() - read.rfind('\n'))};
}

}  // namespace

struct JsonReader::State {
  boost::json::basic_parser<Builder> parser{options()};
};

JsonReader::JsonReader() : state_(std::make_unique<State>()) {}
JsonReader::~JsonReader() = default;

Result<Value> JsonReader::parse(std::string_view text) {
  auto& parser = state_->parser;
  parser.reset();
  parser.handler().repeated_a_key = false;
  boost::json::error_code code;
  const std::size_t read = parser.write_some(false, text.data(), text.size(), code);
  Value root = parser.handler().take();
  if (!code && read == text.size()) return root;

  const Position where = position_after(text.substr(0, read));
  if (code == boost::json::error::too_deep) {
    return fail_at(where, "invalid JSON: nested deeper than {} levels", kDepthLimit);
  }
  return fail_at(where, "invalid JSON: {}", code ? code.message() : "text after the document");
}

bool JsonReader::repeated_a_key() const { return state_->parser.handler().repeated_a_key; }

Result<Value> parse_json(std::string_view text) { return JsonReader().parse(text); }

}  // namespace tactile
