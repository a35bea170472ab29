#include "render/inputs/inputs.hpp"

#include "render/output/escaping.hpp"

namespace tactile::render {
namespace {

std::string position_of(const store::ObjectKey& key) { return key.ns + '\0' + key.name + '\0'; }

void extend_selection(std::string& name, const std::string& part) {
  name += fmt::format("{}:{}", part.size(), part);
}

/// The names of all the selections that hold `object`.
std::set<std::string> selections_of(const store::Store& store, const Value& object) {
  std::set<std::string> names;
  for (const store::IndexKey& key : store.index_keys(object)) {
    std::string name;
    names.insert(name);
    for (const std::string& part : key) {
      extend_selection(name, part);
      names.insert(name);
    }
  }
  return names;
}

}  // namespace

Inputs::Inputs(const config::Config& config, Tracker& tracker) : tracker_(tracker) {
  for (const auto& [name, watched] : config.watched_resources) {
    resources_.emplace(name, Resource{name,
                                      watched.on_error,
                                      watched.store == config::StoreKind::on_demand,
                                      {watched.index_by, watched.ignore_fields}});
  }
}

Origin Inputs::add_source(Source source) {
  do {
    last_origin_ = (last_origin_ % (kQuoted - 1)) + 1;
  } while (sources_.contains(last_origin_));
  sources_.emplace(last_origin_, std::move(source));
  return last_origin_;
}

void Inputs::update(Resource& resource, const store::ChangeSet& changes, bool verbatim) {
  // A held object is tried afresh, so that the store compares the news with its latest version.
  for (auto held = latest_versions_.begin(); held != latest_versions_.end();) {
    const Origin origin = (held++)->first;
    const Source& source = sources_.at(origin);
    if (source.resource == &resource && (changes.complete || changes.objects.contains(source.key)))
      release(origin);
  }
  if (!resource.on_demand || verbatim) return apply(resource, changes);
  // A stub may cross with the demand for its object. What was fetched before then stands until it is fetched
  // again.
  store::ChangeSet kept = changes;
  for (auto& [key, object] : kept.objects) {
    const Value& known = resource.store.get(key);
    if (store::is_stub(object) && !known.is_undefined() && resource.readership.is_read(key)) object = known;
  }
  apply(resource, kept);
}

void Inputs::apply(Resource& resource, const store::ChangeSet& changes) {
  for (const store::Change& change : resource.store.apply(changes)) {
    Origin& origin = resource.origins[change.key];
    if (origin == kAuthor) origin = add_source({&resource, change.key});
    committed_versions_.emplace(origin, change.before);
    if (change.before["metadata"]["uid"] != change.after["metadata"]["uid"]) news_.insert(origin);
    if (rejections_.contains(origin)) tracker_.disturb(origin);
    publish(origin, change.before);
  }
}

Entry Inputs::entry_of(Origin origin) const {
  return {.value = object(origin).with_origin(origin), .subject = origin, .aside = sources_.at(origin).aside};
}

void Inputs::publish(Origin origin, const Value& before) {
  const Source& source = sources_.at(origin);
  const Resource& resource = *source.resource;
  if (resource.selections.empty()) return;
  const std::string position = position_of(source.key);
  const std::set<std::string> now = selections_of(resource.store, object(origin));
  for (const std::string& name : now) {
    const CollectionPointer selection = Collection::find(resource.selections, name);
    if (!selection) continue;
    if (OnDemandSelection* on_demand = resource.as_on_demand(*selection)) {
      on_demand->add_member(source.key);
      if (store::is_stub(object(origin))) {
        if (!on_demand->awaited.contains(source.key)) selection->erase(position);
        continue;
      }
      on_demand->awaited.erase(source.key);
    }
    selection->put(position, entry_of(origin));
  }
  for (const std::string& name : selections_of(resource.store, before)) {
    const CollectionPointer selection =
        now.contains(name) ? nullptr : Collection::find(resource.selections, name);
    if (!selection) continue;
    if (OnDemandSelection* on_demand = resource.as_on_demand(*selection))
      on_demand->remove_member(source.key);
    selection->erase(position);
  }
}

CollectionPointer Inputs::select(Resource& resource, std::span<const std::string> prefix) {
  std::string name;
  for (const std::string& part : prefix) extend_selection(name, part);
  if (CollectionPointer known = Collection::find(resource.selections, name)) return known;
  CollectionPointer made = resource.on_demand
                               ? std::make_shared<OnDemandSelection>(tracker_, resource.readership)
                               : std::make_shared<Collection>(tracker_);
  made->enter(resource.selections, std::move(name));
  for (const store::ObjectKey& key : resource.store.find(prefix)) {
    const Origin origin = resource.origins.at(key);
    if (rejections_.contains(origin)) tracker_.disturb(origin);
    made->put(position_of(key), entry_of(origin));
    if (OnDemandSelection* on_demand = resource.as_on_demand(*made)) {
      on_demand->add_member(key);
      if (store::is_stub(object(origin))) on_demand->awaited.insert(key);
    }
  }
  return made;
}

CollectionPointer Inputs::url(const UrlRequest& request) {
  Url& url = urls_[request];
  if (!url.collection) {
    url = {add_source({.key = {.name = request.shown()}}), std::make_shared<Collection>(tracker_)};
    url_demands_[request] = true;
  }
  return url.collection;
}

void Inputs::provide(const UrlRequest& request, UrlAnswer answer) {
  const auto known = urls_.find(request);
  if (known == urls_.end()) return;
  Url& url = known->second;
  url.answer = std::move(answer);
  const bool has_body = !url.answer.body.is_undefined();
  // Readers have to hear of an error too, so it gets an entry that they can't see.
  url.collection->put("", {.value = has_body ? url.answer.body.with_origin(url.origin) : url.answer.error,
                           .aside = has_body ? Aside::no : Aside::always});
}

const UrlAnswer* Inputs::answer(const UrlRequest& request) const {
  const auto known = urls_.find(request);
  return known == urls_.end() ? nullptr : &known->second.answer;
}

Demands Inputs::take_demands() {
  // What a trial has read, and let go of again, was never wanted.
  std::erase_if(url_demands_, [&](const auto& demand) {
    const auto url = urls_.find(demand.first);
    if (!demand.second || url->second.collection.use_count() > 1) return false;
    sources_.erase(url->second.origin);
    urls_.erase(url);
    return true;
  });
  Demands demands{std::exchange(url_demands_, {})};
  for (auto& [name, resource] : resources_) {
    for (const auto& [key, read] : resource.readership.take_changes()) demands.objects[{name, key}] = read;
  }
  return demands;
}

const Source* Inputs::source(Origin origin) const {
  const auto found = sources_.find(origin & ~kQuoted);
  return found == sources_.end() ? nullptr : &found->second;
}

const Value& Inputs::object(Origin origin) const {
  static const Value kMissing;
  const Source* found = source(origin);
  return found == nullptr || found->resource == nullptr ? kMissing : found->resource->store.get(found->key);
}

const Value& Inputs::latest(Origin origin) const {
  const auto held = latest_versions_.find(origin);
  return held == latest_versions_.end() ? object(origin) : held->second;
}

Origin Inputs::origin_of(const ObjectRef& ref) const {
  const auto& origins = resources_.at(ref.resource).origins;
  const auto found = origins.find(ref.key);
  return found == origins.end() ? kAuthor : found->second;
}

bool Inputs::older(Origin a, Origin b) const {
  const auto age = [&](Origin origin) {
    return std::pair(object(origin)["metadata"]["creationTimestamp"].as_string(),
                     source(origin) == nullptr ? ObjectRef() : source(origin)->ref());
  };
  return age(a) < age(b);
}

void Inputs::set_aside(Origin origin, Aside aside, std::optional<Error> reason) {
  sources_.at(origin).aside = aside;
  news_.insert(origin);
  const CollectionPointer known = Collection::find(verdicts_, std::to_string(origin));
  if (reason) {
    if (known) known->put("", {.value = Value(reason->message).with_origin(origin)});
    rejections_.insert_or_assign(origin, *std::move(reason));
  } else {
    if (known) known->erase("");
    rejections_.erase(origin);
  }
  publish(origin, {});
}

std::optional<Error> Inputs::rejection(Origin origin) const {
  const auto found = rejections_.find(origin);
  return found == rejections_.end() ? std::nullopt : std::optional(found->second);
}

CollectionPointer Inputs::verdict(Origin origin) {
  if (CollectionPointer known = Collection::find(verdicts_, std::to_string(origin))) return known;
  auto made = std::make_shared<Collection>(tracker_);
  made->enter(verdicts_, std::to_string(origin));
  if (const auto reason = rejection(origin))
    made->put("", {.value = Value(reason->message).with_origin(origin)});
  return made;
}

bool Inputs::hold(Origin origin) {
  const auto committed = committed_versions_.find(origin);
  if (committed == committed_versions_.end() || identical(committed->second, object(origin))) return false;
  latest_versions_.emplace(origin, object(origin));
  const Source& held = sources_.at(origin);
  apply(*held.resource, {.objects = {{held.key, committed->second}}});
  return true;
}

void Inputs::release(Origin origin) {
  if (const auto latest = latest_versions_.extract(origin)) {
    const Source& held = sources_.at(origin);
    apply(*held.resource, {.objects = {{held.key, latest.mapped()}}});
  }
}

void Inputs::commit() {
  has_committed_ = true;
  for (const auto& [origin, version] : std::exchange(committed_versions_, {})) {
    if (!object(origin).is_undefined() || latest_versions_.contains(origin)) continue;
    const auto gone = sources_.extract(origin);
    gone.mapped().resource->origins.erase(gone.mapped().key);
  }
  std::erase_if(urls_, [&](const auto& entry) {
    const auto& [request, url] = entry;
    if (url.collection.use_count() > 1) return false;
    sources_.erase(url.origin);
    url_demands_[request] = false;
    return true;
  });
}

}  // namespace tactile::render
