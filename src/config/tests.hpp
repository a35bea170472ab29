#pragma once

#include <cctype>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/result.hpp"
#include "core/value.hpp"

namespace re2 {
class RE2;
}

/// `validationTests`. docs/testing.md describes the fields.
namespace tactile::config {

/// What a text assertion reads.
struct Target {
  enum class Kind : std::uint8_t { file, status, warnings, applied };
  Kind kind = Kind::file;
  /// An output's path, "RESOURCE/NAMESPACE/NAME", or for an applied object "KIND/NAMESPACE/NAME".
  std::string name = "haproxy.cfg";
  std::string written = "haproxy.cfg";
};

struct Request {
  std::string method = "GET";
  std::string host = "localhost";
  std::string path = "/";
  std::map<std::string, std::string> headers;
  bool tls = false;
  std::optional<std::string> sni;
  /// 0 for the first one that agrees with `tls`.
  int port = 0;
  std::string client = "192.0.2.1";
  /// If given, the connection starts with a PROXY header that names this address.
  std::string proxy_client;
  /// If given, the connection carries this and no HTTP.
  std::optional<std::string> send;
};

/// What became of a request, by the fields of `expect`: "backend", "responseHeaders.location" and so on.
using Facts = std::map<std::string, std::string>;

/// A header's name as Facts and Request have it.
inline std::string header_key(std::string name) {
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return name;
}

struct Assertion {
  enum class Type : std::uint8_t {
    haproxy_valid,
    contains,
    not_contains,
    equals,
    match_count,
    fails,
    request
  };
  Type type = Type::haproxy_valid;
  /// Its description, or else its type.
  std::string label;
  Position where;
  Target target;
  std::shared_ptr<const re2::RE2> pattern;
  Value expected;
  /// Of `fails`: an object as in Target, or empty for the render.
  std::string subject;
  Request request;
  Facts expect;
};

struct Fixture {
  /// A key of `watchedResources`, or `kDefinitions`.
  std::string resource;
  Value object;
  Position where;
};

/// The key for CRDs, which tell a kind's plural and scope and need no watch.
inline constexpr std::string_view kDefinitions = "customresourcedefinitions";

struct TestInputs {
  std::vector<Fixture> fixtures;
  /// The content of each URL, or why it can't be fetched.
  std::map<std::string, Result<std::string>> urls;
  Value extra_context = Value::map();
};

struct Test {
  std::string name;
  std::string description;
  Position where;
  TestInputs inputs;
  std::vector<Assertion> assertions;
};

struct TestSuite {
  /// Those of `_global`, which lie under each test's own.
  TestInputs shared;
  std::vector<Test> tests;
};

}  // namespace tactile::config
