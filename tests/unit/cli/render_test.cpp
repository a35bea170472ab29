#include "cli/commands.hpp"
#include "core/helpers.hpp"

namespace tactile::cli {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kConfig = R"(libraries: []
watchedResources:
  teams: {apiVersion: example.test/v1, resources: teams, onError: isolate}
maps:
  teams.map:
    template: |
      {% for team in resources.teams.list() %}
      {{ team.metadata.name }} {{ team.spec.owner }}
      {% endfor %}
files:
  signing.key: {template: "-----BEGIN PRIVATE KEY-----\nc2VjcmV0\n-----END PRIVATE KEY-----\n"}
haproxyConfig:
  template: |
    # for {{ haproxy.version }}
    {% for team in resources.teams.list() %}
    backend {{ team.metadata.name }}
    {% endfor %}
)";

constexpr std::string_view kTeams = R"(
apiVersion: example.test/v1
kind: TeamList
items:
- {metadata: {name: red}, spec: {owner: ops}}
- {metadata: {name: ownerless}})";

class Render : public testing::Test {
 protected:
  int run() {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const int status = render(options);
    out = testing::internal::GetCapturedStdout();
    err = testing::internal::GetCapturedStderr();
    return status;
  }

  ScratchFolder folder;
  RenderOptions options{{folder.write("config.yaml", kConfig), {folder.write("teams.yaml", kTeams)}},
                        {.haproxy = ".tools/haproxy-3.0/haproxy"}};
  std::string out;
  std::string err;
};

TEST_F(Render, PrintsAllButKeysAndSetsBadObjectsAside) {
  ASSERT_EQ(run(), 0) << err;
  EXPECT_THAT(out, testing::StartsWith("# ==> haproxy.cfg <==\n# for 3.0."));
  EXPECT_THAT(out, testing::EndsWith("backend red\n\n# ==> maps/teams.map <==\nred ops\n\n"
                                     "# ==> files/signing.key (secret, not shown) <==\n"));
  EXPECT_THAT(out, Not(HasSubstr("ownerless")));
  EXPECT_THAT(err, HasSubstr("rejected: teams default/ownerless: " + options.inputs.config + ":8:"));
}

TEST_F(Render, WritesWhatHaproxyAcceptsWithTheBundledLibraries) {
  options = {.surroundings = options.surroundings, .output_dir = folder / "out"};
  ASSERT_EQ(run(), 0) << err;
  EXPECT_EQ(out, "");
  const std::string check =
      fmt::format("{} -c -q -C {} -f haproxy.cfg", options.surroundings.haproxy, options.output_dir);
  EXPECT_EQ(std::system(check.c_str()), 0);
  const fs::directory_entry certificate = *fs::directory_iterator(folder / "out/ssl");
  EXPECT_EQ(certificate.status().permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Render, AnErrorLeavesNoOutput) {
  options.output_dir = folder / "out";
  folder.write("config.yaml", "libraries: []\nhaproxyConfig:\n  template: |\n    global\n    {% iff x %}\n");
  EXPECT_EQ(run(), 1);
  EXPECT_THAT(err, testing::StartsWith("error: " + options.inputs.config + ":5:"));
  EXPECT_FALSE(fs::exists(options.output_dir));
}

TEST_F(Render, AMissingHaproxyIsAnErrorIfItWasAskedFor) {
  options.surroundings.haproxy = folder / "none";
  EXPECT_EQ(run(), 1);
  EXPECT_THAT(err, HasSubstr(options.surroundings.haproxy));
}

}  // namespace
}  // namespace tactile::cli
