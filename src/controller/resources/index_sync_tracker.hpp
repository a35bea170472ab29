#pragma once

#include <map>
#include <string>

#include "controller/component.hpp"
#include "controller/events.hpp"

namespace tactile::controller {

/// Says, once, that every watched resource has been listed. Until then, names the missing ones each
/// time that `patience` runs out.
class IndexSyncTracker : public Component {
 public:
  IndexSyncTracker(Context& context, const config::Config& config,
                   net::Clock::duration patience = std::chrono::seconds(30));

 private:
  void wait();

  net::Clock::duration patience_;
  net::Timer timer_;
  /// Each with its latest failure.
  std::map<std::string, std::string> missing_;
};

}  // namespace tactile::controller
