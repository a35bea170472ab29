#include "controller/fleet/feed.hpp"

namespace tactile::controller {
namespace {

std::size_t stored_files(const auto& by_path) { return by_path.size() - by_path.count(kConfigPath); }

}  // namespace

void Feed::advance(std::shared_ptr<const Shipment> shipment, bool complete) {
  if (complete) files_ = {};
  files_.apply(*shipment->files);
  ++sequence_;
  shipment_ = std::move(shipment);
  step_ = {.snapshot = complete};
  snapshot_.reset();
}

void Feed::set_lead(std::uint64_t term, std::shared_ptr<const Tenure> tenure) {
  term_ = term;
  tenure_ = std::move(tenure);
  snapshot_.reset();
}

const Feed::Update& Feed::step() {
  if (step_.bytes) return step_;
  if (step_.snapshot) return step_ = snapshot();
  step_.stored_files = stored_files(*shipment_->files);
  step_.bytes = std::make_shared<const std::string>(
      encode(agent::Update{term_, sequence_, false, *shipment_->files, !shipment_->reload_reason.empty()}));
  return step_;
}

void Feed::end_step() {
  shipment_.reset();
  step_ = {};
}

Feed::Update Feed::snapshot() {
  net::Message bytes = snapshot_.lock();
  if (!bytes) {
    bytes =
        std::make_shared<const std::string>(encode(agent::Update{term_, sequence_, true, files_.snapshot()}));
    snapshot_ = bytes;
  }
  return {bytes, true, stored_files(files_.files())};
}

}  // namespace tactile::controller
