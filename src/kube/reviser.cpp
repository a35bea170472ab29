#include "kube/reviser.hpp"

#include "core/json.hpp"

namespace tactile::kube {
namespace {

/// Bounds a fight with another writer.
const WritePace kPace{.interval = std::chrono::milliseconds(500)};

}  // namespace

Reviser::Reviser(Client& client, Resource resource, store::ObjectKey key, Revise revise,
                 Watcher::OnError on_error)
    : resource_(std::move(resource)),
      key_(std::move(key)),
      revise_(std::move(revise)),
      on_error_(std::move(on_error)),
      writes_(client, kPace),
      watcher_(
          client, {.resource = resource_, .field_selector = "metadata.name=" + key_.name, .ns = key_.ns},
          [this](const store::ChangeSet& changes) {
            if (changes.objects.empty() && !changes.complete) return;
            stored_ = changes.objects.empty() ? Value() : changes.objects.begin()->second;
            review();
          },
          on_error_) {}

void Reviser::review() {
  if (stored_) writes_.plan(key_.name, [this] { return plan(); });
}

std::optional<WriteQueue::Write> Reviser::plan() {
  const Value wanted = revise_(*stored_);
  if (wanted == *stored_) return std::nullopt;
  const bool exists = !stored_->is_undefined();
  return WriteQueue::Write{{.verb = exists ? Verb::update : Verb::create,
                            .resource = resource_,
                            .object = {key_.ns, exists ? key_.name : ""},
                            .body = to_json(wanted)},
                           [this](const Result<std::string, ApiError>& answer) {
                             // After a lost race, the watch brings the winner's version.
                             if (!answer && answer.error().code != kConflict) on_error_(answer.error());
                           }};
}

}  // namespace tactile::kube
