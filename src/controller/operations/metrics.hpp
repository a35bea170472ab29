#pragma once

#include <memory>
#include <string>

#include "controller/component.hpp"
#include "controller/operations/cycle_history.hpp"
#include "controller/operations/overview.hpp"
#include "net/http_server.hpp"

namespace tactile::controller {

/// Counts events, for Prometheus. docs/operations.md lists the series.
class Metrics : public Component {
 public:
  explicit Metrics(Context& context);
  ~Metrics();

  void observe(const Cycle& deployed);
  /// Gauges are worked out now, so that they cost a change nothing.
  net::HttpServer::Response scrape(const Standing& standing, const FileSet& shipped);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A reload's reason as one of a few labels.
std::string_view kind_of_reload(std::string_view reason);

}  // namespace tactile::controller
