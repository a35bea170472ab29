#include "core/encoding.hpp"
#include "core/helpers.hpp"
#include "core/log.hpp"

namespace tactile {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(Encoding, Base64) {
  EXPECT_EQ(base64_encode("fooba"), "Zm9vYmE=");
  EXPECT_EQ(must(base64_decode(" Zm9v\r\nYg=\n=\n")), "foob");
  for (std::string bytes; bytes.size() < 10; bytes += bytes.size() % 2 == 0 ? '\0' : '\xff') {
    EXPECT_EQ(must(base64_decode(base64_encode(bytes))), bytes);
  }
  for (const char* text : {"Zg", "Zg==Zg==", "Z===", "====", "Zm9v----", "Zm_v", "Zm9\xff"}) {
    EXPECT_FALSE(base64_decode(text)) << text;
  }
}

TEST(Encoding, Sha256) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Disk, ReplacesFilesAndKeepsSecretsPrivate) {
  const ScratchFolder folder;
  const std::string path = folder.write("a/b/file", "public");
  const std::string large(200'000, '\0');
  ASSERT_TRUE(write_file(path, large, true));
  EXPECT_EQ(must(read_file(path)), large);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(Disk, FailuresNameThePathAndLeaveNothingBehind) {
  const ScratchFolder folder;
  folder.write("taken/file", "");
  EXPECT_THAT(error_of(read_file(folder / "none")), HasSubstr("/none: No such file"));
  EXPECT_THAT(error_of(read_file(folder / "taken")), HasSubstr("/taken: Is a directory"));
  EXPECT_THAT(error_of(write_file(folder / "taken", "text")), HasSubstr("/taken: Is a directory"));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(Log, OutsideTextCannotForgeALineOrAField) {
  const auto line = [](log::Format format) {
    return log::format_line(format, std::chrono::system_clock::time_point(std::chrono::milliseconds(1042)),
                            log::Level::warn, "set aside",
                            {{"name", "a/b"}, {"why", "x=1\n\x1b"}, {"count", 2}});
  };
  EXPECT_EQ(line(log::Format::text),
            R"(1970-01-01T00:00:01.042Z warn  set aside name=a/b why="x=1\n\u001b" count=2)"
            "\n");
  EXPECT_EQ(line(log::Format::json), R"({"time":"1970-01-01T00:00:01.042Z","level":"warn","msg":"set aside",)"
                                     R"("name":"a/b","why":"x=1\n\u001b","count":2})"
                                     "\n");
}

TEST(Log, WritesFromItsLevelUp) {
  testing::internal::CaptureStderr();
  log::debug("hidden");
  log::set_level(log::Level::debug);
  log::debug("shown");
  log::set_level(log::Level::info);
  EXPECT_EQ(must(parse_json(testing::internal::GetCapturedStderr()))["msg"], "shown");
}

}  // namespace
}  // namespace tactile
