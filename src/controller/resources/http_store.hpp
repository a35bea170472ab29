#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "config/config.hpp"
#include "controller/component.hpp"
#include "controller/events/resources.hpp"
#include "controller/resources/url_memory.hpp"
#include "kube/backoff.hpp"
#include "kube/client.hpp"
#include "net/download.hpp"

namespace tactile::controller {

/// Fetches the URLs that templates read, each at its own interval, and publishes what is new.
class HTTPStore : public Component {
 public:
  /// The Secrets that `auth` names are in `ns`.
  HTTPStore(Context& context, kube::Client& client, const config::Config& config, std::string ns,
            UrlMemory inherited);

  [[nodiscard]] const UrlMemory& memory() const { return memory_; }

 private:
  struct Source {
    Source(net::EventLoop& loop, std::chrono::milliseconds interval);

    net::Timer timer;
    kube::Backoff retries;
    /// For content that is fetched and then refused.
    kube::Backoff retrials;
    net::Timer patience;
    kube::Client::Handle secret;
    std::optional<net::Download> download;
    /// Of the content last published.
    std::string etag;
    std::string digest;
    /// The last one published, until a fetch succeeds.
    std::string error;
  };
  using Entry = std::pair<const render::UrlRequest, Source>;

  void follow(const Event<DemandsChangedEvent>& event);
  void start(Entry& entry);
  void refresh(Entry& entry);
  void download(Entry& entry, const Value& secret_data);
  void end_download(const render::UrlRequest& request);
  void succeed(Entry& entry, const net::HttpResponse& response);
  void report(Entry& entry, const net::Download::Failure& failure);

  kube::Client& client_;
  std::string ns_;
  std::set<std::string> allowed_origins_;
  UrlMemory inherited_;
  UrlMemory memory_;
  std::map<render::UrlRequest, Source> sources_;
  /// Those with outside text that are being downloaded, and that wait for their turn.
  std::set<render::UrlRequest> under_way_;
  std::deque<std::pair<render::UrlRequest, Value>> waiting_;
};

}  // namespace tactile::controller
