#pragma once

#include <map>
#include <optional>
#include <string>

#include "controller/component.hpp"
#include "controller/effects/owned_kind.hpp"
#include "controller/events.hpp"

namespace tactile::controller {

/// Keeps the objects that the served templates `apply`, and removes those that they no longer do.
///
/// A ConfigMap, the inventory, lists a kind before any object of it is made. That is how a later leader
/// finds the objects of a kind that no template names any more.
class ObjectWriter : public Component {
 public:
  /// The inventory is in `ns`.
  ObjectWriter(Context& context, kube::Client& client, const std::string& owner, std::string ns);

 private:
  /// The `apiVersion` of each "Kind" or "Kind.group".
  using Inventory = std::map<std::string, std::string>;
  /// What only the leader has.
  struct Lead {
    Lead(kube::Client& client, std::shared_ptr<const Tenure> given);

    std::shared_ptr<const Tenure> tenure;
    /// As the cluster has it, once read.
    std::optional<Inventory> inventory;
    kube::Client::Handle reading;
    kube::Backoff backoff{std::chrono::milliseconds(500), std::chrono::minutes(1)};
    net::Timer timer;
    kube::WriteQueue writes;
    std::map<std::string, OwnedKind> kinds;
  };

  void want(const Event<DeploymentCompletedEvent>& event);
  void set(const std::string& kind, const store::ObjectKey& key, const Value& object);
  void review();
  void read_inventory();
  void on_inventory(const Result<std::string, kube::ApiError>& answer);
  [[nodiscard]] Inventory needed() const;
  std::optional<kube::WriteQueue::Write> write_inventory();

  kube::Client& client_;
  /// As a label value.
  std::string owner_;
  store::ObjectKey inventory_key_;
  /// Until the first complete effects, it isn't known what is unwanted.
  bool served_ = false;
  /// By kind. Entries stay, since an OwnedKind refers to its own.
  std::map<std::string, OwnedKind::Objects> wanted_;
  std::optional<Lead> lead_;
};

}  // namespace tactile::controller
