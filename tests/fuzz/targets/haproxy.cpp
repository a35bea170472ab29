#include "fuzz.hpp"
#include "haproxy/alerts.hpp"
#include "haproxy/inspection.hpp"
#include "haproxy/planner.hpp"
#include "haproxy/slice.hpp"

using namespace tactile;
using namespace tactile::haproxy;

namespace {

/// The first byte picks the file and one of a few chunks. The rest is that chunk's text; none removes it.
FileDelta edit_of(std::string_view part) {
  const unsigned char choice = part[0];
  const std::string path =
      choice % 4 < 2 ? std::string(kConfigPath) : (choice % 4 == 2 ? "maps/a" : "maps/b");
  FileDelta delta;
  auto& text = delta[path].chunks[std::to_string(choice / 4 % 8)];
  if (part.size() > 1) text = std::string(part.substr(1)) + '\n';
  return delta;
}

void exercise(const Model& model, std::string_view reply) {
  for (const Version version : {Version{3, 0}, Version{3, 4}}) plan(model, {}, version);
  slice_of_changes(model);
  const Running running = freshly_loaded(model);
  Inspection inspection;
  for (Batch questions; !(questions = inspection.next(model)).empty();)
    std::ignore = inspection.compare(model, running, std::vector(questions.size(), std::string(reply)));
}

}  // namespace

/// What HAProxy says, and then edits to its files.
void fuzz(std::string_view input) {
  const auto parts = split_at_form_feeds(input, 1);
  Model model(Model::KeyPairs::trust);
  for (const std::string& part : parts | std::views::drop(1) | std::views::take(16)) {
    if (part.empty()) continue;
    model.apply(edit_of(part));
    if (!model.faults().empty()) continue;
    exercise(model, parts[0]);
    model.commit();
  }
  locate(model.files(), alerts_in(parts[0]));

  Model cold(Model::KeyPairs::trust);
  cold.apply(model.files().snapshot());
  require(cold.faults() == model.faults(), "the faults follow from the text alone");
  model.revert();
}
