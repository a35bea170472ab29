#include <cmath>
#include <random>

#include "core/helpers.hpp"

namespace tactile {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST(Json, RoundTrips) {
  const std::string text =
      R"({"a":[1,-2,0.5,1.0,1e+100,true,null,{},[]],"é\n":"a long string with \"quotes\" and \u0001","max":9223372036854775807})";
  EXPECT_EQ(to_json(must(parse_json(text))), text);
  EXPECT_EQ(must(parse_json(R"("\ud83d\ude00\/")")), "😀/");
  EXPECT_EQ(must(parse_json("18446744073709551615")), 0x1p64);
  EXPECT_EQ(to_json(must(parse_json(R"({"a":1,"b":2,"a":3})"))), R"({"a":3,"b":2})");
}

TEST(Json, IsYamlToo) {
  const Value text = "\u0080\u0085\u009f\u00a0\xef\xbf\xbe\xef\xbf\xbf";
  EXPECT_EQ(must(parse_yaml(to_json(text), "f")).at(0).value, text);
}

TEST(Json, RealsComeBackExactly) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const auto real = std::bit_cast<double>(random());
    if (std::isfinite(real)) ASSERT_EQ(must(parse_json(to_json(real))).as_real(), real);
  }
}

TEST(Json, DocumentsShareKeysAndStrings) {
  JsonReader reader;
  const Value a = must(reader.parse(R"({"apiVersion":"networking.k8s.io/v1","n":1})"));
  const Value b = must(reader.parse(R"({"apiVersion":"networking.k8s.io/v1","n":2})"));
  EXPECT_EQ(a.keys().data(), b.keys().data());
  EXPECT_EQ(static_cast<const void*>(a["apiVersion"].as_string().data()), b["apiVersion"].as_string().data());
  EXPECT_EQ(b["n"], 2);
}

TEST(Json, MoreShapesThanTheCacheHolds) {
  JsonReader reader;
  for (int i = 0; i < 3000; ++i) {
    const std::string text = fmt::format(R"({{"{:{}}":{}}})", i, i % 1200 + 1, i);
    ASSERT_EQ(to_json(must(reader.parse(text))), text);
  }
}

TEST(Json, AReaderOutlivesErrors) {
  JsonReader reader;
  for (const char* text : {"", R"({"a":[1,"b\n)", "{} {}", "[1,]", "\"\xff\"", "nan"}) {
    EXPECT_THAT(error_of(reader.parse(text)), HasSubstr("invalid JSON")) << text;
    EXPECT_EQ(to_json(must(reader.parse(" {\"x\":\"y\"}\n"))), R"({"x":"y"})");
  }
  EXPECT_THAT(error_of(reader.parse("{\n  oops")), StartsWith("line 2:3: "));
}

TEST(Json, DepthIsLimited) {
  EXPECT_TRUE(parse_json(std::string(256, '[') + std::string(256, ']')));
  EXPECT_THAT(error_of(parse_json(std::string(257, '[') + std::string(257, ']'))), HasSubstr("256 levels"));
}

TEST(Json, WhatJsonCannotHoldStillGivesJson) {
  EXPECT_EQ(to_json(Value::list({Value(), NAN, INFINITY, Value::make<Object>()})), "[null,null,null,null]");
  EXPECT_EQ(to_json(Value::map({{"gone", Value()}, {1, 2}, {Value::list({"a"}), 3}})),
            R"({"1":2,"[\"a\"]":3})");
  const Value cycle = Value::map();
  cycle.set_edit_mark(1);
  cycle.set_in_place("self", cycle);
  EXPECT_EQ(to_json(cycle), R"({"self":null})");
  cycle.set_in_place("self", nullptr);

  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    std::string bytes(6, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random() | (random() & 0x80));
    ASSERT_TRUE(parse_json(to_json(bytes))) << to_json(bytes);
  }
}

std::string yaml_error(std::string_view text) { return error_of(parse_yaml(text, "f")); }

TEST(Yaml, TypesScalarsAsKubectlDoes) {
  EXPECT_EQ(to_json(yaml("[yes, No, on, OFF, y, True, tRUE, ~, null, 'no', !!str 1, !!int '1']")),
            R"([true,false,true,false,true,true,"tRUE",null,null,"no","1",1])");
  EXPECT_EQ(
      to_json(yaml("[0644, 0o17, 0x1F, 0b11, 1_000, +5, -5, 08, 1.0, 1e3, .5, -1.5, -9223372036854775808]")),
      "[420,15,31,3,1000,5,-5,8,1,1000,0.5,-1.5,-9223372036854775808]");
  for (const char* text :
       {"1.2.3", "2024-01-02", "1:30", "0x", "+", "--1", "-inf", "1e", "1e999", "500ms", "_1"}) {
    EXPECT_EQ(yaml(text), text);
  }
  EXPECT_EQ(to_json(yaml("{404: a, on: b, c: , d: !!binary aGk=}")),
            R"({"404":"a","on":"b","c":null,"d":"hi"})");
}

