#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>

namespace tactile::net {

/// The connections of one server that wait for their peer. Past a limit, the one that has waited longest is
/// closed, so that slow or idle peers neither use up the process nor lock anyone out.
class Crowd {
  struct Waiter {
    std::function<void()> close;
    std::size_t bytes = 0;
    bool evicted = false;
  };

 public:
  struct Limits {
    std::size_t connections;
    /// Of unfinished requests, in all.
    std::size_t bytes;
  };

  /// A connection's place, for as long as it waits.
  class Place {
   public:
    /// `close` must not destroy the Place at once.
    Place(std::shared_ptr<Crowd> crowd, std::function<void()> close);
    Place(const Place&) = delete;
    ~Place();

    void hold(std::size_t bytes);

   private:
    std::shared_ptr<Crowd> crowd_;
    std::list<Waiter>::iterator waiter_;
  };

  explicit Crowd(Limits limits) : limits_(limits) {}

 private:
  void evict(std::list<Waiter>::iterator waiter);

  Limits limits_;
  /// Oldest first.
  std::list<Waiter> waiting_;
  std::list<Waiter> evicted_;
  std::size_t bytes_ = 0;
};

}  // namespace tactile::net
