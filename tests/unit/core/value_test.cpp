#include "core/value.hpp"

#include <random>

#include "core/file_delta.hpp"
#include "core/helpers.hpp"
#include "core/json_path.hpp"

namespace tactile {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Value, ReadingNeverFails) {
  const Value object = yaml("{a: {b: text}, list: [1]}");
  EXPECT_EQ(object["a"]["b"].as_string(), "text");
  EXPECT_TRUE(object["x"]["y"].is_undefined());
  EXPECT_TRUE(object["list"]["b"].is_undefined());
  EXPECT_EQ(object["a"].as_string(), "");
  EXPECT_EQ(object["a"]["b"].as_int(), 0);
  EXPECT_TRUE(object["a"].items().empty());
  EXPECT_TRUE(object["list"].keys().empty());
}

TEST(Value, StringsOfEveryLengthSurviveCopyAndMove) {
  for (std::string text; text.size() < 40; text += static_cast<char>(text.size())) {
    Value original = text;
    const Value copy = original;
    const Value moved = std::move(original);
    EXPECT_EQ(copy.as_string(), text);
    EXPECT_EQ(moved.as_string(), text);
  }
}

TEST(Value, EqualityIgnoresWhatIdentityDoesNot) {
  const std::vector<std::pair<Value, Value>> pairs = {{1, 1.0},
                                                      {true, 1},
                                                      {0.0, -0},
                                                      {yaml("{a: 1, b: 2}"), yaml("{b: 2, a: 1}")},
                                                      {"text", Value("text").with_origin(7)}};
  for (const auto& [a, b] : pairs) {
    EXPECT_EQ(a, b);
    EXPECT_EQ(a.hash(), b.hash());
    EXPECT_FALSE(identical(a, b));
  }
  EXPECT_NE(Value("1"), Value(1));
  EXPECT_NE(Value(nullptr), Value());
  EXPECT_NE(yaml("[1, 2]"), yaml("[2, 1]"));
  EXPECT_TRUE(identical(yaml("{a: [1, x]}"), yaml("{a: [1, x]}")));
}

TEST(Value, CopiesWithChangesLeaveTheOriginalAndItsShape) {
  const Value original = yaml("{a: 1, b: 2}");
  EXPECT_EQ(to_json(original.with("a", 3)), R"({"a":3,"b":2})");
  EXPECT_EQ(to_json(original.with("c", 3)), R"({"a":1,"b":2,"c":3})");
  EXPECT_EQ(to_json(original.without("a")), R"({"b":2})");
  EXPECT_EQ(to_json(original), R"({"a":1,"b":2})");
}

TEST(Value, EditsInPlaceReachEveryCopyAndOutgrowTheirRoom) {
  const Value map = Value::map();
  const Value list = Value::list();
  const Value both = Value::list({map, list});
  map.set_edit_mark(1);
  list.set_edit_mark(1);
  for (int i = 0; i < 100; ++i) {
    map.set_in_place(fmt::format("key {}", i), i);
    list.append_in_place(i);
  }
  for (int i = 0; i < 100; ++i) {
    EXPECT_EQ(both.items()[0][fmt::format("key {}", i)].as_int(), i);
    EXPECT_EQ(both.items()[1].items()[i].as_int(), i);
  }
  EXPECT_EQ(map.find("key 100"), nullptr);
}

TEST(Value, OriginsCoverChildrenAndPartsOfStrings) {
  const Value object = yaml("{a: x}").with_origin(3);
  EXPECT_EQ(object.inherit(object["a"]).origin(), 3U);
  const std::vector<OutsideSpan> part = {{1, 2, 5}};
  EXPECT_THAT(Value::mixed_string("abc", part).outside_spans(), ElementsAre(part[0]));
  const std::vector<OutsideSpan> whole = {{0, 3, 5}};
  EXPECT_EQ(Value::mixed_string("abc", whole).origin(), 5U);
}

std::string select(std::string_view path, const Value& root) {
  auto found = must(JsonPath::parse(path)).select(root);
  return to_json(Value::list(found));
}

