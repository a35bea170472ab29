#pragma once

#include <map>
#include <string>
#include <tuple>

#include "render/demands.hpp"

namespace tactile::controller {

/// The last good content of a generation's URLs, for its successor to start with.
class UrlMemory {
 public:
  void keep(const render::UrlRequest& request, const Value& body) { bodies_[key_of(request)] = body; }
  void forget(const render::UrlRequest& request) { bodies_.erase(key_of(request)); }
  /// For a successor that allows other origins.
  void forget_restricted() {
    std::erase_if(bodies_, [](const auto& entry) { return std::get<bool>(entry.first); });
  }
  /// Undefined if there is none.
  [[nodiscard]] Value find(const render::UrlRequest& request) const {
    const auto found = bodies_.find(key_of(request));
    return found == bodies_.end() ? Value() : found->second;
  }

 private:
  using Key = std::tuple<std::string, std::string, bool>;
  static Key key_of(const render::UrlRequest& request) {
    return {request.url, request.auth_secret, request.restricted};
  }

  std::map<Key, Value> bodies_;
};

}  // namespace tactile::controller
