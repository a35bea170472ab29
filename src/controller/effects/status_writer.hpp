#pragma once

#include <map>

#include "controller/component.hpp"
#include "controller/events.hpp"
#include "kube/write_queue.hpp"

namespace tactile::controller {

/// Keeps the `status` of objects as the served templates want it, by server-side apply.
///
/// It compares against the raw watch events, since templates may be set to ignore `status`. It
/// retracts only what this process wanted earlier: the same field manager may be another instance's.
class StatusWriter : public Component {
 public:
  /// Must exist before the watchers start.
  StatusWriter(Context& context, kube::Client& client);

 private:
  struct Wanted {
    Value kind;
    /// Undefined while our fields are being removed.
    Value status;
    /// What the server made of it, with its defaults and other managers' fields, once written.
    std::optional<Value> outcome;
  };

  void observe(const Event<ResourceIndexUpdatedEvent>& event);
  void want(const Event<DeploymentCompletedEvent>& event);
  void compare(const render::ObjectRef& ref);
  void on_written(const render::ObjectRef& ref, const Value& status,
                  const Result<std::string, kube::ApiError>& answer);

  SharedConfig config_;
  kube::WriteQueue writes_;
  /// By resource, of the objects that have one.
  std::map<std::string, std::map<store::ObjectKey, Value>> observed_;
  std::map<render::ObjectRef, Wanted> wanted_;
};

}  // namespace tactile::controller
