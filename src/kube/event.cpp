#include "kube/event.hpp"

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "kube/conditions.hpp"

namespace tactile::kube {
namespace {

/// The API's limit for an Event's note.
constexpr std::size_t kMaxMessageBytes = 1024;

std::string shortened(std::string text) {
  constexpr std::string_view kEllipsis = "...";
  if (text.size() <= kMaxMessageBytes) return text;
  std::size_t end = kMaxMessageBytes - kEllipsis.size();
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;  // Inside a character.
  return text.substr(0, end).append(kEllipsis);
}

}  // namespace

Request warning_event(const Value& object, std::string_view reason, std::string message) {
  const Value& metadata = object["metadata"];
  const Value reference = Value::map({{"apiVersion", object["apiVersion"]},
                                      {"kind", object["kind"]},
                                      {"namespace", metadata["namespace"]},
                                      {"name", metadata["name"]},
                                      {"uid", metadata["uid"]}});
  message = shortened(std::move(message));
  const std::string name =
      "tactile." + sha256(to_json(Value::list({reference, reason, message}))).substr(0, 32);
  const std::string_view ns = metadata["namespace"].as_string();
  const std::string now = timestamp_now();
  return {.verb = Verb::create,
          .resource = {"v1", "events"},
          .object = {.ns = std::string(ns.empty() ? "default" : ns)},
          .body = to_json(Value::map({{"apiVersion", "v1"},
                                      {"kind", "Event"},
                                      {"metadata", Value::map({{"name", name}})},
                                      {"involvedObject", reference},
                                      {"type", "Warning"},
                                      {"reason", reason},
                                      {"message", message},
                                      {"source", Value::map({{"component", "tactile"}})},
                                      {"firstTimestamp", now},
                                      {"lastTimestamp", now},
                                      {"count", 1}}))};
}

}  // namespace tactile::kube
