#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <variant>

#include "core/json.hpp"
#include "kube/backoff.hpp"
#include "kube/client.hpp"
#include "store/change.hpp"

namespace tactile::kube {

struct WatchOptions {
  Resource resource;
  std::string label_selector;
  std::string field_selector;
  /// Empty for all of them.
  std::string ns;
  /// A listing brings only stubs. A watch event brings the whole object either way.
  bool lists_stubs = false;
  /// For as long as the server doesn't know the resource, there are no objects, and that is no error.
  bool optional = false;
  /// How often to look for such a resource.
  std::chrono::milliseconds look_again{3000};
  /// Called for a sign of life that brings no change: a bookmark, or the orderly end of a watch.
  std::function<void()> on_quiet;
  int page_size = 500;
  /// The server is asked to end each watch after this long. So even a quiet watch shows signs of
  /// life, and one that is silent for a quarter longer is dead.
  std::chrono::seconds watch_duration{60};
  Backoff backoff{std::chrono::milliseconds(200), std::chrono::seconds(10)};
};

/// Its metadata, without the `managedFields` and the annotation that repeat all the rest.
Value stub_of(const Value& object);

/// Follows one resource: lists it, watches from there, and lists again when the
/// server has forgotten that point. It never gives up. Loop thread only.
class Watcher {
 public:
  /// The first set is complete, as is that of each relist. A listed object is identical to the same
  /// object in a watch event.
  using OnChanges = std::function<void(store::ChangeSet)>;
  /// Reports a failure that is about to be retried.
  using OnError = std::function<void(const ApiError&)>;

  /// Starts at once. The callbacks must not destroy the watcher.
  Watcher(Client& client, WatchOptions options, OnChanges on_changes, OnError on_error);

 private:
  /// Pages gather here, and are handed over whole.
  struct Listing {
    store::ChangeSet listed{.complete = true};
    std::string next_page;
    /// Of the next page; 0 for the first.
    std::size_t limit = 0;
  };
  struct Watching {
    std::string resource_version;
    /// The start of an event whose end has not arrived.
    std::string partial_line;
    net::Clock::time_point opened;
    int requests = 0;
  };

  void send();
  [[nodiscard]] Request request() const;
  void on_page(Listing& listing, std::string_view body);
  void on_stream(Watching& watching, std::string_view bytes);
  Result<void, ApiError> read_event(Watching& watching, std::string_view line, store::ChangeSet& changes);
  void on_stream_end(const Watching& watching);
  void retry(const ApiError& error);
  [[nodiscard]] std::size_t page_size(const Listing& listing) const;

  Client& client_;
  WatchOptions options_;
  OnChanges on_changes_;
  OnError on_error_;
  JsonReader reader_;
  std::variant<Listing, Watching> state_;
  /// The optional resource has been reported as empty.
  bool absent_ = false;
  /// In either state, a call is under way or the pause before it runs.
  Client::Handle call_;
  net::Timer pause_;
};

}  // namespace tactile::kube
