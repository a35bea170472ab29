#include "core/result.hpp"

namespace tactile {

std::string Position::to_string() const {
  std::string text = file;
  if (line > 0) text += fmt::format("{}{}", file.empty() ? "line " : ":", line);
  if (line > 0 && column > 0) text += fmt::format(":{}", column);
  return text;
}

std::string Error::to_string() const {
  const std::string place = where.to_string();
  return place.empty() ? message : place + ": " + message;
}

std::string Error::describe() const {
  return detail.empty() ? to_string() : to_string() + "\n" + detail.substr(0, detail.size() - 1);
}

}  // namespace tactile
