#pragma once

#include <algorithm>

#include "net/event_loop.hpp"

namespace tactile::controller {

/// Lets something happen `burst` times in a row, and then once in each `interval`.
class Allowance {
 public:
  Allowance(int burst, net::Clock::duration interval)
      : credit_((burst - 1) * interval), interval_(interval) {}

  [[nodiscard]] bool take() {
    const auto now = net::Clock::now();
    if (paid_until_ > now + credit_) return false;
    paid_until_ = std::max(paid_until_, now) + interval_;
    return true;
  }
  [[nodiscard]] net::Clock::duration interval() const { return interval_; }

 private:
  net::Clock::duration credit_;
  net::Clock::duration interval_;
  net::Clock::time_point paid_until_;
};

}  // namespace tactile::controller
