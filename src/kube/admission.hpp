#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kube/api.hpp"
#include "net/http_server.hpp"

/// The server's side of `admission.k8s.io/v1`.
namespace tactile::kube {

struct Review {
  enum class Operation : std::uint8_t { create, update, remove };

  Operation operation = Operation::create;
  Resource resource;
  /// Undefined for a deletion.
  Value object;
  /// Undefined for a creation.
  Value old_object;
};

struct Verdict {
  /// Why the write is refused; empty if it isn't.
  std::string denial;
  /// The user sees them either way.
  std::vector<std::string> warnings;

  static Verdict allow() { return {}; }
  template <typename... Args>
  static Verdict deny(fmt::format_string<Args...> reason, Args&&... args) {
    const std::string text = fmt::format(reason, std::forward<Args>(args)...);
    return {text.empty() ? "no reason was given" : text};
  }
};

/// To be called once, now or later, on the server's loop.
using Decide = std::function<void(const Verdict&)>;
using Reviewer = std::function<void(const Review&, const Decide&)>;

/// Answers each AdmissionReview through the reviewer of its path. `find` gives null for an unknown one.
net::HttpServer::Handler answer_reviews(std::function<Reviewer(const std::string& path)> find);

}  // namespace tactile::kube
