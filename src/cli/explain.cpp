#include "cli/explain.hpp"

#include <algorithm>
#include <charconv>

#include "cli/console.hpp"
#include "cli/output.hpp"
#include "core/spelling.hpp"
#include "offline/text_diff.hpp"

namespace tactile::cli {
namespace {

std::string_view unindented(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

Result<std::set<int>> choose_lines(const std::string& path, const std::string& text,
                                   const std::string& which) {
  const auto lines = offline::lines_of(text);
  if (!which.empty() && which.find_first_not_of("0123456789") == std::string::npos) {
    int number = 0;
    std::from_chars(which.data(), which.data() + which.size(), number);
    if (number < 1 || std::cmp_greater(number, lines.size()))
      return fail("{} has lines 1 to {}", path, lines.size());
    return std::set{number};
  }
  if (is_secret(path, text)) return fail("{} is secret, so give a line by its number", path);
  std::set<int> numbers;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].find(which) != std::string_view::npos) numbers.insert(static_cast<int>(i) + 1);
  }
  if (numbers.empty()) return fail("no line of {} holds '{}'", path, which);
  return numbers;
}

}  // namespace

std::string output_line(const render::Provenance& line, bool secret) {
  return fmt::format("{}:{}: {}", line.path, line.number, secret ? "<secret>" : unindented(line.text));
}

std::string template_line(const render::Provenance& line, bool secret) {
  const std::string place = Position{line.template_line.file, line.template_line.line}.to_string();
  // A key may be written out in the template.
  return secret ? place : fmt::format("{}: {}", place, unindented(line.template_text));
}

Result<std::string> explain_lines(const Rendering& rendering, const std::string& path,
                                  const std::string& which) {
  const FileSet& files = rendering.files();
  if (!files.files().contains(path))
    return fail("the output has no file {}{}", path, did_you_mean(path, names_in(files.files())));
  const std::string content = files.text(path);
  const auto numbers = choose_lines(path, content, which);
  if (!numbers) return fail(numbers.error());
  const bool secret = is_secret(path, content);
  std::string text;
  for (const render::Provenance& line : rendering.pipeline->renderer().explain(path, *numbers)) {
    text += fmt::format("{}{}\n  template  {}\n", text.empty() ? "" : "\n", output_line(line, secret),
                        template_line(line, secret));
    for (const render::ObjectRef& object : line.objects)
      text += fmt::format("  object    {}\n", object.to_string());
  }
  return text;
}

int explain(const ExplainOptions& options) {
  const auto rendered = render_sides({options.inputs}, options.surroundings);
  if (!rendered) return report(rendered.error());
  const Rendering& rendering = rendered->front();
  const std::string& subject = options.subject;
  const std::size_t colon = subject.find(':');
  const std::string path = subject.substr(0, colon);
  // An object's name may hold a colon too.
  const bool is_file =
      path.find('/') == std::string::npos || rendering.files().files().contains(path) ||
      (colon != std::string::npos && (path.starts_with(kMapsFolder) || path.starts_with(kFilesFolder) ||
                                      path.starts_with(kCertificatesFolder)));
  if (is_file && colon == std::string::npos)
    return report({{fmt::format("expected FILE:LINE, FILE:TEXT, KIND/NAMESPACE/NAME or KIND/NAME, not '{}'",
                                subject)}});
  const auto text = is_file ? explain_lines(rendering, path, subject.substr(colon + 1))
                            : explain_objects(rendering, subject);
  if (!text) return report({text.error()});
  return finish(print(Mask(rendering.pipeline->renderer().secrets()).over(*text)));
}

}  // namespace tactile::cli
