#include "render/isolation.hpp"

#include <algorithm>

#include "render/redaction.hpp"

namespace tactile::render {

Isolation::~Isolation() {
  for (const auto& [object, entangled] : isolated_) tracker_.unwatch(object);
}

Result<> Isolation::settle(bool may_hold) {
  culprit_.reset();
  while (true) {
    reopen_disturbed();
    if (auto settled = graph_.settle(); !settled) return settled;
    if (reopen_disturbed() || (may_hold && hold_waiting())) continue;
    const std::optional<Problem> problem = graph_.first_problem();
    if (!problem) {
      std::erase_if(awaited_, [&](const auto& held) { return !isolated_.contains(held.first); });
      return {};
    }
    if (auto isolated = isolate(*problem, [&] { return graph_.first_problem() == problem; }); !isolated)
      return isolated;
  }
}

/// Each object is reopened at most once in a cycle, which bounds the work.
bool Isolation::reopen_disturbed() {
  std::set<Origin> doubted = tracker_.take_disturbed();
  std::erase_if(doubted,
                [&](Origin object) { return !isolated_.contains(object) || judged_.contains(object); });
  if (doubted.empty()) return false;
  // This cycle's verdicts were reached without those objects, and so perhaps out of order.
  doubted.merge(std::exchange(judged_, {}));
  while (!doubted.empty()) {
    const Origin object = doubted.extract(doubted.begin()).value();
    if (auto verdict = isolated_.extract(object)) {
      doubted.merge(verdict.mapped());
      restore(object);
    }
  }
  return true;
}

void Isolation::record(Origin object, Influence influence) {
  std::set<Origin>& entangled = isolated_[object];
  for (const Origin other : tracker_.disturbed()) {
    if (!judged_.contains(other)) continue;
    entangled.insert(other);
    isolated_[other].insert(object);
  }
  judged_.insert(object);
  tracker_.watch(object, std::move(influence));
}

void Isolation::restore(Origin object) {
  tracker_.unwatch(object);
  if (inputs_.source(object) == nullptr) return;
  inputs_.release(object);
  if (inputs_.rejection(object)) inputs_.set_aside(object, Aside::no, std::nullopt);
}

bool Isolation::hold_waiting() {
  std::set<Origin> held;
  for (const auto& [fragment, subjects] : graph_.waiting()) {
    for (const Origin object : subjects) {
      if (!held.contains(object) && !inputs_.hold(object)) continue;
      Influence awaited;
      for (const Dependency& read : fragment->reads) {
        awaited.depend_on(read.on);
        awaited_[object].insert(read.on);
      }
      if (held.insert(object).second) record(object, std::move(awaited));
    }
  }
  return !held.empty();
}

Result<> Isolation::settle_recording(Influence& influence) {
  tracker_.influence = &influence;
  Result<> settled = graph_.settle();
  tracker_.influence = nullptr;
  return settled;
}

Result<> Isolation::isolate(const Problem& problem, const std::function<bool()>& persists) {
  Influence influence;
  for (const Fragment* fragment : problem.fragments) add_inputs(influence, *fragment);

  const Error error = redacted(problem, inputs_);
  culprit_.reset();
  const Source* blamed = nullptr;
  std::set<Origin> tried;
  for (const Origin marked : problem.suspects) {
    const Origin suspect = marked & ~kQuoted;
    const Source* source = inputs_.source(suspect);
    if (source == nullptr || !tried.insert(suspect).second) continue;
    if (blamed == nullptr || !source->can_isolate()) blamed = source;
    if (!source->can_isolate()) break;

    const Aside aside_before = source->aside;
    const std::optional<Error> reason_before = inputs_.rejection(suspect);
    for (const Aside aside : {Aside::unless_asked, Aside::always}) {
      if (aside <= aside_before) continue;
      inputs_.set_aside(suspect, aside, reason_before.value_or(error));
      if (auto settled = settle_recording(influence); !settled) {
        inputs_.set_aside(suspect, aside_before, reason_before);
        return settled;
      }
      if (persists()) continue;
      record(suspect, std::move(influence));
      culprit_ = source->ref();
      return {};
    }
    // It is read by name rather than looped over, so leaving it out of loops mends nothing.
    inputs_.set_aside(suspect, aside_before, reason_before);
    if (auto settled = graph_.settle(); !settled) return settled;
  }
  if (blamed != nullptr) culprit_ = blamed->ref();
  return fail(blamed == nullptr ? error : error.within("{}", blamed->ref().to_string()));
}

}  // namespace tactile::render
