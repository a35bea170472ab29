#include "store/store.hpp"

#include "core/helpers.hpp"

namespace tactile::store {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Store make_store(std::initializer_list<std::string_view> index_by) {
  std::vector<JsonPath> paths;
  for (const std::string_view path : index_by) paths.push_back(must(JsonPath::parse(path)));
  return {paths, {must(JsonPath::parse("status"))}};
}

ChangeSet put(const std::string& name, std::string_view rest, int version = 1) {
  const Value metadata = Value::map({{"namespace", "ns"}, {"name", name}, {"resourceVersion", version}});
  return {.objects = {{{"ns", name}, yaml(rest).with("metadata", metadata)}}};
}

Prefix prefix_of(std::initializer_list<Value> values) {
  Prefix prefix;
  for (const Value& value : values) prefix.extend(value);
  return prefix;
}

std::string names(Store& store, std::initializer_list<Value> prefix) {
  std::string names;
  for (const Store::Item* item : store.find(prefix_of(prefix))) names += item->first.name;
  return names;
}

/// "+a" is new, "~a" changed, "-a" gone.
std::string summary(const std::vector<Change>& changes) {
  std::string text;
  for (const auto& [key, before, after] : changes) {
    text += (before.object.is_undefined() ? "+" : (after == nullptr ? "-" : "~")) + key.name;
  }
  return text;
}

TEST(Store, OnlyVisibleChangesCount) {
  Store store = make_store({"metadata.name"});
  EXPECT_EQ(summary(store.apply(put("a", "{spec: {p: 1, q: 2}, status: 1}"))), "+a");
  EXPECT_EQ(store.get({"ns", "a"}).object, yaml("{spec: {p: 1, q: 2}, metadata: {namespace: ns, name: a}}"));
  EXPECT_EQ(summary(store.apply(put("a", "{spec: {p: 1, q: 2}, status: 2}", 2))), "");
  EXPECT_EQ(summary(store.apply(put("a", "{spec: {q: 2, p: 1}}", 3))), "~a");
  EXPECT_EQ(summary(store.apply({.objects = {{{"ns", "a"}, {}}, {{"ns", "unknown"}, {}}}})), "-a");
  EXPECT_TRUE(store.get({"ns", "a"}).object.is_undefined());
}

TEST(Store, ACompleteListingRemovesWhatItLacks) {
  Store store = make_store({"metadata.name"});
  for (const char* name : {"a", "c", "e"}) store.apply(put(name, "{}"));
  ChangeSet listing = put("dropped", "{}");
  listing.merge({.complete = true});
  for (const char* name : {"b", "c", "d"}) listing.merge(put(name, "{}"));
  EXPECT_EQ(summary(store.apply(listing)), "-a+b+d-e");
  EXPECT_EQ(names(store, {}), "bcd");
}

TEST(Store, FindsByPrefixInKeyOrderAndFollowsEdits) {
  Store store = make_store({"team", "hosts[*]"});
  store.apply(put("a", "{team: red, hosts: [z, x, x]}"));
  store.apply(put("b", "{team: red, hosts: [x]}"));
  store.apply(put("c", "{team: reddish}"));
  EXPECT_EQ(names(store, {}), "abc");
  EXPECT_EQ(names(store, {"red"}), "ab");
  EXPECT_EQ(names(store, {"red", "z"}), "a");
  EXPECT_EQ(names(store, {"reddish", ""}), "c");
  EXPECT_EQ(names(store, {"red", "x", "extra"}), "");
  EXPECT_THAT(
      store.prefixes_of(store.get({"ns", "a"}).object),
      ElementsAre(prefix_of({}), prefix_of({"red"}), prefix_of({"red", "x"}), prefix_of({"red", "z"})));
  EXPECT_THAT(store.prefixes_of({}), IsEmpty());

  store.apply(put("a", "{team: blue, hosts: [z]}"));
  EXPECT_EQ(names(store, {"red"}), "b");
  EXPECT_EQ(names(store, {"blue", "z"}), "a");
}

TEST(Store, ScalarsAreIndexedAsText) {
  EXPECT_EQ(prefix_of({80, 80.0, true, nullptr}), prefix_of({"80", "80", "true", ""}));
  EXPECT_NE(prefix_of({"ab", "c"}), prefix_of({"a", "bc"}));
}

}  // namespace
}  // namespace tactile::store
