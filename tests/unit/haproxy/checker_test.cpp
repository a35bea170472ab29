#include "haproxy/checker.hpp"

#include "haproxy/support.hpp"
#include "haproxy/version.hpp"
#include "net/process.hpp"

namespace tactile::haproxy {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Checker : public ::testing::TestWithParam<const char*> {
 protected:
  Faults verdict(const FileDelta& more) {
    FileSet files;
    files.apply(site() + more);
    return check(binary_of(GetParam()), files).value();
  }

  void expect_fault(const FileDelta& more, const OutputLine& line, const std::string& message) {
    const Faults faults = verdict(more);
    ASSERT_EQ(faults.size(), 1) << ::testing::PrintToString(faults);
    EXPECT_EQ(faults[0].line, line) << faults[0].message;
    EXPECT_THAT(faults[0].message, HasSubstr(message));
  }
};
INSTANTIATE_TEST_SUITE_P(Haproxy, Checker, kSeries);

TEST_P(Checker, DetectsTheVersion) {
  EXPECT_THAT(Version::detect(binary_of(GetParam())).value().to_string(), ::testing::StartsWith(GetParam()));
}

TEST_P(Checker, AcceptsValidFiles) { EXPECT_THAT(verdict({}), IsEmpty()); }

TEST_P(Checker, TracesAlertsToTheirLines) {
  expect_fault(config({{"x", "\n  bogus 1\n"}}), {"haproxy.cfg", "x", 1}, "unknown keyword 'bogus'");
  expect_fault(config({{"x", "  server s 127.0.0.1:1 ssl\n"}}), {"haproxy.cfg", "x", 0}, "no CA file");
  expect_fault(config({{"x", "  http-request track-sc0 src table nope\n"}}), {"haproxy.cfg", "web", 0},
               "'nope'");
  expect_fault(config({{"x", "  http-request set-var(txn.a) path,map_reg(maps/r)\n"}}) +
                   edit("maps/r", {{"1", "a b\n"}, {"2", "# c\n( d\n"}}),
               {"maps/r", "2", 1}, "regex");
  expect_fault(site("unix@s ssl crt-list maps/l") + whole("ssl/a", key_pair("a")) +
                   edit("maps/l", {{"1", "ssl/a\n"}, {"2", "ssl/a [bogus] x\n"}}),
               {"maps/l", "2", 0}, "bogus");
}

TEST(CheckerErrors, AreNoVerdict) {
  FileSet files;
  files.apply(site());
  EXPECT_THAT(check("./no-such-binary", files).error().message, HasSubstr("cannot run ./no-such-binary"));
  EXPECT_THAT(check("false", files).error().message, HasSubstr("status 1 and no alert"));
  EXPECT_THAT(Version::detect("true").error().message, HasSubstr("did not print"));
  files.apply(whole("maps/../../outside", "x"));
  EXPECT_THAT(check("true", files).error().message, HasSubstr("leaves HAProxy's folders"));
}

TEST(Version, ReadsReleasesAndSnapshots) {
  EXPECT_EQ(Version::parse("3.0.11-1+deb13u4").value(), (Version{3, 0, 11}));
  EXPECT_EQ(Version::parse("3.5-dev2").value(), (Version{3, 5, 0}));
  EXPECT_FALSE(Version::parse("three"));
}

TEST(Process, GivesStatusAndOutputOrTimesOut) {
  const auto finished = net::run({{"sh", "-c", "pwd; echo error >&2; exit 3"}, "/"}, 10s).value();
  EXPECT_EQ(finished.status, 3);
  EXPECT_EQ(finished.output, "/\nerror\n");
  EXPECT_THAT(net::run({{"sleep", "60"}}, 20ms).error().message, HasSubstr("within 20 ms"));
}

}  // namespace
}  // namespace tactile::haproxy
