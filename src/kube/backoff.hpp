#pragma once

#include <algorithm>
#include <chrono>
#include <random>

namespace tactile::kube {

/// Delays that double up to a limit. Each is cut by up to half at random, so that clients spread out.
class Backoff {
 public:
  using Duration = std::chrono::milliseconds;

  Backoff(Duration first, Duration longest) : first_(first), longest_(longest) {}

  Duration next() {
    thread_local std::minstd_rand random(std::random_device{}());
    last_ = std::clamp(last_ * 2, first_, longest_);
    return Duration(std::uniform_int_distribution(last_.count() / 2, last_.count())(random));
  }
  void reset() { last_ = {}; }
  /// Whether there has been a delay since the last reset.
  [[nodiscard]] bool failing() const { return last_ != Duration::zero(); }

 private:
  Duration first_;
  Duration longest_;
  Duration last_{};
};

}  // namespace tactile::kube
