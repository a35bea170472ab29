#include "haproxy/version.hpp"

#include "haproxy/text.hpp"
#include "net/process.hpp"

namespace tactile::haproxy {

Result<Version> Version::parse(std::string_view text) {
  std::string_view rest = text;
  const auto after_dot = [&]() -> std::optional<int> {
    if (!rest.starts_with('.')) return std::nullopt;
    rest.remove_prefix(1);
    return take_number(rest);
  };
  const auto major = take_number(rest);
  const auto minor = after_dot();
  if (!major || !minor) return fail("'{}' is not an HAProxy version", text);
  return Version{*major, *minor, after_dot().value_or(0)};
}

Result<Version> Version::detect(const std::string& binary) {
  const auto finished = net::run({.arguments = {binary, "-v"}}, std::chrono::seconds(10));
  if (!finished) return fail(finished.error());
  const auto words = split(finished->output, " \n");
  if (finished->status != 0 || words.size() < 3 || !one_of(words[0], {"HAProxy", "HA-Proxy"})) {
    return fail("`{} -v` did not print an HAProxy version", binary);
  }
  auto version = parse(words[2]);
  if (version && version->major < 3) {
    return fail("{} is HAProxy {}, and 3.0 or later is needed", binary, version->to_string());
  }
  return version;
}

std::string Version::to_string() const { return fmt::format("{}.{}.{}", major, minor, patch); }

}  // namespace tactile::haproxy
