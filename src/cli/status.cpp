#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "core/json.hpp"
#include "net/http_client.hpp"

namespace tactile::cli {
namespace {

Result<Value> ask(const std::string& address) {
  net::EventLoop loop;
  net::HttpClient client(loop);
  Result<net::HttpResponse> response;
  const auto call = client.send({.url = fmt::format("http://{}/debug/status", address),
                                 .timeout = std::chrono::seconds(5),
                                 .max_response_bytes = std::size_t{256} << 20},
                                [&](auto answer) {
                                  response = std::move(answer);
                                  loop.stop();
                                });
  loop.run();
  if (!response) return fail("no controller answers at {}: {}", address, response.error().message);
  Value standing = parse_json(response->body).value_or(Value());
  if (!standing["identity"].is_string()) return fail("{} is not a controller's debug port", address);
  return standing;
}

/// Reasons quote tenants' text, which must not steer the terminal.
std::string text_of(const Value& value) {
  std::string text(value.as_string());
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

std::string describe(const Value& standing) {
  const Value& config = standing["config"];
  const std::string name = text_of(config["name"]);
  const std::string state = text_of(config["state"]);
  std::string text = fmt::format("Replica:     {}\n", text_of(standing["identity"]));
  text += state == "waiting"
              ? "Config:      none is in use yet\n"
              : fmt::format("Config:      {} ({})\n", name.empty() ? "the built-in default" : name, state);
  for (const Value& error : config["errors"].items()) text += fmt::format("  {}\n", text_of(error));
  if (standing["cycleError"] != "") text += fmt::format("Failing:     {}\n", text_of(standing["cycleError"]));
  text += fmt::format("Leader:      {}{}\n", standing["leader"] == "" ? "none" : text_of(standing["leader"]),
                      standing["leading"].as_bool() ? " (this replica)" : "");
  text += fmt::format("Pods:        {}\n", standing["pods"].items().size());
  for (const Value& pod : standing["pods"].items()) {
    const std::string line =
        fmt::format("  {:<30} {:<16} {:<8} {:<11} {}", text_of(pod["name"]), text_of(pod["address"]),
                    text_of(pod["haproxy"]), text_of(pod["state"]), text_of(pod["error"]));
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  text += fmt::format("Rejections:  {}\n", standing["rejections"].items().size());
  for (const Value& rejection : standing["rejections"].items()) {
    text += fmt::format("  {}: {}\n", text_of(rejection["object"]), text_of(rejection["reason"]));
  }
  return text;
}

}  // namespace

int status(const StatusOptions& options) {
  const auto standing = ask(options.address);
  if (!standing) return report({standing.error()});
  const Result<> printed = print(options.json ? to_json(*standing) + "\n" : describe(*standing));
  return printed ? 0 : report({printed.error()});
}

}  // namespace tactile::cli
