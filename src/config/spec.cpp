#include "config/spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "config/selector.hpp"
#include "config/test_spec.hpp"

namespace tactile::config {
namespace {

using In = const Field&;

bool made_of_letters_digits_and(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || punctuation.find(c) != std::string_view::npos;
  });
}

Field only_member(In field, std::string_view name) {
  field.read_members({{name, ignore}});
  return field[name];
}

/// It becomes a segment of a URL.
bool is_api_name(std::string_view text) {
  return made_of_letters_digits_and(text, ".-") && text[0] != '.' &&
         std::ranges::none_of(text, [](char c) { return c >= 'A' && c <= 'Z'; });
}

std::string api_version(In field) {
  const std::string text = field.string();
  const std::size_t slash = text.find('/');
  if (field.value().is_string() &&
      !(is_api_name(text.substr(0, slash)) && is_api_name(text.substr(slash + 1)))) {
    field.report("expected VERSION or GROUP/VERSION, such as v1 or networking.k8s.io/v1");
  }
  return text;
}

std::string plural(In field) {
  const std::string text = field.string();
  if (field.value().is_string() && !is_api_name(text)) {
    field.report("expected the plural name in lower case, such as ingresses");
  }
  return text;
}

/// Leaves out the bad ones, which `check_json_paths` reports.
std::vector<JsonPath> paths(In field, Config& config) {
  std::vector<JsonPath> paths;
  for (In item : field.items()) {
    if (!item.expect(Value::Kind::string)) continue;
    config.written_paths.push_back({item.path(), item.string(), item.place().where});
    if (auto path = JsonPath::parse(item.string())) paths.push_back(*std::move(path));
  }
  return paths;
}

std::string object_name(In field) {
  const std::string text = field.string();
  if (field.value().is_string() && !is_api_name(text)) field.report("expected a name in lower case");
  return text;
}

bool boolean(In field) { return field.expect(Value::Kind::boolean) && field.value().as_bool(); }

std::vector<std::string> each(In field, std::string (*read)(In)) {
  std::vector<std::string> texts;
  for (In item : field.items()) texts.push_back(read(item));
  return texts;
}

std::string label_value(In field) {
  const std::string text = field.string();
  if (!text.empty() && !made_of_letters_digits_and(text, "._-/"))
    field.report("expected a label's key or value");
  return text;
}

std::string label_requirement(In field) {
  field.read_members({{"key", ignore}, {"operator", ignore}, {"values", ignore}});
  std::string key = label_value(field["key"]);
  const std::string_view test =
      field["operator"].one_of("operator", {"In", "NotIn", "Exists", "DoesNotExist"});
  if (test == "Exists" || test == "DoesNotExist") return test == "Exists" ? key : "!" + key;
  return fmt::format("{} {} ({})", key, test == "In" ? "in" : "notin",
                     fmt::join(each(field["values"], label_value), ","));
}

std::string pod_selector(In field) {
  std::vector<std::string> terms;
  field.read_members({
      {"matchLabels",
       [&](In f) {
         for (In label : f.entries()) terms.push_back(label.name() + "=" + label_value(label));
       }},
      {"matchExpressions",
       [&](In f) {
         for (In item : f.items()) terms.push_back(label_requirement(item));
       }},
  });
  std::string text = fmt::format("{}", fmt::join(terms, ","));
  if (const auto parsed = Selector::parse_labels(text); !parsed) field.report(parsed.error().message);
  return text;
}

std::string origin(In field) {
  const std::string text = field.string();
  const std::size_t host = text.starts_with("https://") ? 8 : text.starts_with("http://") ? 7 : 0;
  if (field.value().is_string() && (host == 0 || !made_of_letters_digits_and(text.substr(host), ".-:[]"))) {
    field.report("expected a scheme, a host and perhaps a port, such as https://example.test:8443");
  }
  return text;
}

std::string selector(In field, Result<Selector> (*parse)(std::string_view)) {
  field.parsed(parse);
  return std::string(field.value().as_string());
}

OnError on_error(In field) {
  return field.one_of("policy", {"stop", "isolate"}) == "isolate" ? OnError::isolate : OnError::stop;
}

StoreKind store_kind(In field) {
  return field.one_of("store", {"full", "on-demand"}) == "on-demand" ? StoreKind::on_demand : StoreKind::full;
}

Template read_template(In field) {
  const Field text = only_member(field, "template");
  if (field.given() && !field.value().is_map()) return {};
  return {text.string(), text.place().content};
}

void read_templates(In field, Templates& templates) {
  for (In entry : field.entries()) templates[entry.name()] = read_template(entry);
}

void read_files(In field, Templates& templates) {
  static constexpr std::size_t kLongestName = 255;
  for (In entry : field.entries()) {
    const std::string& name = entry.name();
    if (!made_of_letters_digits_and(name, "._-") || name[0] == '.' || name.size() > kLongestName) {
      entry.report(
          "a file's name is up to 255 letters, digits, '.', '_' and '-', and doesn't start with '.'");
    }
    templates[name] = read_template(entry);
  }
}

void read_leader_election(In field, LeaderElection& election) {
  field.read_members({
      {"enabled", [&](In f) { election.enabled = boolean(f); }},
      {"leaseName", [&](In f) { election.lease_name = object_name(f); }},
      {"leaseDuration", [&](In f) { election.lease_duration = f.duration(); }},
      {"renewDeadline", [&](In f) { election.renew_deadline = f.duration(); }},
      {"retryPeriod", [&](In f) { election.retry_period = f.duration(); }},
  });
}

