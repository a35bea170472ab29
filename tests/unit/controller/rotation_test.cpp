#include "controller/credentials/rotation.hpp"

#include <gmock/gmock.h>

#include "agent/wire.hpp"
#include "core/encoding.hpp"
#include "core/pem.hpp"
#include "net/mutual_tls.hpp"

namespace tactile::controller {
namespace {

using namespace std::chrono_literals;
using Side = net::MutualTls::Side;
using std::chrono::days;
using std::chrono::sys_seconds;

const sys_seconds kStart = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());

Rotation step(const Value& data, sys_seconds now) {
  return rotate_credentials(data, "hook.ns.svc", now).value();
}

std::string text(const Value& data, std::string_view key) {
  return base64_decode(data[key].as_string()).value();
}

/// Whether the authorities in `judge` vouch for the certificate in `shown`, as that of this side.
bool trusts(const Value& judge, const Value& shown, Side side) {
  net::MutualTls tls(side, side == Side::server ? agent::kAgentName : agent::kControllerName, "");
  return tls.load({text(judge, "ca.crt"), text(shown, "tls.crt"), text(shown, "tls.key")}).has_value();
}

/// Each argument is the controller's Secret as that end last saw it.
bool connect(const Value& controller, const Value& agent) {
  return trusts(controller, agent_credentials(agent), Side::server) &&
         trusts(agent_credentials(agent), controller, Side::client);
}

TEST(Rotation, NeitherEndCanActAsTheOther) {
  const Value data = step(Value(), kStart).data;
  EXPECT_TRUE(connect(data, data));
  EXPECT_FALSE(trusts(data, agent_credentials(data), Side::client));
  EXPECT_FALSE(trusts(data, data, Side::server));
  EXPECT_THAT(agent_credentials(data).values(), testing::Not(testing::Contains(data["tls.key"])));
}

TEST(Rotation, AnEndThatIsOneStepBehindStillConnects) {
  const Value first = step(Value(), kStart).data;
  Rotation last = step(first, kStart);
  for (int i = 0; i < 6; ++i) {
    EXPECT_EQ(step(last.data, last.due - 1s).data, last.data);
    EXPECT_GT(*certificate_expiry(text(last.data, "tls.crt")), last.due + days(100));
    const Rotation next = step(last.data, last.due);
    EXPECT_NE(next.data, last.data);
    EXPECT_GE(next.due - last.due, days(1));
    EXPECT_TRUE(connect(next.data, last.data)) << i;
    EXPECT_TRUE(connect(last.data, next.data)) << i;
    last = next;
  }
  EXPECT_FALSE(trusts(last.data, first, Side::client));
}

TEST(Rotation, ALateRenewalSplitsTheTimeThatIsLeft) {
  const Value first = step(Value(), kStart).data;
  const sys_seconds expiry = *certificate_expiry(text(first, "tls.crt"));
  const Rotation late = step(first, expiry - 10min);
  EXPECT_EQ(late.data["tls.crt"], first["tls.crt"]);
  EXPECT_EQ(late.due, expiry - 5min);

  const Rotation too_late = step(first, expiry + 1h);
  EXPECT_GT(*certificate_expiry(text(too_late.data, "tls.crt")), expiry + days(300));
}

TEST(Rotation, SomeoneElsesSecretIsRefused) {
  const auto rotation = rotate_credentials(agent_credentials(step(Value(), kStart).data), "hook", kStart);
  ASSERT_FALSE(rotation);
  EXPECT_THAT(rotation.error().message, testing::HasSubstr("didn't issue it"));
}

}  // namespace
}  // namespace tactile::controller