TEST(Yaml, SkipsEmptyDocuments) {
  const auto documents = must(parse_yaml("---\n# nothing\n---\na: 1\n---\n---\n{\"b\": 2}\n...\n", "f"));
  ASSERT_EQ(documents.size(), 2U);
  EXPECT_EQ(documents[1].value["b"], 2);
  EXPECT_EQ(documents[1].place.where.to_string(), "f:7:1");
  EXPECT_TRUE(must(parse_yaml({}, "f")).empty());
}

TEST(Yaml, OwnKeysWinOverMergedOnesAndEarlierOverLater) {
  const Value root = yaml("a: &a {p: 1, q: 1}\nb: &b {q: 2, r: 2}\nc: {p: 3, <<: [*a, *b]}\nd: {'<<': *a}");
  EXPECT_EQ(root["c"], yaml("{p: 3, q: 1, r: 2}"));
  EXPECT_EQ(root["d"]["<<"], root["a"]);
}

TEST(Yaml, ErrorsNameThePlace) {
  EXPECT_EQ(yaml_error("a: 1\nb: 2\na: 3"), "f:3:1: duplicate key 'a', first on line 1");
  EXPECT_THAT(yaml_error("a: 'open\nb: 2\n"), HasSubstr("quoted scalar from line 1"));
  EXPECT_THAT(yaml_error("a:\n\tb: 1"), StartsWith("f:2:1: invalid YAML"));
  EXPECT_THAT(yaml_error("a: 1\nb: caf\xe9 x"), StartsWith("f:2: not readable as UTF-8"));
  EXPECT_THAT(yaml_error("a: &a [*a]"), StartsWith("f:1:8: no anchor"));
  EXPECT_THAT(yaml_error("a: &a 1\n---\nb: *a"), StartsWith("f:3:4: no anchor"));
  EXPECT_THAT(yaml_error("a: {{ name }}"), StartsWith("f:1:5: a key must be a string"));
  EXPECT_THAT(yaml_error("a: !important"), StartsWith("f:1:4: this tag"));
  EXPECT_THAT(yaml_error("<<: 1"), StartsWith("f:1:1: << takes a mapping"));
  EXPECT_THAT(yaml_error("a: .inf"), StartsWith("f:1:4: Kubernetes has no number"));
}

TEST(Yaml, ErrorsNameCharactersThatAreHardToSee) {
  EXPECT_THAT(yaml_error("a:\n\tb: 1"), HasSubstr("not tabs"));
  EXPECT_THAT(yaml_error("```yaml\na: 1"), HasSubstr("Markdown fence"));
  for (const char* text : {"a:\n  b:\u00A0x", "a:\u00A0x\nb: 1", "a:\n\u00A0\u00A0b: 1"}) {
    EXPECT_THAT(yaml_error(text), HasSubstr("no-break space")) << text;
  }
  EXPECT_EQ(yaml("[10\u00A0km, 'a:\u00A0b']"), Value::list({"10\u00A0km", "a:\u00A0b"}));
}

TEST(Yaml, AliasesAndDepthHaveBudgets) {
  std::string laughs = "a0: &a0 x\n";
  for (int i = 1; i < 30; ++i) laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(yaml_error(laughs), HasSubstr("aliases expand"));
  const auto nest = [](int depth, const char* core) {
    return std::string(depth, '[') + core + std::string(depth, ']');
  };
  EXPECT_EQ(yaml_error(nest(256, "1")), "no error");
  EXPECT_THAT(yaml_error(nest(100'000, "1")), HasSubstr("256 levels"));
  EXPECT_THAT(yaml_error("- &a " + nest(200, "1") + "\n- " + nest(200, "*a")), HasSubstr("256 levels"));
}

TEST(Yaml, ValuesAndPlacesSurviveBomCrlfAndUtf16) {
  const std::string clean =
      "a:\n  block: |\n\n     one\n       two\n  set: |2\n      deep\n  quoted: 'x'\n  escaped: \"x\\ny\"\n";
  std::string crlf = "\xEF\xBB\xBF";
  std::string utf16 = "\xFF\xFE";
  for (const char c : clean) {
    crlf += c == '\n' ? "\r\n" : std::string(1, c);
    utf16 += {c, '\0'};
  }
  for (const std::string& text : {clean, crlf, utf16}) {
    const YamlDocument document = must(parse_yaml(text, "f", true)).at(0);
    EXPECT_EQ(document.value["a"]["block"], "\none\n  two\n");
    const auto& places = document.place.children.at("a").children;
    EXPECT_EQ(places.at("block").where.to_string(), "f:2:3");
    EXPECT_EQ(places.at("block").content.to_string(), "f:3:6");
    EXPECT_EQ(places.at("set").content.to_string(), "f:7:5");
    EXPECT_EQ(places.at("quoted").content.to_string(), "f:8:12");
    EXPECT_EQ(places.at("escaped").content.to_string(), "f:9:12 (text):1:1");
  }
}

}  // namespace
}  // namespace tactile
