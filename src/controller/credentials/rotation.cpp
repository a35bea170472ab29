#include "controller/credentials/rotation.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "agent/wire.hpp"
#include "core/encoding.hpp"
#include "core/issuing.hpp"
#include "core/pem.hpp"
#include "net/tls_files.hpp"

namespace tactile::controller {
namespace {

using net::TlsFiles;
using std::chrono::days;
using std::chrono::seconds;
using std::chrono::sys_seconds;

constexpr days kLifetime{365};
constexpr days kRenewBefore{120};
constexpr seconds kLongestOverlap = days(1);

constexpr const char* kAgentCertificate = "agent.crt";
constexpr const char* kAgentKey = "agent.key";
constexpr std::array kLeaves = {TlsFiles::kCertificate, TlsFiles::kKey, kAgentCertificate, kAgentKey};
/// In seconds since 1970.
constexpr const char* kSwitchTime = "next.from";

std::string text_of(const Value& encoded) { return base64_decode(encoded.as_string()).value_or(""); }
std::string next(std::string_view key) { return fmt::format("next.{}", key); }

Result<Value> with_next(Value data, const std::string& webhook_host, sys_seconds now, sys_seconds from) {
  const auto issued =
      issue_under_new_authority({{{agent::kControllerName, webhook_host}, "clientAuth,serverAuth"},
                                 {{agent::kAgentName}, "serverAuth"}},
                                now + kLifetime);
  if (!issued) return fail(issued.error());
  // The last authority is the one in use.
  const std::string trusted = text_of(data[TlsFiles::kAuthorities]);
  const std::string in_use = trusted.substr(std::min(trusted.rfind("-----BEGIN"), trusted.size()));
  const std::array texts = {issued->pairs[0].certificate, issued->pairs[0].key, issued->pairs[1].certificate,
                            issued->pairs[1].key};
  for (std::size_t i = 0; i < kLeaves.size(); ++i)
    data = data.with(next(kLeaves[i]), base64_encode(texts[i]));
  return data.with(TlsFiles::kAuthorities, base64_encode(in_use + issued->authority))
      .with(kSwitchTime, base64_encode(std::to_string(from.time_since_epoch().count())));
}

Value switched(Value data) {
  for (const char* key : kLeaves) data = data.with(key, data[next(key)]).without(next(key));
  return data.without(kSwitchTime);
}

}  // namespace

Result<Rotation> rotate_credentials(const Value& data, const std::string& webhook_host, sys_seconds now) {
  if (data[kSwitchTime].is_string()) {
    const sys_seconds from{seconds(std::strtoll(text_of(data[kSwitchTime]).c_str(), nullptr, 10))};
    return now < from ? Rotation{data, from} : rotate_credentials(switched(data), webhook_host, now);
  }
  if (!data.is_undefined() && !data[kAgentKey].is_string())
    return fail("it has no key {}, so Tactile didn't issue it", kAgentKey);

  const sys_seconds expiry = certificate_expiry(text_of(data[TlsFiles::kCertificate])).value_or(now);
  if (now < expiry - kRenewBefore) return Rotation{data, expiry - kRenewBefore};
  const auto renewed = with_next(data.is_map() ? data : Value::map(), webhook_host, now,
                                 now + std::min(kLongestOverlap, (expiry - now) / 2));
  if (!renewed) return fail(renewed.error());
  return rotate_credentials(*renewed, webhook_host, now);
}

Value agent_credentials(const Value& data) {
  return Value::map({{TlsFiles::kAuthorities, data[TlsFiles::kAuthorities]},
                     {TlsFiles::kCertificate, data[kAgentCertificate]},
                     {TlsFiles::kKey, data[kAgentKey]}});
}

}  // namespace tactile::controller
