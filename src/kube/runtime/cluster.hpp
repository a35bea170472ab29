#pragma once

#include <functional>
#include <map>
#include <string>

#include "kube/fields.hpp"
#include "kube/typed/object.hpp"

namespace tactile::kube {

class Cache;
class Client;

/// What a reconciler reads and writes through. Reads come from the caches. Writes block, so never make one on
/// the loop.
class Cluster {
 public:
  /// By `Resource::to_string`.
  using Caches = std::map<std::string, Cache>;

  /// `may_write` is asked on the loop, right before each request.
  Cluster(Client& client, const Caches& caches, std::string manager, std::function<bool()> may_write)
      : client_(client), caches_(caches), manager_(std::move(manager)), may_write_(std::move(may_write)) {}

  /// None if there is no such object.
  template <TypedResource T>
  Result<std::optional<T>> get(const Key& key) const {
    const auto object = cached(T::kType, key);
    if (!object) return fail(object.error());
    return decode<std::optional<T>>(*object);
  }

  /// With an empty `ns`, of all namespaces.
  template <TypedResource T>
  Result<std::vector<T>> list(const std::string& ns = "") const {
    const auto objects = cached_list(T::kType, ns);
    if (!objects) return fail(objects.error());
    return decode<std::vector<T>>(*objects);
  }

  /// Calls `edit` with the object and writes its status, if that differs. After a conflict it calls `edit`
  /// again with the latest object, so work out the status in there. An object that is gone is no error.
  template <TypedResource T>
  Result<> update_status(const Key& key, const std::function<void(T&)>& edit) {
    return write_status(T::kType, key, [&](const Value& stored) -> Result<Value> {
      auto object = decode<T>(stored);
      if (!object) return fail(object.error());
      const Value before = encode(object->status);
      edit(*object);
      return with_edits(stored["status"], before, encode(object->status));
    });
  }

  /// Makes or changes an object by server-side apply, unless it is already so. Every member that isn't an
  /// empty optional is written, except the status. An object that another program made, or another owner
  /// controls, is refused.
  template <TypedResource T>
  Result<> apply(const T& object) {
    return write_object(T::kType, encode(object));
  }

  /// Deletes an object that `apply` made. One that is gone, or that someone else made, is left alone.
  template <TypedResource T>
  Result<> remove(const Key& key) {
    return delete_object(T::kType, key);
  }

 private:
  [[nodiscard]] Result<const Cache*> cache_of(const Type& type) const;
  Result<Value> cached(const Type& type, const Key& key) const;
  Result<Value> cached_list(const Type& type, const std::string& ns) const;
  Result<> write_status(const Type& type, const Key& key,
                        const std::function<Result<Value>(const Value&)>& status_for);
  Result<> write_object(const Type& type, const Value& encoded);
  Result<> delete_object(const Type& type, const Key& key);
  /// Sends what `plan` makes of the cached object, and after a conflict, of the latest. None means nothing to
  /// do.
  Result<> write(const Type& type, const Key& key,
                 const std::function<Result<std::optional<Request>>(const Value&)>& plan);
  Result<std::string, ApiError> send(const Request& request);

  Client& client_;
  const Caches& caches_;
  std::string manager_;
  std::function<bool()> may_write_;
};

}  // namespace tactile::kube
