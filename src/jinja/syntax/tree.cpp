#include "jinja/syntax/tree.hpp"

#include <algorithm>

namespace tactile::jinja {

Position Place::position() const {
  if (in == nullptr) return {};
  const std::string_view before = std::string_view(in->source).substr(0, begin);
  const std::size_t line_start = before.rfind('\n') + 1;  // No newline gives 0.
  return {in->where.file, std::max(in->where.line, 1) + static_cast<int>(std::ranges::count(before, '\n')),
          std::max(in->where.column, 1) + static_cast<int>(begin - line_start)};
}

Error Place::error(std::string message) const {
  static constexpr std::size_t kMostBefore = 80;
  static constexpr std::size_t kMostAfter = 60;
  if (in == nullptr) return {std::move(message)};
  const std::string_view source = in->source;
  const auto continues = [](char byte) { return (byte & 0xC0) == 0x80; };
  const auto width = [&](std::size_t from, std::size_t to) {
    return to - from - std::ranges::count_if(source.substr(from, to - from), continues);
  };
  std::size_t first =
      std::max(source.substr(0, begin).rfind('\n') + 1, begin - std::min<std::size_t>(begin, kMostBefore));
  std::size_t last = std::min({source.find('\n', begin), source.size(), begin + kMostAfter});
  while (first < begin && continues(source[first])) ++first;
  while (last < source.size() && continues(source[last])) ++last;

  std::string line(source.substr(first, last - first));
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  const Position where = position();
  const std::string number = std::to_string(where.line);
  const std::size_t carets =
      std::max<std::size_t>(1, width(begin, std::clamp<std::size_t>(end, begin, last)));
  return {std::move(message), where,
          fmt::format("  {} | {}\n  {} | {}{}\n", number, line, std::string(number.size(), ' '),
                      std::string(width(first, begin), ' '), std::string(carets, '^'))};
}

}  // namespace tactile::jinja
