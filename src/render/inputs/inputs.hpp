#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "config/config.hpp"
#include "render/demands.hpp"
#include "render/effects.hpp"
#include "render/inputs/selection.hpp"
#include "render/tracking/tracker.hpp"
#include "store/store.hpp"

namespace tactile::render {

/// One entry of `watchedResources`.
struct Resource {
  std::string name;
  config::OnError on_error;
  bool on_demand;
  store::Store store;
  /// The objects that have left the store since the last commit.
  std::map<store::ObjectKey, Origin> departed;
  /// By the bytes of a store::Prefix.
  Registry selections;
  Readership readership;

  /// Null unless it is on demand.
  [[nodiscard]] OnDemandSelection* as_on_demand(Collection& selection) const {
    return on_demand ? static_cast<OnDemandSelection*>(&selection) : nullptr;
  }
};

/// What an Origin stands for: a watched object, or with no `resource`, the URL in `key.name`.
struct Source {
  Resource* resource = nullptr;
  store::ObjectKey key;
  Aside aside = Aside::no;
  /// As in the store.
  Value object;

  [[nodiscard]] bool can_isolate() const {
    return resource != nullptr && resource->on_error == config::OnError::isolate;
  }
  [[nodiscard]] ObjectRef ref() const { return {resource == nullptr ? "URL" : resource->name, key}; }
};

/// Everything from outside that templates can read, as collections.
class Inputs {
 public:
  Inputs(const config::Config& config, Tracker& tracker);

  [[nodiscard]] std::map<std::string, Resource, std::less<>>& resources() { return resources_; }
  /// Unless `verbatim`, a stub doesn't replace an object that is read.
  void update(Resource& resource, const store::ChangeSet& changes, bool verbatim = false);
  /// The objects whose index key starts with `prefix`.
  CollectionPointer select(Resource& resource, const store::Prefix& prefix);

  /// Changes with `answer(request)`. Its entry is the body, if there is one.
  CollectionPointer url(const UrlRequest& request);
  void provide(const UrlRequest& request, UrlAnswer answer);
  /// Null if nothing reads it.
  [[nodiscard]] const UrlAnswer* answer(const UrlRequest& request) const;
  Demands take_demands();

  /// Null for the author, and for an object that is long gone.
  [[nodiscard]] const Source* source(Origin origin) const;
  /// As templates see it. Undefined if it is gone, or isn't an object.
  [[nodiscard]] const Value& object(Origin origin) const;
  /// The same, or the version that is held back.
  [[nodiscard]] const Value& latest(Origin origin) const;
  /// The author's if there is no such object.
  [[nodiscard]] Origin origin_of(const ObjectRef& ref) const;
  /// Whether `a` was created before `b`. Names settle a tie, and the author is oldest.
  [[nodiscard]] bool older(Origin a, Origin b) const;

  void set_aside(Origin origin, Aside aside, std::optional<Error> reason);
  [[nodiscard]] std::optional<Error> rejection(Origin origin) const;
  /// Holds the text of the rejection, or nothing.
  CollectionPointer verdict(Origin origin);

  /// Shows templates the object as it was at the last `commit`. False if that changes nothing.
  bool hold(Origin origin);
  void release(Origin origin);

  /// The objects that came, went or were set aside since the last call, and not since forgotten.
  std::set<Origin> take_news() { return std::exchange(news_, {}); }
  /// After a render that succeeded: forgets old versions and deleted objects.
  void commit();
  [[nodiscard]] bool has_committed() const { return has_committed_; }

 private:
  struct Url {
    Origin origin = kAuthor;
    CollectionPointer collection;
    UrlAnswer answer;
  };

  Origin add_source(Source source);
  void apply(Resource& resource, const store::ChangeSet& changes);
  void publish(Origin origin, const Value& before);
  [[nodiscard]] Entry entry_of(Origin origin) const;

  Tracker& tracker_;
  std::map<std::string, Resource, std::less<>> resources_;
  std::unordered_map<Origin, Source> sources_;
  Origin last_origin_ = kAuthor;
  /// Of the objects that changed since the last commit.
  boost::unordered_flat_map<Origin, Value> committed_versions_;
  /// Of the objects that are held.
  std::map<Origin, Value> latest_versions_;
  std::map<Origin, Error> rejections_;
  bool has_committed_ = false;
  std::set<Origin> news_;
  Registry verdicts_;
  std::map<UrlRequest, Url> urls_;
  std::map<UrlRequest, bool> url_demands_;
};

}  // namespace tactile::render
