#include "core/encoding.hpp"
#include "render/fixture.hpp"

namespace tactile::render {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Pair;

const std::string kEach = "{% for t in resources.things.list() %}";

struct OnDemand : Fixture {
  explicit OnDemand(const std::string& main)
      : Fixture(configure(main, "  lazy: {apiVersion: v1, resources: lazy, store: on-demand}\n")) {}

  void stub(const std::string& name) {
    apply("lazy", yaml("{kind: PartialObjectMetadata, metadata: {namespace: ns, name: " + name + "}}"));
  }
  std::map<std::string, bool> demands() {
    std::map<std::string, bool> by_name;
    for (const auto& [ref, wanted] : renderer->take_demands().objects) by_name[ref.key.name] = wanted;
    return by_name;
  }
};

TEST(OnDemand, OnlyWhatIsReadIsWantedAndItsReaderWaits) {
  OnDemand f(
      kEach +
      "{{ t.metadata.name }}={{ resources.lazy.get('ns', t.spec).spec | default('none') }}\n{% endfor %}");
  for (const char* name : {"one", "two", "unread"}) f.stub(name);
  f.put("a", "one");
  f.render();
  EXPECT_TRUE(f.last.waiting);
  EXPECT_THAT(f.demands(), ElementsAre(Pair("one", true)));
  f.put("one", "1", "lazy");
  EXPECT_EQ(f.render(), "a=1\n");

  f.put("a", "two");
  f.put("b", "absent");
  EXPECT_EQ(f.render(), "a=1\nb=none\n");
  EXPECT_THAT(f.demands(), ElementsAre(Pair("two", true)));
  f.put("two", "2", "lazy");
  EXPECT_EQ(f.render(), "a=2\nb=none\n");
  EXPECT_THAT(f.demands(), ElementsAre(Pair("one", false)));
}

TEST(OnDemand, AHeldObjectKeepsWhatHasComeWhileItWaitsForMore) {
  OnDemand f(kEach + "{{ resources.lazy.get('ns', 'one').spec }}\n{% endfor %}" + kEach +
             "{{ resources.lazy.get('ns', 'two').spec }}\n{% endfor %}");
  for (const char* name : {"one", "two"}) f.stub(name);
  f.render();
  f.put("a", "");
  EXPECT_EQ(f.render(), "");
  EXPECT_THAT(f.demands(), ElementsAre(Pair("one", true), Pair("two", true)));
  f.put("one", "1", "lazy");
  EXPECT_EQ(f.render(), "");
  EXPECT_THAT(f.demands(), IsEmpty());
  f.put("two", "2", "lazy");
  EXPECT_EQ(f.render(), "1\n2\n");
  f.erase("a");
  f.render();
  EXPECT_THAT(f.demands(), ElementsAre(Pair("one", false), Pair("two", false)));
}

TEST(OnDemand, AnObjectThatGoesBeforeItIsFetchedEndsTheWait) {
  OnDemand f("{{ 'there' if resources.lazy.get('ns', 'one') else 'gone' }}");
  f.stub("one");
  f.render();
  f.erase("one", "lazy");
  EXPECT_EQ(f.render(), "gone");
}

TEST(OnDemand, ALoopNeverSeesAStub) {
  OnDemand f("{% for o in resources.lazy.list() %}{{ o.spec }}\n{% endfor %}");
  f.put("one", "1", "lazy");
  f.render();
  f.stub("one");
  f.stub("two");
  EXPECT_EQ(f.render(), "1\n");
  EXPECT_THAT(f.demands(), ElementsAre(Pair("one", true), Pair("two", true)));
  f.put("two", "2", "lazy");
  EXPECT_EQ(f.render(), "1\n2\n");
}

TEST(OnDemand, ATrialOfAnUnreadObjectIsTakenBack) {
  Fixture f(Fixture::configure(
      "{% for o in resources.lazy.fetch('on') %}{{ o.spec }}{{ http.fetch('http://a', default='') }}\n{% "
      "endfor %}",
      "  lazy: {apiVersion: v1, resources: lazy, store: on-demand, indexBy: [metadata.labels.use]}\n"));
  f.apply("lazy", yaml("{kind: PartialObjectMetadata, metadata: {namespace: ns, name: a}}"));
  f.render();
  f.renderer->keep_versions(true);
  const ObjectRef ref{"lazy", {"ns", "a"}};
  const Value before = f.renderer->latest(ref);
  f.renderer->switch_to(ref, yaml("{metadata: {namespace: ns, name: a, labels: {use: 'on'}}, spec: tried}"),
                        true);
  EXPECT_EQ(f.render(), "tried\n");
  f.renderer->switch_to(ref, before, false);
  EXPECT_EQ(f.render(), "");
  EXPECT_TRUE(f.renderer->take_demands().empty());
}

TEST(Urls, ATenantsFailingUrlRejectsThatTenantAlone) {
  Fixture f(Fixture::configure(kEach + "{{ http.fetch('http://a/' ~ t.spec) }}\n{% endfor %}"));
  f.put("good", "x");
  f.put("bad", "z");
  f.render();
  f.renderer->provide({.url = "http://a/x", .restricted = true}, {"X"});
  f.renderer->provide({.url = "http://a/z", .restricted = true}, {.error = "HTTP 500"});
  EXPECT_EQ(f.render(), "X\n");
  EXPECT_THAT(f.rejection("bad"), HasSubstr("cannot fetch http://a/z: HTTP 500"));
  f.renderer->provide({.url = "http://a/z", .restricted = true}, {"Z"});
  EXPECT_EQ(f.render(), "Z\nX\n");
}

TEST(Urls, ATenantCannotChooseTheSecret) {
  Fixture f(Fixture::configure(kEach + "{{ http.fetch('http://a', auth=t.spec) }}\n{% endfor %}"));
  f.put("a", "tactile-state");
  f.render();
  EXPECT_THAT(f.rejection("a"), HasSubstr("`auth` holds outside text"));
  EXPECT_THAT(f.renderer->take_demands().urls, IsEmpty());
}

TEST(Urls, AreShownWithoutTheirSecrets) {
  EXPECT_EQ(UrlRequest{"https://me:p@s/s@host:1/a?token=x"}.shown(), "https://host:1/a");
  EXPECT_EQ(UrlRequest{"https://host/a?token=x@y"}.shown(), "https://<secret>");
}

TEST(Redaction, AnErrorQuotesNothingOfASecret) {
  Fixture f(Fixture::configure(kEach + "user x {{ t.data.password | b64decode | quote }}\n{% endfor %}"));
  f.apply("things", yaml("{kind: Secret, metadata: {namespace: ns, name: a}, data: {password: " +
                         base64_encode("open sesame") + "}}"));
  f.render();
  ASSERT_TRUE(f.renderer->reject(f.line("user x"), "unknown keyword 'sesame' in 'userlist': open sesame"));
  f.render();
  EXPECT_THAT(f.rejection("a"), HasSubstr("unknown keyword '<secret>' in 'userlist': <secret>"));
  EXPECT_THAT(f.rejection("a"), Not(HasSubstr("sesame")));
}

TEST(Redaction, NorOfALaterSecretThatSafeVouchesFor) {
  Fixture f(
      Fixture::configure("user x {{ (resources.others.list() | last).data.password | b64decode | safe }}\n"));
  for (const std::string name : {"a", "b"}) {
    f.apply("others", yaml("{kind: Secret, metadata: {namespace: ns, name: " + name +
                           "}, data: {password: " + base64_encode("sesame-" + name) + "}}"));
  }
  ASSERT_EQ(f.render(), "user x sesame-b\n");
  const auto refused = f.renderer->reject(f.line("user x"), "unknown keyword 'sesame-b'");
  ASSERT_FALSE(refused);
  EXPECT_THAT(refused.error().message, HasSubstr("unknown keyword '<secret>'"));
}

}  // namespace
}  // namespace tactile::render
