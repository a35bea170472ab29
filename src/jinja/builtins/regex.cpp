#include "jinja/builtins/regex.hpp"

#include <map>

#include "jinja/arguments.hpp"
#include "jinja/text.hpp"

namespace tactile::jinja {

std::shared_ptr<const RE2> compile_regex(const Value& pattern, std::string_view flags) {
  constexpr std::size_t kCachedPatterns = 256;
  thread_local std::map<std::string, std::shared_ptr<const RE2>, std::less<>> cache;
  std::string_view source = string_argument(pattern, "pattern");
  const std::string flagged = flags.empty() ? "" : fmt::format("(?{}){}", flags, source);
  if (!flags.empty()) source = flagged;
  if (const auto known = cache.find(source); known != cache.end()) return known->second;
  auto compiled = std::make_shared<const RE2>(std::string(source), RE2::Quiet);
  if (!compiled->ok()) {
    // After a colon, RE2 quotes the pattern.
    const std::string& error = compiled->error();
    blame(pattern, "bad regular expression: {}",
          source_of(pattern) == kAuthor ? error : error.substr(0, error.find(':')));
  }
  if (cache.size() == kCachedPatterns) cache.clear();
  cache.emplace(source, compiled);
  return compiled;
}

Matches::Matches(const RE2& regex, const Value& string)
    : regex_(regex),
      string_(string),
      text_(string.as_string()),
      groups_(regex.NumberOfCapturingGroups() + 1) {}

bool Matches::next() {
  if (from_ > text_.size() ||
      !regex_.Match({text_.data(), text_.size()}, from_, text_.size(), RE2::UNANCHORED, groups_.data(),
                    static_cast<int>(groups_.size()))) {
    return false;
  }
  from_ = end() > begin() ? end() : std::max(skip_characters(text_, end(), 1), end() + 1);
  return true;
}

Value Matches::group(std::size_t group) const {
  return took_part(group) ? slice_text(string_, begin(group), end(group))
                          : slice_text(string_, begin(), begin());
}

}  // namespace tactile::jinja
