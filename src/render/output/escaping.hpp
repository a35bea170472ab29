#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/value.hpp"
#include "jinja/text.hpp"

namespace tactile::render {

/// Set in the origin of outside text that `quote` or `logformat` has encoded.
using jinja::kQuoted;

/// How HAProxy reads a file, and so what outside text may not do in it.
enum class Syntax : std::uint8_t { config, map, none };

struct Violation {
  std::size_t offset;
  Origin origin;
  /// Never holds the text itself, which may be secret.
  std::string message;
};

/// The first outside text within [begin, end) that HAProxy would read as syntax. The bounds count as
/// ends of lines, which errs on the strict side.
std::optional<Violation> check_escaping(Syntax syntax, std::string_view text,
                                        std::span<const OutsideSpan> spans, std::size_t begin,
                                        std::size_t end);

/// The text as one argument of haproxy.cfg. With `log_format`, one that a log format reads literally.
/// Throws jinja::Failure for outside text that quotes can't disarm.
Value quote(const Value& string, bool log_format);

/// Whether the text that follows `before` has other rules than it would at the start of a line.
bool changes_rules(Syntax syntax, std::string_view before);

}  // namespace tactile::render
