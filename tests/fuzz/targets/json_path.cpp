#include "core/json_path.hpp"

#include "core/json.hpp"
#include "fuzz.hpp"

using namespace tactile;

/// A path, and a JSON document to follow it in.
void fuzz(std::string_view input) {
  const auto parts = split_at_form_feeds(input, 2);
  const auto path = JsonPath::parse(parts[0]);
  const auto document = parse_json(parts[1]);
  if (!path) return require(!path.error().message.empty(), "an error has a cause");
  if (!document) return;

  const std::string before = to_json(*document);
  const std::vector<Value> found = path->select(*document);
  if (const Value* plain = path->follow_plain(*document))
    require(found.size() == 1 && found[0] == *plain, "both ways of following a path agree");
  const Value rest = path->erase(*document);
  require(!found.empty() || rest == *document, "erasing what isn't there changes nothing");
  require(to_json(*document) == before, "the document stays as it was");
}
