#include "kube/watcher.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace tactile::kube {
namespace {

/// Ten times the largest object that etcd takes by default.
constexpr std::size_t kMaxEventBytes = std::size_t{16} << 20;
/// A server that ends watches sooner than this gets a pause before the next.
constexpr auto kHealthyWatch = std::chrono::milliseconds(500);
/// The server gives up on a list after a minute.
constexpr auto kListTimeout = std::chrono::seconds(70);

/// The server sends the annotation that a stub lacks, so such pages are sized by their bytes.
constexpr std::size_t kFirstStubPage = 20;
/// Small objects may be followed by large ones.
constexpr std::size_t kLargestStubPage = 64;
constexpr std::size_t kStubPageBytes = std::size_t{1} << 20;

/// Gives the items of a list the `kind` and `apiVersion` that built-in kinds have only in watch
/// events, and in the same place: first.
class TypeRestorer {
 public:
  explicit TypeRestorer(const Value& list) : api_version_(list["apiVersion"]) {
    std::string_view kind = list["kind"].as_string();
    if (kind.ends_with("List")) kind.remove_suffix(4);
    kind_ = kind;
  }

  Value restore(const Value& item) {
    if (!item["kind"].is_undefined()) return item;
    std::vector<Value> values{kind_, api_version_};
    values.insert(values.end(), item.values().begin(), item.values().end());
    Value& shape = shapes_[item.keys().data()];
    if (shape.is_undefined()) {
      std::vector<std::pair<Value, Value>> members{{"kind", nullptr}, {"apiVersion", nullptr}};
      for (const Value& key : item.keys()) members.emplace_back(key, nullptr);
      shape = Value::map(members);
    }
    return shape.keys().size() == values.size() ? Value::map_like(shape, values) : item;
  }

 private:
  Value kind_;
  Value api_version_;
  /// Items that shared their keys still do.
  std::map<const Value*, Value> shapes_;
};

std::string_view version_of(const Value& object) { return object["metadata"]["resourceVersion"].as_string(); }

}  // namespace

Value stub_of(const Value& object) {
  Value metadata = object["metadata"].without("managedFields");
  if (const Value& annotations = metadata["annotations"]; annotations.is_map()) {
    metadata =
        metadata.with("annotations", annotations.without("kubectl.kubernetes.io/last-applied-configuration"));
  }
  static const Value kShape = Value::map({{"kind", store::kStubKind}, {"metadata", nullptr}});
  return kShape.with("metadata", std::move(metadata));
}

Watcher::Watcher(Client& client, WatchOptions options, OnChanges on_changes, OnError on_error)
    : client_(client),
      options_(std::move(options)),
      on_changes_(std::move(on_changes)),
      on_error_(std::move(on_error)),
      state_(Listing{}),
      pause_(client.loop()) {
  send();
}

Request Watcher::request() const {
  Request request{
      .verb = Verb::list,
      .resource = options_.resource,
      .object = {.ns = options_.ns},
      .query = {{"labelSelector", options_.label_selector}, {"fieldSelector", options_.field_selector}},
      .timeout = kListTimeout};
  if (const auto* listing = std::get_if<Listing>(&state_)) {
    request.metadata_only = options_.lists_stubs;
    request.query["limit"] = std::to_string(page_size(*listing));
    request.query["continue"] = listing->next_page;
    return request;
  }
  request.verb = Verb::watch;
  request.query["resourceVersion"] = std::get<Watching>(state_).resource_version;
  request.query["allowWatchBookmarks"] = "true";
  request.query["timeoutSeconds"] = std::to_string(options_.watch_duration.count());
  request.timeout = std::chrono::milliseconds(options_.watch_duration) * 5 / 4;
  return request;
}

std::size_t Watcher::page_size(const Listing& listing) const {
  const auto most = static_cast<std::size_t>(options_.page_size);
  return options_.lists_stubs ? std::min(listing.limit == 0 ? kFirstStubPage : listing.limit, most) : most;
}

// The state changes only after its call has ended or been dropped, so callbacks may refer to it.
void Watcher::send() {
  if (auto* listing = std::get_if<Listing>(&state_)) {
    call_ = client_.send(request(), [this, listing](const auto& body) {
      body ? on_page(*listing, *body) : retry(body.error());
    });
    return;
  }
  auto& watching = std::get<Watching>(state_);
  watching.partial_line.clear();
  watching.opened = net::Clock::now();
  ++watching.requests;
  call_ = client_.send(
      request(), [this, &watching](const auto& end) { end ? on_stream_end(watching) : retry(end.error()); },
      [this, &watching](std::string_view bytes) { on_stream(watching, bytes); });
}

