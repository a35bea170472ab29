#include "haproxy/draft.hpp"

namespace tactile::haproxy {
namespace {

constexpr std::size_t kDefaultBuffer = 16384;
/// What HAProxy keeps free for rewrites, and a margin.
constexpr std::size_t kReserved = 1384;
constexpr std::size_t kDefaultPayload = 120'000;

std::size_t size_setting(const Words& setting, std::size_t otherwise) {
  std::string_view text = word_at(setting, 1);
  const auto number = take_number(text);
  if (!number) return otherwise;
  return static_cast<std::size_t>(*number) << (text == "k" ? 10 : (text == "m" ? 20 : 0));
}

std::size_t minus(std::size_t a, std::size_t b) { return a - std::min(a, b); }

}  // namespace

Draft::Draft(const Model& changed, const Running& state, Version of_haproxy)
    : model(changed),
      running(state),
      version(of_haproxy),
      buffer_(minus(size_setting(model.config().global_setting("tune.bufsize"), kDefaultBuffer), kReserved)) {
}

std::size_t Draft::payload_room(std::string_view head) const {
  if (version < Version{3, 4}) return minus(buffer_, head.size());
  return minus(size_setting(model.config().global_setting("tune.cli.max-payload-size"), kDefaultPayload),
               kReserved);
}

void Draft::add(Step step, Command command) {
  if (std::min(command.text.size(), command.text.find('\n')) > buffer_) {
    reload("a line is too long for the runtime API");
  }
  steps_[static_cast<std::size_t>(step)].push_back(std::move(command));
}

void Draft::add(Step step, Command head, std::string_view payload) {
  if (payload.size() > payload_room(head.text)) reload("`{}` is too long for the runtime API", head.text);
  head.text.append(" <<\n").append(payload);
  add(step, std::move(head));
}

const Note* Draft::noted(const Subject& subject) const {
  if (const auto edit = plan_.notes.find(subject); edit != plan_.notes.end()) {
    return edit->second ? &*edit->second : nullptr;
  }
  const auto note = running.find(subject);
  return note == running.end() ? nullptr : &note->second;
}

Plan Draft::finish() && {
  if (reloads()) return {.reload_reason = std::move(plan_.reload_reason)};
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    const auto step = static_cast<Step>(index);
    if (index == 0 || step == Step::fill || step == Step::commit_side_maps) plan_.batches.emplace_back();
    std::ranges::move(steps_[index], std::back_inserter(plan_.batches.back()));
  }
  std::erase_if(plan_.batches, [](const Batch& batch) { return batch.empty(); });
  return std::move(plan_);
}

}  // namespace tactile::haproxy
