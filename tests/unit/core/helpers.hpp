#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "core/disk.hpp"
#include "core/json.hpp"
#include "core/yaml.hpp"

namespace tactile {

inline void PrintTo(const Value& value, std::ostream* out) { *out << to_json(value); }

/// The value of a result that must be one.
template <typename T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().to_string());
  return std::move(*result);
}

inline Value yaml(std::string_view text) { return must(parse_yaml(text, "test.yaml")).at(0).value; }

/// The errors as a user sees them, or "no error".
template <typename T>
std::string error_of(const Result<T>& result) {
  return result ? "no error" : result.error().to_string();
}
template <typename T>
std::string error_of(const Result<T, Errors>& result) {
  if (result) return "no error";
  std::string text;
  for (const Error& error : result.error()) text += (text.empty() ? "" : "\n") + error.to_string();
  return text;
}

/// A new folder that goes with this object.
class ScratchFolder {
 public:
  ScratchFolder() { EXPECT_NE(mkdtemp(path_.data()), nullptr); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return fmt::format("{}/{}", path_, name); }
  /// Returns the file's path.
  std::string write(std::string_view name, std::string_view content) const {
    EXPECT_EQ(error_of(write_file(*this / name, content)), "no error");
    return *this / name;
  }

 private:
  std::string path_ = testing::TempDir() + "tactile-XXXXXX";
};

}  // namespace tactile
