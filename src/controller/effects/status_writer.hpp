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
  StatusWriter(Context& context, kube::Client& client);

 private:
  struct Observed {
    Value status;
    /// Our part of it, as `fieldsV1`.
    Value owned;
    Value resource_version;
  };
  struct Generation {
    SharedConfig config;
    /// By resource, of the objects whose status the watch would show.
    std::map<std::string, std::map<store::ObjectKey, Observed>> objects;
    /// Once it has shipped, its effects may be awaited or wanted even after it has ended.
    bool activated = false;
  };
  struct Wanted {
    Scope generation = events::kEverywhere;
    render::ObjectRef ref;
    kube::Resource resource;
    Value kind;
    Value uid;
    /// Undefined while our fields are being removed.
    Value status;
    /// As in `render::Effects`.
    Value own_items;
    /// The server's last answer: the status with its defaults and other managers' fields.
    Value answered;
    /// Whether that was to this very `status`.
    bool written = false;
    /// Whether a write may have happened that the watch has yet to show.
    bool sent = false;
    /// Whether it is to be forgotten once our items have left the shared lists.
    bool leaving = false;
  };
  /// By the API's name of the object, which another configuration shares.
  using WantedById = std::map<std::string, Wanted>;

  void observe(const Event<ResourceIndexUpdatedEvent>& event);
  void want(const Event<DeploymentCompletedEvent>& event);
  void want(Scope generation, const render::ObjectRef& ref, const render::Effects& effects);
  void retract(WantedById::iterator entry);
  void forget(WantedById::iterator entry);
  void compare_later(const std::string& id, net::Clock::duration delay = {});
  [[nodiscard]] Observed observed(const Wanted& wanted) const;
  std::optional<kube::WriteQueue::Write> compare(const std::string& id);
  kube::WriteQueue::Write write(const std::string& id, const Value& status, const Value& resource_version);
  void on_written(const std::string& id, const Value& status,
                  const Result<std::string, kube::ApiError>& answer);

  kube::WriteQueue writes_;
  std::map<Scope, Generation> generations_;
  WantedById wanted_;
};

}  // namespace tactile::controller
