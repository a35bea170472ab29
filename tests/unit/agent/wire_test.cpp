#include "agent/wire.hpp"

#include "agent/bytes.hpp"
#include "haproxy/support.hpp"

namespace tactile::agent {
namespace {

using ::testing::HasSubstr;

Update example() {
  const std::string key("\0\xff long key", 11);
  return {
      7,
      1ULL << 40,
      false,
      {{"haproxy.cfg", {.chunks = {{"", ""}, {key, "a\n"}, {key + "1", std::nullopt}, {key + "2", "b\n"}}}},
       {"maps/a/b.map", {.reset = true}},
       {"ssl/gone.pem", {.exists = false}}},
      true};
}

TEST(Wire, CarriesUpdatesAndAcks) {
  EXPECT_EQ(decode_update(encode(example())).value(), example());
  const Ack ack{1,    2,       Ack::Outcome::reloaded,
                3,    "why",   4,
                true, "3.4.7", {{{"haproxy.cfg", "key", 2}, "digest", "line", "alert"}}};
  EXPECT_EQ(decode_ack(encode(ack)).value(), ack);
  EXPECT_FALSE(decode_ack(encode(example())));
  EXPECT_FALSE(decode_update(encode(ack)));
}

TEST(Wire, AddsLittleToADelta) {
  EXPECT_EQ(encode(Update{1, 2, false, haproxy::edit("maps/m", {{"key", "a b\n"}})}).size(), 6 + 3 + 4 + 10);
}

TEST(Wire, RefusesWhatIsCutShortOrRunsOn) {
  const std::string bytes = encode(example());
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(decode_update(bytes.substr(0, size))) << size;
  EXPECT_FALSE(decode_update(bytes + '\0'));
}

TEST(Wire, RefusesPathsOutsideTheFolders) {
  for (const std::string& path : haproxy::Words{
           "", "/maps/a", "../a", "maps/../../a", "maps/./a", "maps//a", "maps/", "maps", "master.sock",
           "state/agent.cfg", "maps/a\nb", std::string("maps/a\0b", 8), "maps/" + std::string(256, 'a')}) {
    EXPECT_THAT(decode_update(encode(Update{.files = {{path, {}}}})).error().message, HasSubstr("outside"))
        << path;
  }
}

TEST(Wire, RefusesWhatWouldGrowPastTheLimits) {
  const auto with_chunks = [](std::size_t count, const std::string& first_key) {
    std::string bytes = encode(Update{.files = {{"maps/m", {}}}});
    bytes.pop_back();
    put(bytes, count);
    put(bytes, 0);
    put(bytes, first_key);
    for (std::size_t i = 1; i < count; ++i) {
      put(bytes, 2 * first_key.size());
      put(bytes, "");
    }
    return bytes;
  };
  EXPECT_THAT(decode_update(with_chunks(kMaxChunks + 1, "")).error().message, HasSubstr("chunks"));
  EXPECT_THAT(decode_update(with_chunks(300, std::string(1 << 20, 'k'))).error().message, HasSubstr("keys"));
}

}  // namespace
}  // namespace tactile::agent
