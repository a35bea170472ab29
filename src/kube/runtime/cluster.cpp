#include "kube/runtime/cluster.hpp"

#include <future>

#include "core/json.hpp"
#include "kube/conditions.hpp"
#include "kube/fields.hpp"
#include "kube/runtime/cache.hpp"

namespace tactile::kube {
namespace {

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
      return answer->set_value(tl::unexpected(ApiError::of(request, "this replica doesn't lead")));
    // The call holds its own handle, so that it is dropped on the loop.
    const auto call = std::make_shared<Client::Handle>();
    *call = client_.send(request, [call, answer](Answer outcome) {
      const Client::Handle ending = std::move(*call);
      answer->set_value(std::move(outcome));
    });
  });
  return answer->get_future().get();
}

Result<> Cluster::write_status(const Type& type, const Key& key,
                               const std::function<Result<Value>(const Value&)>& status_for) {
  auto stored = cached(type, key);
  for (int attempt = 1; stored && !stored->is_undefined(); ++attempt) {
    const auto wanted = status_for(*stored);
    if (!wanted) return fail(wanted.error());
    const Value status = stamp_conditions(*wanted, (*stored)["status"]);
    if (status == (*stored)["status"]) return {};

    // The server keeps the managed fields that a request leaves out.
    const Value body =
        stored->with("status", status).with("metadata", (*stored)["metadata"].without("managedFields"));
    auto answer =
        send({Verb::update, type.resource(), key, "status", {{"fieldManager", manager_}}, to_json(body)});
    if (answer) return {};
    if (answer.error().code == kConflict && attempt < kMostAttempts)
      answer = send({Verb::get, type.resource(), key});
    if (!answer) return answer.error().code == kNotFound ? Result<>() : fail(Error{answer.error().message});
    stored = parse_json(*answer);
  }
  return stored ? Result<>() : fail(stored.error());
}

Result<> Cluster::write_object(const Type& type, const Value& encoded) {
  const Key key = Key::of(encoded);
  Value wanted = encoded.without("status").with("apiVersion", type.api_version).with("kind", type.kind);
  wanted = wanted.with("metadata", written_metadata(encoded["metadata"]));
  wanted = with_applied_hash(wanted);
  const auto stored = cached(type, key);
  if (!stored) return fail(stored.error());
  if (is_part_of(wanted, *stored)) return {};
  if (!stored->is_undefined() && controller_of(*stored)["uid"] != controller_of(wanted)["uid"] &&
      applied_fields(*stored, manager_).is_undefined()) {
    return fail("{} {} exists, and isn't ours", type.kind, key.to_string());
  }
  const auto answer = send({Verb::apply,
                            type.resource(),
                            key,
                            "",
                            {{"fieldManager", manager_}, {"force", "true"}},
                            to_json(wanted)});
  return answer ? Result<>() : fail(Error{answer.error().message});
}

Result<> Cluster::delete_object(const Type& type, const Key& key) {
  const auto answer = send({.verb = Verb::remove,
                            .resource = type.resource(),
                            .object = key,
                            .body = R"({"propagationPolicy":"Background"})"});
  return answer || answer.error().code == kNotFound ? Result<>() : fail(Error{answer.error().message});
}

}  // namespace tactile::kube