void Watcher::on_page(Listing& listing, std::string_view body) {
  const auto page = reader_.parse(body);
  if (!page) return retry(ApiError::of(request(), page.error().message));
  // Some other server's JSON must not pass for an empty list, which would delete every route.
  if (version_of(*page).empty())
    return retry(ApiError::of(request(), "the answer is no list that can be watched"));

  TypeRestorer types(*page);
  for (const Value& item : (*page)["items"].items()) {
    listing.listed.objects[store::ObjectKey::of(item)] =
        options_.lists_stubs ? stub_of(item) : types.restore(item);
  }
  absent_ = false;
  listing.limit = std::min(kLargestStubPage, 1 + (page_size(listing) * kStubPageBytes / body.size()));
  listing.next_page = (*page)["metadata"]["continue"].as_string();
  if (listing.next_page.empty()) {
    on_changes_(std::move(listing.listed));
    state_ = Watching{.resource_version = std::string(version_of(*page))};
  }
  send();
}

void Watcher::on_stream(Watching& watching, std::string_view bytes) {
  store::ChangeSet changes;
  Result<void, ApiError> read;
  for (std::size_t end = 0; read && (end = bytes.find('\n')) != std::string_view::npos;) {
    const std::string_view line = bytes.substr(0, end);
    read = read_event(watching, watching.partial_line.empty() ? line : watching.partial_line.append(line),
                      changes);
    watching.partial_line.clear();
    bytes.remove_prefix(end + 1);
  }
  if (!changes.objects.empty()) on_changes_(std::move(changes));
  if (!read) return retry(read.error());

  watching.partial_line += bytes;
  if (watching.partial_line.size() > kMaxEventBytes) {
    retry(ApiError::of(request(), fmt::format("an event is larger than {} bytes", kMaxEventBytes)));
  }
}

Result<void, ApiError> Watcher::read_event(Watching& watching, std::string_view line,
                                           store::ChangeSet& changes) {
  const auto unreadable = [this](std::string_view cause) {
    ApiError error = ApiError::of(request(), cause);
    // Watching on from the same version would meet the same event.
    error.needs_fresh_list = true;
    return std::unexpected(std::move(error));
  };
  const auto event = reader_.parse(line);
  if (!event) return unreadable(event.error().message);
  const std::string_view type = (*event)["type"].as_string();
  const Value& object = (*event)["object"];
  if (type == "ERROR") return std::unexpected(ApiError::of_status(request(), object));
  if (version_of(object).empty()) return unreadable("an event has no resourceVersion");

  if (type == "BOOKMARK") {
    if (options_.on_quiet) options_.on_quiet();
  } else if (type == "DELETED") {
    changes.objects[store::ObjectKey::of(object)] = Value();
  } else {
    changes.objects[store::ObjectKey::of(object)] = object;
  }
  watching.resource_version = version_of(object);
  options_.backoff.reset();
  return {};
}

void Watcher::on_stream_end(const Watching& watching) {
  if (net::Clock::now() - watching.opened < kHealthyWatch) {
    return retry(ApiError::of(request(), "the server ended the watch at once"));
  }
  options_.backoff.reset();
  if (options_.on_quiet) options_.on_quiet();
  send();
}

void Watcher::retry(const ApiError& error) {
  call_.reset();
  if (options_.optional && error.code == kNotFound) {
    if (!std::exchange(absent_, true)) on_changes_({.complete = true});
    if (options_.on_quiet) options_.on_quiet();
    state_ = Listing{};
    return pause_.start(options_.look_again, [this] { send(); });
  }
  on_error_(error);
  if (error.needs_fresh_list) {
    // After an outage the server is back, so list soon. One that refuses a fresh list's version isn't well.
    const auto* watching = std::get_if<Watching>(&state_);
    if (watching != nullptr && watching->requests > 1) options_.backoff.reset();
    state_ = Listing{};
  } else if (std::holds_alternative<Watching>(state_) && options_.backoff.failing() &&
             error.code != kTooManyRequests) {
    // After an outage, etcd may be a restored one. A watch from a version that it hasn't reached is just
    // silent.
    state_ = Listing{};
  }
  pause_.start(std::max<Backoff::Duration>(options_.backoff.next(), error.retry_after), [this] { send(); });
}

}  // namespace tactile::kube
