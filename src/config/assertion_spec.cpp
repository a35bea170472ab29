#include "config/assertion_spec.hpp"

#include <arpa/inet.h>
#include <re2/re2.h>

#include <algorithm>

#include "core/file_delta.hpp"
#include "core/spelling.hpp"

namespace tactile::config {
namespace {

using In = const Field&;
using Type = Assertion::Type;

constexpr const char* kToken = "[[:alnum:]!#$%&'*+.^_`|~-]+";
constexpr const char* kOneWord = "[^[:cntrl:] ]+";
constexpr const char* kObject = "[^/]+/[^/]+(/[^/]+)?";

std::string shaped(In field, const char* pattern, std::string_view expected) {
  const std::string text = field.string();
  if (field.value().is_string() && !RE2::FullMatch(text, pattern))
    field.report(fmt::format("expected {}", expected));
  return text;
}

Target read_target(In field) {
  static const std::map<std::string_view, std::pair<Target::Kind, std::string_view>> kPrefixes = {
      {"map", {Target::Kind::file, kMapsFolder}},          {"file", {Target::Kind::file, kFilesFolder}},
      {"cert", {Target::Kind::file, kCertificatesFolder}}, {"status", {Target::Kind::status, ""}},
      {"warnings", {Target::Kind::warnings, ""}},          {"applied", {Target::Kind::applied, ""}}};
  const std::string text = field.string();
  if (!field.value().is_string() || text == kConfigPath) return {};
  const std::size_t colon = text.find(':');
  const auto prefix = kPrefixes.find(text.substr(0, colon));
  if (colon != std::string::npos && prefix != kPrefixes.end()) {
    const auto [kind, folder] = prefix->second;
    return {kind, std::string(folder) + text.substr(colon + 1), text};
  }
  std::vector<std::string_view> names = names_in(kPrefixes);
  names.push_back(kConfigPath);
  field.report("expected haproxy.cfg, or a name after map:, file:, cert:, status:, warnings: or applied:" +
               (prefix == kPrefixes.end() ? did_you_mean(text.substr(0, colon), names) : std::string()));
  return {};
}

std::shared_ptr<const RE2> read_pattern(In field) {
  const std::string text = field.string();
  if (!field.value().is_string()) return nullptr;
  if (text.empty()) field.report("an empty pattern matches any text");
  if (const RE2 alone(text, RE2::Quiet); !alone.ok()) field.report("invalid pattern: " + alone.error());
  return std::make_shared<const RE2>("(?m)" + text, RE2::Quiet);
}

/// HAPTIC has it as a string.
Value read_count(In field) {
  std::int64_t count = field.value().is_int() ? field.value().as_int() : -1;
  RE2::FullMatch(std::string(field.value().as_string()), "([0-9]+)", &count);
  if (count < 0) field.report("expected a count, such as 2");
  return count;
}

std::string read_ip(In field) {
  const std::string text = field.string();
  in6_addr parsed{};
  const int family = text.find(':') == std::string::npos ? AF_INET : AF_INET6;
  if (field.value().is_string() && inet_pton(family, text.c_str(), &parsed) != 1)
    field.report("expected an IP address");
  return text;
}

/// By `prefix` and the name in lower case.
void read_headers(In field, const std::string& prefix, std::map<std::string, std::string>& headers) {
  for (In entry : field.entries()) {
    if (!RE2::FullMatch(entry.name(), kToken)) entry.report("that is no header's name");
    if (!headers.emplace(prefix + header_key(entry.name()), shaped(entry, "[^\\r\\n\\x00]*", "one line"))
             .second)
      entry.report("the header is given twice");
  }
}

std::string read_status(In field) {
  const std::int64_t status = field.value().as_int();
  if (field.value() == "none") return "none";
  if (status < 100 || status > 999) field.report("expected an HTTP status, or none");
  return std::to_string(status);
}

Facts read_expectations(In field) {
  Facts facts;
  const auto text = [&](In f) { facts[f.name()] = f.string(); };
  const auto headers = [&](In f) { read_headers(f, f.name() + ".", facts); };
  field.read_members({{"backend", text},
                      {"server", text},
                      {"status", [&](In f) { facts[f.name()] = read_status(f); }},
                      {"certificate", text},
                      {"responseHeaders", headers},
                      {"backendPath", text},
                      {"backendHeaders", headers}});
  if (facts.empty()) field.report("a request must expect something, such as a backend or a status");
  return facts;
}

void read_request(In field, Assertion& assertion) {
  Request& request = assertion.request;
  field.read_members({
      {"type", ignore},
      {"description", ignore},
      {"method", [&](In f) { request.method = shaped(f, kToken, "a method, such as POST"); }},
      {"host", [&](In f) { request.host = shaped(f, kOneWord, "a host, such as shop.example.com"); }},
      {"path", [&](In f) { request.path = shaped(f, kOneWord, "a path with no white space"); }},
      {"headers", [&](In f) { read_headers(f, "", request.headers); }},
      {"tls", [&](In f) { request.tls = f.expect(Value::Kind::boolean) && f.value().as_bool(); }},
      {"sni", [&](In f) { request.sni = shaped(f, "[[:alnum:]._-]*", "a host's name"); }},
      {"port", [&](In f) { request.port = f.port(); }},
      {"client", [&](In f) { request.client = read_ip(f); }},
      {"proxyClient", [&](In f) { request.proxy_client = read_ip(f); }},
      {"send", [&](In f) { request.send = f.string(); }},
      {"expect", ignore},
  });
  assertion.expect = read_expectations(field["expect"]);
  if (request.sni && !request.tls) field["sni"].report("it needs `tls: true`");
  if (request.headers.contains("host")) field["headers"].report("give the Host header as `host`");
  if (!request.send) return;
  if (!field["port"].given()) field["send"].report("it needs a `port`");
  for (const char* name : {"method", "host", "path", "headers"}) {
    if (field[name].given()) field[name].report("it doesn't go with `send`, which isn't HTTP");
  }
}

void read_operands(In field, Assertion& assertion) {
  const Field::Member type{"type", ignore};
  const Field::Member description{"description", ignore};
  const Field::Member target{"target", [&](In f) { assertion.target = read_target(f); }};
  const Field::Member pattern{"pattern", ignore};
  const Field::Member expected{"expected", ignore};
  switch (assertion.type) {
    case Type::haproxy_valid:
      return field.read_members({type, description});
    case Type::request:
      return read_request(field, assertion);
    case Type::equals:
      field.read_members({type, description, target, expected});
      assertion.expected = field["expected"].value();
      std::ignore = field["expected"].expect(assertion.target.kind == Target::Kind::status ||
                                                     assertion.target.kind == Target::Kind::applied
                                                 ? Value::Kind::map
                                                 : Value::Kind::string);
      return;
    case Type::match_count:
      field.read_members({type, description, target, pattern, expected});
      assertion.expected = read_count(field["expected"]);
      break;
    case Type::contains:
    case Type::not_contains:
      field.read_members({type, description, target, pattern});
      break;
    case Type::fails:
      field.read_members({type, description, pattern, {"object", [&](In f) {
                                                         assertion.subject =
                                                             shaped(f, kObject, "RESOURCE/NAMESPACE/NAME");
                                                       }}});
  }
  assertion.pattern = read_pattern(field["pattern"]);
}

}  // namespace

Assertion read_assertion(const Field& field) {
  // In the order of Assertion::Type.
  static const std::vector<std::string_view> kTypes = {"haproxy_valid", "contains", "not_contains", "equals",
                                                       "match_count",   "fails",    "request"};
  Assertion assertion{.where = field.place().where};
  if (!field.expect(Value::Kind::map)) return assertion;
  const std::string_view type = field["type"].one_of("type", kTypes);
  if (type.empty()) return assertion;
  assertion.type = static_cast<Type>(std::ranges::find(kTypes, type) - kTypes.begin());
  assertion.label = field["description"].given() ? field["description"].string() : std::string(type);
  read_operands(field, assertion);
  return assertion;
}

}  // namespace tactile::config
