#include "core/yaml.hpp"

#include "core/json.hpp"
#include "fuzz.hpp"

using namespace tactile;

void fuzz(std::string_view input) {
  const auto documents = parse_yaml(input, "input");
  const auto placed = parse_yaml(input, "input", /*with_places=*/true);
  require(documents.has_value() == placed.has_value(), "places change no verdict");
  if (!documents) return require(documents.error().where.file == "input", "an error names its place");

  for (const auto& [document, twin] : std::views::zip(*documents, *placed)) {
    const std::string json = to_json(document.value);
    require(json == to_json(twin.value), "places change no value");
    const auto again = parse_json(json);
    require(again || again.error().message.contains("deep"), "what is written as JSON can be read");
  }
}
