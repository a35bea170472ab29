#include "config/spec.hpp"

#include <algorithm>
#include <cctype>

#include "config/selector.hpp"

namespace tactile::config {
namespace {

using In = const Field&;

bool made_of_letters_digits_and(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || punctuation.find(c) != std::string_view::npos;
  });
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

std::vector<JsonPath> paths(In field) {
  std::vector<JsonPath> paths;
  for (In item : field.items()) paths.push_back(item.parsed(JsonPath::parse));
  return paths;
}

std::string selector(In field, Result<Selector> (*parse)(std::string_view)) {
  field.parsed(parse);
  return std::string(field.value().as_string());
}

OnError on_error(In field) {
  return field.one_of("policy", {"stop", "isolate"}) == "isolate" ? OnError::isolate : OnError::stop;
}

void ignore(In /*field*/) {}

Template read_template(In field) {
  field.read_members({{"template", ignore}});
  const Field text = field["template"];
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

/// Mappings merge key by key, at any depth. Anything else is replaced.
Value overlay(const Value& below, const Value& above) {
  if (!below.is_map() || !above.is_map()) return above;
  std::vector<std::pair<Value, Value>> members;
  for (const Value& key : below.keys()) members.emplace_back(key, below[key.as_string()]);
  for (const Value& key : above.keys()) {
    members.emplace_back(key, overlay(below[key.as_string()], above[key.as_string()]));
  }
  return Value::map(members);
}

void read_controller(In field, ControllerSettings& controller) {
  field.read_members({
      {"debounceInterval", [&](In f) { controller.debounce_interval = f.duration(); }},
      {"healthzPort", [&](In f) { controller.healthz_port = f.port(); }},
  });
}

void read_watched_resources(In field, Draft& draft) {
  static const WatchedResource kDefaults = {
      .index_by = {*JsonPath::parse("metadata.namespace"), *JsonPath::parse("metadata.name")}};
  for (In entry : field.entries()) {
    WatchedResource& resource =
        draft.config.watched_resources.try_emplace(entry.name(), kDefaults).first->second;
    draft.resource_places[entry.name()] = entry.place().where;
    entry.read_members({
        {"apiVersion", [&](In f) { resource.api_version = api_version(f); }},
        {"resources", [&](In f) { resource.resources = plural(f); }},
        {"indexBy", [&](In f) { resource.index_by = paths(f); }},
        {"labelSelector", [&](In f) { resource.label_selector = selector(f, Selector::parse_labels); }},
        {"fieldSelector", [&](In f) { resource.field_selector = selector(f, Selector::parse_fields); }},
        {"ignoreFields", [&](In f) { resource.ignore_fields = paths(f); }},
        {"onError", [&](In f) { resource.on_error = on_error(f); }},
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

void apply_spec(const Field& spec, Draft& draft) {
  Config& config = draft.config;
  spec.read_members({
      {"libraries", ignore},
      {"controller", [&](In f) { read_controller(f, config.controller); }},
      {"watchedResources", [&](In f) { read_watched_resources(f, draft); }},
      {"watchedResourcesIgnoreFields", [&](In f) { draft.ignored_everywhere = paths(f); }},
      {"templatingSettings", [&](In f) { read_templating_settings(f, config); }},
      {"templateSnippets", [&](In f) { read_templates(f, config.snippets); }},
      {"tables", [&](In f) { read_templates(f, config.tables); }},
      {"maps", [&](In f) { read_files(f, config.maps); }},
      {"files", [&](In f) { read_files(f, config.files); }},
      {"sslCertificates", [&](In f) { read_files(f, config.ssl_certificates); }},
      {"haproxyConfig", [&](In f) { draft.haproxy_config = read_template(f); }},
  });
}

Config finish(Draft draft, Errors& errors) {
  for (auto& [name, resource] : draft.config.watched_resources) {
    if (resource.api_version.empty() || resource.resources.empty()) {
      errors.push_back({fmt::format("watchedResources.{}: needs both apiVersion and resources", name),
                        draft.resource_places[name]});
    }
    resource.ignore_fields.insert(resource.ignore_fields.end(), draft.ignored_everywhere.begin(),
                                  draft.ignored_everywhere.end());
  }
  draft.config.haproxy_config = draft.haproxy_config.value_or(Template());
  return std::move(draft.config);
}

}  // namespace tactile::config
