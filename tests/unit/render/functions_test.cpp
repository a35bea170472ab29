#include <gmock/gmock.h>

#include "core/disk.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/syntax/vocabulary.hpp"
#include "render/filters.hpp"

namespace tactile::render {
namespace {

TEST(Functions, AreAllInTheReference) {
  const std::string page = read_file("docs/functions.md").value();
  const auto expect_listed = [&](const std::string& heading, std::string_view name) {
    const std::size_t begin = page.find("\n## " + heading + "\n");
    ASSERT_NE(begin, std::string::npos) << heading;
    const std::string section = page.substr(begin, page.find("\n## ", begin + 1) - begin);
    EXPECT_TRUE(section.find(fmt::format("`{}`", name)) != std::string::npos ||
                section.find(fmt::format("`{}(", name)) != std::string::npos)
        << name << " is missing under " << heading;
  };
  const jinja::Vocabulary vocabulary(extra_filters());
  for (const auto& [name, filter] : vocabulary.filters()) expect_listed("Filters", name);
  for (const auto& [name, test] : vocabulary.tests()) expect_listed("Tests", name);
  for (const auto& function : jinja::functions()) expect_listed("Functions", function.name);
  for (const auto methods : {jinja::string_methods(), jinja::list_methods(), jinja::map_methods()}) {
    for (const jinja::Filter& method : methods) expect_listed("Methods", method.name);
  }
}

}  // namespace
}  // namespace tactile::render
