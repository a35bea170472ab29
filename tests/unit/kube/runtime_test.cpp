#include <gmock/gmock.h>

#include <thread>

#include "core/json.hpp"
#include "core/yaml.hpp"
#include "core/yaml_writer.hpp"
#include "kube/admission.hpp"
#include "kube/fields.hpp"
#include "kube/runtime/work_queue.hpp"
#include "kube/typed/schema.hpp"

namespace tactile::kube {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

struct Part {
  std::string part_name;
  std::uint8_t count = 1;

  static constexpr Note kNotes[] = {{.field = "partName", .description = "Its name.", .required = true}};
};
TACTILE_FIELDS(Part, part_name, count)

struct Machine {
  std::vector<Part> parts;
  std::map<std::string, double> sizes;
  std::optional<bool> on;
  Value anything;

  static constexpr Note kNotes[] = {{.field = "parts", .list_key = "partName"}};
};
TACTILE_FIELDS(Machine, parts, sizes, on, anything)

struct Forgetful {
  int listed = 0;
  std::string forgotten;
};
static_assert(detail::takes<Forgetful>(std::make_index_sequence<2>()),
              "an unlisted member would go unnoticed");

TEST(Typed, RoundTripsWithDefaultsAndWithoutWhatIsUnset) {
  const auto machine = decode<Machine>(
      parse_json(R"({"parts":[{"partName":"a"}],"sizes":{"x":2},"on":null,"other":1})").value());
  EXPECT_EQ(encode(machine.value()),
            parse_json(R"({"parts":[{"partName":"a","count":1}],"sizes":{"x":2}})").value());
}

TEST(Typed, AnErrorNamesTheField) {
  EXPECT_THAT(decode<Machine>(parse_json(R"({"parts":[{},{"count":256}]})").value()).error().message,
              ::testing::StartsWith("parts.1.count: expected an integer within range"));
}

TEST(Typed, TheSchemaFollowsTheTypes) {
  const Value expected = parse_yaml(R"(
type: object
properties:
  parts:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [partName]
    items:
      type: object
      required: [partName]
      properties:
        partName: {type: string, description: Its name.}
        count: {type: integer, format: int64, minimum: 0, maximum: 255, default: 1}
  sizes: {type: object, additionalProperties: {type: number}}
  "on": {type: boolean}
  anything: {x-kubernetes-preserve-unknown-fields: true}
)",
                                    "")
                             .value()
                             .at(0)
                             .value;
  EXPECT_EQ(parse_yaml(to_yaml(std::array{schema_of<Machine>()}), "").value().at(0).value, expected);
}

TEST(Typed, AnEditKeepsWhatTheStructDoesNotKnow) {
  const auto json = [](const char* text) { return parse_json(text).value(); };
  EXPECT_EQ(
      with_edits(
          json(
              R"({"x":1,"gone":1,"conditions":[{"type":"A","status":"True","lastTransitionTime":"t","y":2}]})"),
          json(R"({"gone":1,"conditions":[{"type":"A","status":"True","lastTransitionTime":"t"}]})"),
          json(R"({"conditions":[{"type":"B"},{"type":"A","status":"False","lastTransitionTime":"t"}]})")),
      json(R"({"x":1,"conditions":[{"type":"B"},{"type":"A","status":"False","y":2}]})"));
}

TEST(Yaml, WritesStringsThatStayStrings) {
  const Value tricky =
      Value::list({"yes", "1.0", "null", "a: b", "", "x\ny", Value::list({Value::list({1}), Value::map()})});
  EXPECT_TRUE(identical(parse_yaml(to_yaml(std::array{tricky}), "").value().at(0).value, tricky));
}

TEST(WorkQueue, MergesKeysAndNeverGivesOneOutTwice) {
  WorkQueue queue;
  const Key a{"", "a"};
  const Key b{"", "b"};
  queue.add(a, 1h);
  queue.add(a);
  queue.add(a);
  EXPECT_EQ(queue.take(), a);
  queue.add(a);
  queue.add(b);
  EXPECT_EQ(queue.take(), b);
  queue.finish(a, false);
  EXPECT_EQ(queue.take(), a);
  EXPECT_EQ(queue.size(), 0);

  const std::jthread closer([&] { queue.close(); });
  EXPECT_EQ(queue.take(), std::nullopt);
}

TEST(WorkQueue, AFailingKeyComesLaterEachTime) {
  WorkQueue queue(Backoff(8ms, 1s));
  queue.add({"", "a"});
  const auto start = WorkQueue::Clock::now();
  for (int i = 0; i < 4; ++i) queue.finish(queue.take().value(), true);
  EXPECT_GE(WorkQueue::Clock::now() - start, 4ms + 8ms + 16ms);
}

TEST(Admission, RefusesWhatIsNoReview) {
  const auto handler = answer_reviews([](const std::string& path) -> Reviewer {
    if (path != "/v") return nullptr;
    return [](const Review& review, const Decide& decide) {
      decide({review.resource.to_string(), {"two\nlines"}});
    };
  });
  const auto answer = [&](const std::string& path, const std::string& body) {
    net::HttpServer::Response response;
    handler({"POST", path, body}, [&](auto given) { response = std::move(given); });
    return response;
  };
  const std::string start =
      R"({"apiVersion":"admission.k8s.io/v1","request":{"uid":"u","resource":{"group":"g","resource":"r"},)";
  EXPECT_EQ(answer("/other", "").status, 404);
  EXPECT_EQ(answer("/v", "{").status, 400);
  EXPECT_THAT(answer("/v", start + R"("operation":"UPDATE"}})").body, HasSubstr("holds no object"));
  EXPECT_EQ(
      to_json(parse_json(answer("/v", start + R"("operation":"DELETE","oldObject":{}}})").body)
                  .value()["response"]),
      R"({"uid":"u","allowed":false,"status":{"code":403,"reason":"Forbidden","message":"r.g"},"warnings":["two lines"]})");
}

}  // namespace
}  // namespace tactile::kube