void read_controller(In field, ControllerSettings& controller) {
  field.read_members({
      {"debounceInterval", [&](In f) { controller.debounce_interval = f.duration(); }},
      {"healthzPort", [&](In f) { controller.healthz_port = f.port(); }},
      {"metricsPort", [&](In f) { controller.metrics_port = f.port(); }},
      {"webhookPort", [&](In f) { controller.webhook_port = f.port(); }},
      {"debugPort", [&](In f) { controller.debug_port = f.port(); }},
      {"leaderElection", [&](In f) { read_leader_election(f, controller.leader_election); }},
  });
}

void read_watched_resources(In field, Draft& draft) {
  static const WatchedResource kDefaults = {
      .index_by = {*JsonPath::parse("metadata.namespace"), *JsonPath::parse("metadata.name")}};
  for (In entry : field.entries()) {
    WatchedResource& resource =
        draft.config.watched_resources.try_emplace(entry.name(), kDefaults).first->second;
    resource.where = entry.place().where;
    entry.read_members({
        {"apiVersion", [&](In f) { resource.api_version = api_version(f); }},
        {"resources", [&](In f) { resource.resources = plural(f); }},
        {"indexBy", [&](In f) { resource.index_by = paths(f, draft.config); }},
        {"labelSelector", [&](In f) { resource.label_selector = selector(f, Selector::parse_labels); }},
        {"fieldSelector", [&](In f) { resource.field_selector = selector(f, Selector::parse_fields); }},
        {"ignoreFields", [&](In f) { resource.ignore_fields = paths(f, draft.config); }},
        {"onError", [&](In f) { resource.on_error = on_error(f); }},
        {"namespaces", [&](In f) { resource.namespaces = each(f, object_name); }},
        {"store", [&](In f) { resource.store = store_kind(f); }},
        {"enableValidationWebhook", [&](In f) { resource.validation_webhook = boolean(f); }},
        {"optional", [&](In f) { resource.optional = boolean(f); }},
    });
  }
}

void read_templating_settings(In field, Config& config) {
  const auto read_context = [&](In f) {
    if (f.expect(Value::Kind::map)) config.extra_context = overlay(config.extra_context, f.value());
  };
  field.read_members({{"extraContext", read_context}});
}

}  // namespace

Value overlay(const Value& below, const Value& above) {
  if (!below.is_map() || !above.is_map()) return above;
  std::vector<std::pair<Value, Value>> members;
  for (const Value& key : below.keys()) members.emplace_back(key, below[key.as_string()]);
  for (const Value& key : above.keys()) {
    members.emplace_back(key, overlay(below[key.as_string()], above[key.as_string()]));
  }
  return Value::map(members);
}

void apply_spec(const Field& spec, Draft& draft) {
  Config& config = draft.config;
  config.places[""] = spec.place().where;
  for (const auto& [name, place] : spec.place().children) config.places[name] = place.where;
  spec.read_members({
      {"libraries", ignore},
      {"controller", [&](In f) { read_controller(f, config.controller); }},
      {"podSelector", [&](In f) { config.fleet.pod_selector = pod_selector(f); }},
      {"credentialsSecretRef",
       [&](In f) { config.fleet.credentials_secret = object_name(only_member(f, "name")); }},
      {"dataplane",
       [&](In f) { f.read_members({{"port", [&](In port) { config.fleet.agent_port = port.port(); }}}); }},
      {"httpSources", [&](In f) { config.allowed_origins = each(only_member(f, "allowedOrigins"), origin); }},
      {"watchedResources", [&](In f) { read_watched_resources(f, draft); }},
      {"watchedResourcesIgnoreFields", [&](In f) { draft.ignored_everywhere = paths(f, draft.config); }},
      {"templatingSettings", [&](In f) { read_templating_settings(f, config); }},
      {"templateSnippets", [&](In f) { read_templates(f, config.snippets); }},
      {"tables", [&](In f) { read_templates(f, config.tables); }},
      {"maps", [&](In f) { read_files(f, config.maps); }},
      {"files", [&](In f) { read_files(f, config.files); }},
      {"sslCertificates", [&](In f) { read_files(f, config.ssl_certificates); }},
      {"haproxyConfig", [&](In f) { draft.haproxy_config = read_template(f); }},
      {"validationTests", ignore},
  });
  // Last, since fixtures name watched resources.
  if (const Field tests = spec["validationTests"]; tests.given()) {
    TestSuite suite;
    read_tests(tests, "", config, suite);
    config.tests = std::make_shared<const TestSuite>(std::move(suite));
  }
}

Config finish(Draft draft, Errors& errors) {
  for (auto& [name, resource] : draft.config.watched_resources) {
    if (resource.api_version.empty() || resource.resources.empty()) {
      errors.push_back(
          {fmt::format("watchedResources.{}: needs both apiVersion and resources", name), resource.where});
    }
    resource.ignore_fields.insert(resource.ignore_fields.end(), draft.ignored_everywhere.begin(),
                                  draft.ignored_everywhere.end());
    // It repeats the whole object, so the watch drops it. What is fetched or rendered offline must agree.
    if (resource.store == StoreKind::on_demand) {
      resource.ignore_fields.push_back(
          *JsonPath::parse("metadata.annotations['kubectl.kubernetes.io/last-applied-configuration']"));
    }
  }
  draft.config.haproxy_config = draft.haproxy_config.value_or(Template());
  return std::move(draft.config);
}

}  // namespace tactile::config
