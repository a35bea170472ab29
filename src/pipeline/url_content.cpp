#include <algorithm>

#include "pipeline/pipeline.hpp"

namespace tactile::pipeline {

void Pipeline::provide(const render::UrlRequest& request, render::UrlAnswer answer) {
  const render::UrlAnswer* present = renderer_->answer(request);
  if (present == nullptr) return;
  if (answer.body.is_undefined()) {
    if (!present->body.is_undefined()) return;
  } else if (std::ranges::none_of(on_trial_, [&](const auto& trial) { return trial.first == request; })) {
    on_trial_.emplace_back(request, *present);
  }
  renderer_->provide(request, std::move(answer));
}

std::vector<std::pair<render::UrlRequest, Value>> Pipeline::end_trials() {
  std::vector<std::pair<render::UrlRequest, Value>> passed;
  if (waiting_) return passed;
  renderer_->keep_versions(false);
  for (const auto& [request, last_good] : std::exchange(on_trial_, {})) {
    if (const render::UrlAnswer* answer = renderer_->answer(request))
      passed.emplace_back(request, answer->body);
  }
  return passed;
}

std::vector<std::pair<render::UrlRequest, Error>> Pipeline::take_refused_content() {
  return std::exchange(refused_content_, {});
}

Errors Pipeline::harm(const Result<>& outcome) const {
  if (!outcome) return {outcome.error()};
  Errors errors;
  for (const auto& [ref, effects] : effects_) {
    if (effects.rejection && !rejected_.contains(ref)) errors.push_back(*effects.rejection);
  }
  return errors;
}

Result<> Pipeline::or_without_new_content(Result<> outcome, Result<> (Pipeline::*retry)()) {
  for (std::size_t left = on_trial_.size(); left > 0; --left) {
    const Errors with_it = harm(outcome);
    if (with_it.empty()) break;
    auto [request, last_good] = on_trial_[left - 1];
    const render::UrlAnswer* present = renderer_->answer(request);
    // With no earlier content to go back to, setting the object aside is the best there is.
    if (present == nullptr || (outcome && last_good.body.is_undefined())) continue;
    const render::UrlAnswer content = *present;
    if (last_good.body.is_undefined())
      last_good = {.error = "its content is invalid: " + with_it.front().to_string()};

    renderer_->provide(request, std::move(last_good));
    Result<> without = (this->*retry)();
    // Another error shows that this one is mended, and may be due to another URL.
    if (outcome ? without && harm(without).size() < with_it.size()
                : without || without.error() != outcome.error()) {
      refused_content_.emplace_back(request, with_it.front());
      on_trial_.erase(on_trial_.begin() + static_cast<std::ptrdiff_t>(left - 1));
      outcome = std::move(without);
    } else {
      renderer_->provide(request, content);
      outcome = (this->*retry)();
    }
  }
  failing_ = !outcome;
  return outcome;
}

}  // namespace tactile::pipeline
