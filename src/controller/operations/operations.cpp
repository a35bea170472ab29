#include "controller/operations/operations.hpp"

#include "controller/operations/commentator.hpp"
#include "controller/operations/metrics.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "net/probes.hpp"

namespace tactile::controller {
namespace {

using net::HttpServer;

HttpServer::Response as_json(const Value& value) { return {200, to_json(value) + "\n", "application/json"}; }

Value describe(const std::deque<Cycle>& cycles) {
  std::vector<Value> described;
  described.reserve(cycles.size());
  for (const Cycle& cycle : cycles) {
    described.push_back(Value::map({{"cycle", cycle.id},
                                    {"cause", cycle.cause},
                                    {"reloadReason", cycle.reload_reason},
                                    {"renderMs", in_milliseconds(cycle.render)},
                                    {"parseMs", in_milliseconds(cycle.parse)},
                                    {"checkMs", in_milliseconds(cycle.check)},
                                    {"deployMs", in_milliseconds(cycle.deploy)},
                                    {"totalMs", in_milliseconds(cycle.total)}}));
  }
  return Value::list(described);
}

/// Names and sizes only, since any file may hold a secret.
Value describe(const FileSet& files) {
  std::vector<std::pair<Value, Value>> sizes;
  for (const auto& [path, chunks] : files.files()) {
    std::size_t size = 0;
    for (const auto& [key, text] : chunks) size += text.size();
    sizes.emplace_back(path, size);
  }
  return Value::map(sizes);
}

}  // namespace

class Operations::Parts : public Component {
 public:
  Parts(Context& context, Options options)
      : Component(context),
        options_(std::move(options)),
        commentator_(context, options_.trace),
        overview_(context, options_.identity),
        metrics_(context),
        history_(context, {.on_deployed =
                               [this](const Cycle& cycle) {
                                 EventCommentator::report(cycle);
                                 metrics_.observe(cycle);
                               },
                           .on_caught_up = [](const auto& answer) { EventCommentator::report(answer); }}) {
    if (options_.listen_at_once) listen(options_.overrides.applied_to({}));
    on<GenerationStartedEvent>([this](const auto& event) {
      if (!probes_) listen(event.data.config->controller);
    });
    on<ConfigActivatedEvent>([this](const auto& event) { listen(event.data.config->controller); });
  }

 private:
  void listen(const config::ControllerSettings& ports) {
    const bool first = !probes_;
    const auto move = [&](std::unique_ptr<HttpServer>& server, const char* field, const char* address,
                          int port, HttpServer::Handler handler) {
      if (server && server->port() == port) return;
      auto opened = HttpServer::listen(context().loop(), address, port, std::move(handler));
      if (opened) {
        server = *std::move(opened);
      } else if (first) {
        bus().publish(
            ControllerShutdownEvent{"start-up failed", {opened.error().within("controller.{}", field)}});
      } else {
        log::error("a port stays as it was", {{"field", field}, {"error", opened.error().message}});
      }
    };
    move(probes_, "healthzPort", "", ports.healthz_port, net::answer_probes(options_.ready));
    move(exporter_, "metricsPort", "", ports.metrics_port,
         [this](const auto& request, const auto& respond) { respond(answer_scrape(request.path)); });
    move(debug_, "debugPort", "127.0.0.1", ports.debug_port,
         [this](const auto& request, const auto& respond) { respond(answer_debug(request.path)); });
  }

  HttpServer::Response answer_scrape(const std::string& path) {
    if (path != "/metrics") return {404, "not found\n"};
    return metrics_.scrape(overview_.standing(), *options_.shipped);
  }

  [[nodiscard]] HttpServer::Response answer_debug(const std::string& path) const {
    if (path == "/debug/status") return as_json(overview_.standing().to_value());
    if (path == "/debug/cycles") return as_json(describe(history_.cycles()));
    if (path == "/debug/files") return as_json(describe(*options_.shipped));
    return {404, "there are /debug/status, /debug/cycles and /debug/files\n"};
  }

  Options options_;
  EventCommentator commentator_;
  Overview overview_;
  Metrics metrics_;
  CycleHistory history_;
  std::unique_ptr<HttpServer> probes_;
  std::unique_ptr<HttpServer> exporter_;
  std::unique_ptr<HttpServer> debug_;
};

Operations::Operations(Context& context, Options options)
    : parts_(std::make_unique<Parts>(context, std::move(options))) {}

Operations::~Operations() = default;

}  // namespace tactile::controller