TEST(JsonPath, SelectsInEveryNotation) {
  const Value root = yaml("{labels: {a.io/b: x}, ports: [{name: p}, {}, {name: q}]}");
  for (const char* path :
       {"labels['a.io/b']", R"(labels["a.io/b"])", R"(labels.a\.io/b)", "{.labels.*}", "$.labels[*]"}) {
    EXPECT_EQ(select(path, root), R"(["x"])") << path;
  }
  EXPECT_EQ(select("ports[*].name", root), R"(["p","q"])");
  EXPECT_EQ(select("ports[-1].name", root), R"(["q"])");
  for (const char* path : {"ports[3]", "ports[-4]", "ports.name", "labels[0]", "none.at.all"}) {
    EXPECT_EQ(select(path, root), "[]") << path;
  }
}

TEST(JsonPath, ErrorsSayWhatAndWhere) {
  EXPECT_EQ(error_of(JsonPath::parse("a.b[0")), R"(invalid JSONPath "a.b[0": expected ']' at character 6)");
  EXPECT_THAT(error_of(JsonPath::parse("a[?(@.b)]")), HasSubstr("filters aren't supported"));
  for (const char* path : {"", "$", "a.", "a..b", "a[]", "a['b]", "a[1:2]", "a b", "a[0]b", "{.a", "a,b"}) {
    EXPECT_FALSE(JsonPath::parse(path)) << path;
  }
}

TEST(JsonPath, EraseSharesWhatItLeaves) {
  const Value root = yaml("{keep: [1], rules: [{a: 1, b: 2}, {b: 3}]}");
  const auto erase = [&](std::string_view path) { return must(JsonPath::parse(path)).erase(root); };
  EXPECT_EQ(erase("rules[*].a"), yaml("{keep: [1], rules: [{b: 2}, {b: 3}]}"));
  EXPECT_EQ(erase("rules[0]"), yaml("{keep: [1], rules: [{b: 3}]}"));
  EXPECT_EQ(erase("rules[0].*"), yaml("{keep: [1], rules: [{}, {b: 3}]}"));
  EXPECT_EQ(erase("rules")["keep"].items().data(), root["keep"].items().data());
  EXPECT_EQ(erase("rules[*].none").values().data(), root.values().data());
  EXPECT_EQ(erase("rules").keys().data(), erase("rules").keys().data());
}

TEST(FileSet, JoinsChunksInKeyOrder) {
  FileSet files;
  files.apply({{"a", {.chunks = {{"2", "two\n"}, {"1", "one\n"}}}}, {"empty", {}}});
  EXPECT_EQ(files.text("a"), "one\ntwo\n");
  files.apply({{"a", {.chunks = {{"1", std::nullopt}, {"3", "three\n"}}}}});
  EXPECT_EQ(files.text("a"), "two\nthree\n");
  files.apply({{"a", {.reset = true, .chunks = {{"9", "nine\n"}}}}});
  EXPECT_EQ(files.text("a"), "nine\n");
  files.apply({{"a", {.exists = false}}});
  EXPECT_THAT(files.files(), ElementsAre(testing::Key("empty")));
}

FileDelta random_delta(std::mt19937& random) {
  FileDelta delta;
  for (auto edits = random() % 3; edits > 0; --edits) {
    FileEdit& edit =
        delta[std::to_string(random() % 2)] = {.reset = random() % 4 == 0, .exists = random() % 4 != 0};
    for (auto chunks = random() % 3; chunks > 0; --chunks) {
      auto& chunk = edit.chunks[std::to_string(random() % 3)];
      if (random() % 3 != 0) chunk = fmt::format("{}\n", random());
    }
  }
  return delta;
}

TEST(FileDelta, MergedDeltasAndSnapshotsDoWhatTheStepsDid) {
  std::mt19937 random(1);
  FileSet stepwise;
  for (int round = 0; round < 1000; ++round) {
    FileSet at_once = stepwise;
    FileDelta merged;
    for (int step = 0; step < 4; ++step) {
      const FileDelta delta = random_delta(random);
      stepwise.apply(delta);
      merge(merged, delta);
    }
    at_once.apply(merged);
    ASSERT_EQ(at_once.files(), stepwise.files()) << "round " << round;
    FileSet restored;
    restored.apply(stepwise.snapshot());
    ASSERT_EQ(restored.files(), stepwise.files()) << "round " << round;
  }
}

}  // namespace
}  // namespace tactile
