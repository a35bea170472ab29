#include "net/crowd.hpp"

#include <algorithm>
#include <utility>

namespace tactile::net {

Crowd::Place::Place(std::shared_ptr<Crowd> crowd, std::function<void()> close)
    : crowd_(std::move(crowd)), waiter_(crowd_->waiting_.insert(crowd_->waiting_.end(), {std::move(close)})) {
  if (crowd_->waiting_.size() > crowd_->limits_.connections) crowd_->evict(crowd_->waiting_.begin());
}

Crowd::Place::~Place() {
  hold(0);
  (waiter_->evicted ? crowd_->evicted_ : crowd_->waiting_).erase(waiter_);
}

void Crowd::Place::hold(std::size_t bytes) {
  if (waiter_->evicted) return;
  crowd_->bytes_ += bytes - std::exchange(waiter_->bytes, bytes);
  while (crowd_->bytes_ > crowd_->limits_.bytes)
    crowd_->evict(std::ranges::find_if(crowd_->waiting_, &Waiter::bytes));
}

void Crowd::evict(std::list<Waiter>::iterator waiter) {
  bytes_ -= waiter->bytes;
  waiter->evicted = true;
  evicted_.splice(evicted_.end(), waiting_, waiter);
  waiter->close();
}

}  // namespace tactile::net
