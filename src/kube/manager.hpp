#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "core/log.hpp"
#include "kube/admission.hpp"
#include "kube/manifests.hpp"
#include "kube/runtime/cluster.hpp"
#include "kube/typed/schema.hpp"

/// All that a controller or a validating webhook needs. docs/library.md is the guide.
namespace tactile::kube {

/// What follows a reconcile that succeeded. After an error it runs again, later each time.
struct Next {
  /// Without it, only a change brings the object back.
  std::optional<std::chrono::milliseconds> requeue_after;
};

/// Brings one object, which may be gone, to its desired state. It runs on several threads, never twice for
/// one key.
using Reconcile = std::function<Result<Next>(const Key& request, Cluster& cluster)>;

/// The keys to reconcile when the object of `changed` does. It may read the caches, and must not block.
using Affected = std::function<std::vector<Key>(const Key& changed, const Cluster& cluster)>;

struct Controller {
  /// Also reconciles the owner when an object of this type changes, and allows `apply` and `remove` of it.
  template <TypedResource T>
  Controller& owns() {
    owned.push_back(T::kType);
    return *this;
  }
  /// Allows `get` and `list` of this type. Its changes reconcile the keys that `affected` gives.
  template <TypedResource T>
  Controller& reads(Affected affected = nullptr) {
    read.emplace_back(T::kType, std::move(affected));
    return *this;
  }

  Type type;
  Reconcile reconcile;
  std::vector<Type> owned;
  std::vector<std::pair<Type, Affected>> read;
};

/// The operations that have no validator are not sent to the webhook. Validators run one at a time, so keep
/// them quick.
template <TypedResource T>
struct Validators {
  std::function<Verdict(const T& object)> create;
  std::function<Verdict(const T& object, const T& old_object)> update;
  std::function<Verdict(const T& old_object)> remove;
};

/// What a program consists of.
struct Parts {
  /// Names the Lease, the field manager and the objects that install the program.
  std::string name;
  std::vector<Value> definitions;
  std::deque<Controller> controllers;
  std::vector<std::pair<Webhook, Reviewer>> webhooks;
};

class Manager {
 public:
  explicit Manager(std::string name) : parts_{std::move(name)} {}

  /// Puts the type's CustomResourceDefinition among the manifests.
  template <TypedResource T>
  void define() {
    parts_.definitions.push_back(definition_of<T>());
  }

  template <TypedResource T>
  Controller& control(Reconcile reconcile) {
    return parts_.controllers.emplace_back(T::kType, std::move(reconcile));
  }

  /// Serves them at /validate-GROUP-VERSION-KIND. `name` has three or more segments, such as "vsum.kb.io".
  template <TypedResource T>
  void validate(std::string name, const Validators<T>& validators) {
    const Webhook webhook = describe_webhook(std::move(name), T::kType, validators.create != nullptr,
                                             validators.update != nullptr, validators.remove != nullptr);
    parts_.webhooks.emplace_back(webhook, [validators](const Review& review, const Decide& decide) {
      decide(judge(validators, review));
    });
  }

  /// The commands `run` and `manifests`. Returns the exit status.
  int main(int argc, char** argv) const;

 private:
  static Webhook describe_webhook(std::string name, const Type& type, bool create, bool update, bool remove);

  template <TypedResource T>
  static Verdict judge(const Validators<T>& validators, const Review& review) {
    const auto object = decode<T>(review.object);
    if (!object) return Verdict::deny("{}", object.error().message);
    // A stored object that can't be read must still be open to repair and deletion.
    const auto old_object = decode<T>(review.old_object);
    if (review.operation == Review::Operation::remove) {
      return old_object && validators.remove ? validators.remove(*old_object) : Verdict::allow();
    }
    if (review.operation == Review::Operation::create || !old_object) {
      return validators.create ? validators.create(*object) : Verdict::allow();
    }
    return validators.update ? validators.update(*object, *old_object) : Verdict::allow();
  }

  Parts parts_;
};

}  // namespace tactile::kube
