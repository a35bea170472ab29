#include "kube/runtime/cluster.hpp"

#include <future>

#include "core/json.hpp"
#include "kube/conditions.hpp"
#include "kube/fields.hpp"
#include "kube/runtime/cache.hpp"

namespace tactile::kube {
namespace {

using Planned = Result<std::optional<Request>>;

constexpr int kMostAttempts = 5;

/// The members of the metadata that a client writes, without the empty ones, which the server drops.
Value written_metadata(const Value& metadata) {
  Value written = Value::map();
  for (const char* name : {"name", "namespace", "labels", "annotations", "ownerReferences"}) {
    const Value& value = metadata[name];
    if (!value.as_string().empty() || !value.children().empty()) written = written.with(name, value);
  }
  return written;
}

}  // namespace

Result<const Cache*> Cluster::cache_of(const Type& type) const {
  const auto found = caches_.find(type.resource().to_string());
  if (found == caches_.end()) return fail("{} isn't watched: declare it with owns or reads", type.kind);
  return &found->second;
}

Result<Value> Cluster::cached(const Type& type, const Key& key) const {
  const auto cache = cache_of(type);
  if (!cache) return fail(cache.error());
  return (*cache)->get(key);
}

Result<Value> Cluster::cached_list(const Type& type, const std::string& ns) const {
  const auto cache = cache_of(type);
  if (!cache) return fail(cache.error());
  std::vector<Value> objects = (*cache)->list(ns);
  return Value::list(objects);
}

Result<std::string, ApiError> Cluster::send(const Request& request) {
  using Answer = Result<std::string, ApiError>;
  const auto answer = std::make_shared<std::promise<Answer>>();
  client_.loop().post([this, &request, answer] {
    if (!may_write_())
      return answer->set_value(std::unexpected(ApiError::of(request, "this replica doesn't lead")));
    // The call holds its own handle, so that it is dropped on the loop.
    const auto call = std::make_shared<Client::Handle>();
    *call = client_.send(request, [call, answer](Answer outcome) {
      const Client::Handle ending = std::move(*call);
      answer->set_value(std::move(outcome));
    });
  });
  return answer->get_future().get();
}

Result<> Cluster::write(const Type& type, const Key& key, const std::function<Planned(const Value&)>& plan) {
  auto stored = cached(type, key);
  for (int attempt = 1; stored; ++attempt) {
    const auto request = plan(*stored);
    if (!request) return fail(request.error());
    if (!*request) return {};
    auto answer = send(**request);
    // For an apply, it is the namespace that is missing.
    if (answer || (answer.error().code == kNotFound && (*request)->verb != Verb::apply)) return {};
    if (answer.error().code != kConflict || attempt == kMostAttempts)
      return fail(Error{answer.error().message});
    answer = send({Verb::get, type.resource(), key});
    if (!answer && answer.error().code != kNotFound) return fail(Error{answer.error().message});
    stored = answer ? parse_json(*answer) : Result<Value>();
  }
  return fail(stored.error());
}

Result<> Cluster::write_status(const Type& type, const Key& key,
                               const std::function<Result<Value>(const Value&)>& status_for) {
  return write(type, key, [&](const Value& stored) -> Planned {
    if (stored.is_undefined()) return std::nullopt;
    const auto wanted = status_for(stored);
    if (!wanted) return fail(wanted.error());
    const Value status = stamp_conditions(*wanted, stored["status"]);
    if (status == stored["status"]) return std::nullopt;
    // The server keeps the managed fields that a request leaves out.
    const Value body =
        stored.with("status", status).with("metadata", stored["metadata"].without("managedFields"));
    return Request{Verb::update, type.resource(), key, "status", {{"fieldManager", manager_}}, to_json(body)};
  });
}

Result<> Cluster::write_object(const Type& type, const Value& encoded) {
  const Key key = Key::of(encoded);
  const Value wanted = with_applied_hash(encoded.without("status")
                                             .with("apiVersion", type.api_version)
                                             .with("kind", type.kind)
                                             .with("metadata", written_metadata(encoded["metadata"])));
  return write(type, key, [&](const Value& stored) -> Planned {
    if (is_part_of(wanted, stored)) return std::nullopt;
    const Value owner = controller_of(stored)["uid"];
    const bool ours = owner.is_undefined() ? !applied_fields(stored, manager_).is_undefined()
                                           : owner == controller_of(wanted)["uid"];
    if (!stored.is_undefined() && !ours)
      return fail("{} {} exists, and isn't ours", type.kind, key.to_string());
    return Request{Verb::apply,
                   type.resource(),
                   key,
                   "",
                   {{"fieldManager", manager_}, {"force", "true"}},
                   to_json(only_over(stored, wanted))};
  });
}

Result<> Cluster::delete_object(const Type& type, const Key& key) {
  return write(type, key, [&](const Value& stored) -> Planned {
    if (applied_fields(stored, manager_).is_undefined()) return std::nullopt;
    return deletion_of(type.resource(), stored);
  });
}

}  // namespace tactile::kube
