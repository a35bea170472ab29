#include "validation/text_assertions.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "core/json.hpp"
#include "core/spelling.hpp"
#include "core/yaml_writer.hpp"
#include "haproxy/layout.hpp"
#include "haproxy/text.hpp"
#include "offline/text_diff.hpp"

namespace tactile::validation {
namespace {

using config::Assertion;
using config::Target;
using Lines = std::vector<std::string_view>;

constexpr std::size_t kMostLinesShown = 12;
constexpr std::size_t kLongestLineShown = 240;

struct Content {
  std::string text;
  /// Of a status or an applied object, whose text is YAML.
  Value value;
  bool secret = false;
};

std::string as_text(const Value& value) {
  if (value.is_string()) return std::string(value.as_string());
  const std::string text = to_yaml(std::vector{value});
  return text.starts_with("---\n") ? text.substr(4) : text;
}

template <typename Map>
Result<const typename Map::mapped_type*> look_up(const Map& map, const std::string& name) {
  if (const auto found = map.find(name); found != map.end()) return &found->second;
  return fail("there is no {}{}", name, did_you_mean(name, names_in(map)));
}

Result<Content> read(const Target& target, const Outcome& outcome) {
  if (target.kind == Target::Kind::file) {
    if (const auto file = look_up(outcome.files->files(), target.name); !file) return fail(file.error());
    return Content{outcome.files->text(target.name)};
  }
  if (target.kind == Target::Kind::applied) {
    const auto object = look_up(outcome.applied, target.name);
    if (!object) return fail(object.error());
    return Content{as_text(**object), **object, (**object)["kind"] == "Secret"};
  }
  const auto effects = look_up(outcome.watched, target.name);
  if (!effects) return fail(effects.error());
  if (target.kind == Target::Kind::status) {
    const Value& status = (*effects)->status;
    if (status.is_undefined()) return fail("no template gives {} a status", target.name);
    return Content{as_text(status), status};
  }
  Content warnings;
  for (const std::string& warning : (*effects)->warnings) warnings.text += warning + "\n";
  return warnings;
}

Lines bare_lines(std::string_view text) {
  Lines lines = offline::lines_of(text);
  for (std::string_view& line : lines) line = line.substr(0, line.find('\n'));
  return lines;
}

std::string excerpt(const Lines& lines, const std::set<std::size_t>& chosen) {
  std::string text;
  std::size_t shown = 0;
  for (const std::size_t index : chosen) {
    if (index >= lines.size()) break;
    if (++shown > kMostLinesShown)
      return fmt::format("{}       … and {} more\n", text, chosen.size() - shown + 1);
    text += fmt::format("{:6} | {}{}\n", index + 1, lines[index].substr(0, kLongestLineShown),
                        lines[index].size() > kLongestLineShown ? "…" : "");
  }
  return text;
}

/// The line of each match.
std::vector<std::size_t> find_matches(const std::string& text, const RE2& pattern) {
  std::vector<std::size_t> lines;
  re2::StringPiece match;
  std::size_t line = 0;
  for (std::size_t at = 0, counted = 0;
       at <= text.size() && pattern.Match(text, at, text.size(), RE2::UNANCHORED, &match, 1);) {
    const std::size_t start = match.data() - text.data();
    line += std::ranges::count(std::string_view(text).substr(counted, start - counted), '\n');
    lines.push_back(line);
    counted = start;
    at = start + std::max<std::size_t>(match.size(), 1);
  }
  return lines;
}

/// All the lines of a short text, else those that share the most words with the pattern.
std::set<std::size_t> nearest_lines(const Lines& lines, std::string pattern) {
  RE2::GlobalReplace(&pattern, R"(\\[[:alpha:]]|\W)", " ");
  std::map<std::size_t, std::set<std::size_t>, std::greater<>> by_score;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::size_t score = 0;
    for (const std::string_view word : haproxy::split(pattern, " ")) {
      if (lines.size() > kMostLinesShown && haproxy::contains(lines[i], word)) score += word.size();
    }
    by_score[score].insert(i);
  }
  return by_score.empty() ? std::set<std::size_t>() : by_score.begin()->second;
}

/// As it was written, without the flag that makes `^` and `$` match at each line.
std::string written_pattern(const Assertion& assertion) {
  return assertion.pattern->pattern().substr(std::string_view("(?m)").size());
}

Result<> check_equal(const Assertion& assertion, const Content& content) {
  if (assertion.expected == (content.value.is_undefined() ? Value(content.text) : content.value)) return {};
  if (!content.value.is_undefined()) {
    return fail(Error{
        assertion.target.written + " differs",
        {},
        fmt::format("expected: {}\nfound:    {}", to_json(assertion.expected), to_json(content.value))});
  }
  const Lines wanted = bare_lines(assertion.expected.as_string());
  const Lines found = bare_lines(content.text);
  const std::size_t line = std::ranges::mismatch(wanted, found).in1 - wanted.begin();
  if (wanted == found) return fail("{} differs in its final line break", assertion.target.written);
  const auto side = [&](const Lines& lines) {
    return line < lines.size() ? excerpt(lines, {line, line + 1, line + 2}) : "       (the end)\n";
  };
  return fail(Error{fmt::format("{} differs at line {}", assertion.target.written, line + 1),
                    {},
                    fmt::format("expected:\n{}found:\n{}", side(wanted), side(found))});
}

Result<> check_matches(const Assertion& assertion, const Content& content) {
  const std::vector<std::size_t> matches = find_matches(content.text, *assertion.pattern);
  const bool at_least_one = assertion.type == Assertion::Type::contains;
  const std::size_t count = assertion.expected.as_int();
  if (at_least_one ? !matches.empty() : matches.size() == count) return {};
  const Lines lines = bare_lines(content.text);
  const std::string pattern = written_pattern(assertion);
  std::string detail = excerpt(lines, {matches.begin(), matches.end()});
  if (matches.empty())
    detail = lines.empty() ? "it is empty"
                           : "the nearest lines:\n" + excerpt(lines, nearest_lines(lines, pattern));
  return fail(
      Error{fmt::format("expected {} of /{}/ in {}, found {}",
                        at_least_one ? "a match" : fmt::format("{} match{}", count, count == 1 ? "" : "es"),
                        pattern, assertion.target.written, matches.size()),
            {},
            detail});
}

}  // namespace

Result<> check_text(const Assertion& assertion, const Outcome& outcome) {
  const auto content = read(assertion.target, outcome);
  if (!content) return fail(content.error());
  Result<> result = assertion.type == Assertion::Type::equals ? check_equal(assertion, *content)
                                                              : check_matches(assertion, *content);
  if (!result && (content->secret || haproxy::is_secret(assertion.target.name, content->text) ||
                  haproxy::is_secret("", as_text(assertion.expected)))) {
    result.error().detail = "(secret, not shown)";
  }
  return result;
}

std::string describe_failure(const std::string& subject, bool happened) {
  if (subject == Outcome::kRender) return happened ? "the render fails" : "the render doesn't fail";
  return subject + (happened ? " is set aside" : " isn't set aside");
}

Result<> check_failure(const Assertion& assertion, const Outcome& outcome) {
  const auto found = outcome.failures.find(assertion.subject);
  if (found == outcome.failures.end()) {
    return fail("{}{}", describe_failure(assertion.subject, false),
                did_you_mean(assertion.subject, names_in(outcome.failures)));
  }
  if (RE2::PartialMatch(found->second.message, *assertion.pattern)) return {};
  return fail("{}, but with no match of /{}/: {}", describe_failure(assertion.subject),
              written_pattern(assertion), found->second.to_string());
}

}  // namespace tactile::validation
