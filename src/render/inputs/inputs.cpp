#include "render/inputs/inputs.hpp"

#include <algorithm>

#include "render/output/escaping.hpp"

namespace tactile::render {
namespace {

std::string position_of(const store::ObjectKey& key) {
  std::string position(key.ns.size() + key.name.size() + 2, '\0');
  key.ns.copy(position.data(), key.ns.size());
  key.name.copy(&position[key.ns.size() + 1], key.name.size());
  return position;
}

}  // namespace

Inputs::Inputs(const config::Config& config, Tracker& tracker) : tracker_(tracker) {
  for (const auto& [name, watched] : config.watched_resources) {
    resources_.try_emplace(name, name, watched.on_error, watched.store == config::StoreKind::on_demand,
                           store::Store(watched.index_by, watched.ignore_fields));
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
    const Value& known = resource.store.get(key).object;
    if (store::is_stub(object) && !known.is_undefined() && resource.readership.is_read(key)) object = known;
  }
  apply(resource, kept);
}

void Inputs::apply(Resource& resource, const store::ChangeSet& changes) {
  for (auto& [key, before, after] : resource.store.apply(changes)) {
    Origin origin = before.origin;
    if (origin == kAuthor) {
      const auto returning = resource.departed.extract(key);
      origin = returning ? returning.mapped() : add_source({&resource, std::move(key)});
    }
    Source& source = sources_.at(origin);
    source.object = after == nullptr ? Value() : after->object;
    if (after == nullptr) {
      resource.departed.emplace(source.key, origin);
    } else {
      after->origin = origin;
    }
    // Nothing can be held before the first output, so a listing need only note what has gone.
    if (has_committed_ || after == nullptr) committed_versions_.emplace(origin, before.object);
    if (before.object["metadata"]["uid"] != source.object["metadata"]["uid"])
      news_.insert(news_.end(), origin);
    if (rejections_.contains(origin)) tracker_.disturb(origin);
    publish(origin, before.object);
  }
}

Entry Inputs::entry_of(Origin origin) const {
  const Source& source = sources_.at(origin);
  return {.value = source.object.with_origin(origin), .subject = origin, .aside = source.aside};
}

void Inputs::publish(Origin origin, const Value& before) {
  const Source& source = sources_.at(origin);
  const Resource& resource = *source.resource;
  if (resource.selections.empty()) return;
  const SharedText position = position_of(source.key);
  const store::Prefixes now = resource.store.prefixes_of(source.object);
  for (const store::Prefix& prefix : now) {
    const CollectionPointer selection = Collection::find(resource.selections, prefix.bytes);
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
  for (const store::Prefix& prefix : resource.store.prefixes_of(before)) {
    const CollectionPointer selection = std::ranges::binary_search(now, prefix)
                                            ? nullptr
                                            : Collection::find(resource.selections, prefix.bytes);
    if (!selection) continue;
    if (OnDemandSelection* on_demand = resource.as_on_demand(*selection))
      on_demand->remove_member(source.key);
    selection->erase(position);
  }
}

CollectionPointer Inputs::select(Resource& resource, const store::Prefix& prefix) {
  if (CollectionPointer known = Collection::find(resource.selections, prefix.bytes)) return known;
  CollectionPointer made =
      resource.on_demand ? new OnDemandSelection(tracker_, resource.readership) : new Collection(tracker_);
  const store::Store::Items items = resource.store.find(prefix);
  made->enter(resource.selections, prefix.bytes);
  for (const store::Store::Item* item : items) {
    const store::ObjectKey& key = item->first;
    const Origin origin = item->second.origin;
    const bool is_rejected = rejections_.contains(origin);
    if (is_rejected) tracker_.disturb(origin);
    // Its Source would be one more miss of the processor's cache.
    made->put(position_of(key),
              is_rejected ? entry_of(origin)
                          : Entry{.value = item->second.object.with_origin(origin), .subject = origin});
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
    url = {add_source({.key = {.name = request.shown()}}), new Collection(tracker_)};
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
    if (!demand.second || url->second.collection->use_count() > 1) return false;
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
  return found == nullptr ? kMissing : found->object;
}

const Value& Inputs::latest(Origin origin) const {
  const auto held = latest_versions_.find(origin);
  return held == latest_versions_.end() ? object(origin) : held->second;
}

Origin Inputs::origin_of(const ObjectRef& ref) const {
  const Resource& resource = resources_.at(ref.resource);
  const auto departed = resource.departed.find(ref.key);
  return departed == resource.departed.end() ? resource.store.get(ref.key).origin : departed->second;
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
  CollectionPointer made = new Collection(tracker_);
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
    gone.mapped().resource->departed.erase(gone.mapped().key);
  }
  std::erase_if(urls_, [&](const auto& entry) {
    const auto& [request, url] = entry;
    if (url.collection->use_count() > 1) return false;
    sources_.erase(url.origin);
    url_demands_[request] = false;
    return true;
  });
}

}  // namespace tactile::render
