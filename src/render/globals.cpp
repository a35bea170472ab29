#include "render/globals.hpp"

#include <algorithm>

#include "core/duration.hpp"
#include "core/spelling.hpp"
#include "jinja/values.hpp"
#include "render/redaction.hpp"

namespace tactile::render {
namespace {

using jinja::Arguments;
using jinja::Machine;
using jinja::raise;

constexpr std::size_t kMaxFileName = 200;
constexpr std::chrono::milliseconds kShortestFetchTime{100};

/// A fixed set of members. Asking for another is an error, since a typo would silently read as empty.
class Directory final : public jinja::Dynamic {
 public:
  Directory(std::string_view member_kind, Value members)
      : member_kind_(member_kind), members_(std::move(members)) {}
  [[nodiscard]] std::string_view type_name() const override { return "directory"; }
  [[nodiscard]] Value attribute(Machine& /*machine*/, std::string_view name) const override {
    if (const Value& member = members_[name]; !member.is_undefined()) return member;
    std::vector<std::string_view> names;
    for (const Value& key : members_.keys()) names.push_back(key.as_string());
    raise("there is no {} '{}'{}", member_kind_, name, did_you_mean(name, names));
  }

 private:
  std::string_view member_kind_;
  Value members_;
};

class ResourceHandle final : public jinja::Dynamic {
 public:
  ResourceHandle(Graph& graph, Inputs& inputs, Resource& resource)
      : graph_(graph), inputs_(inputs), resource_(resource) {}
  [[nodiscard]] std::string_view type_name() const override { return "resource"; }

  Value call_method(Machine& /*machine*/, std::string_view name, const Arguments& arguments) const override {
    if (name != "list" && name != "fetch" && name != "get")
      raise("a resource has only list(), fetch() and get()");
    if (name == "list") arguments.expect_none();
    const std::size_t width = resource_.store.index_width();
    if (arguments.positional.size() > width || !arguments.named.empty())
      raise("`indexBy` has only {} keys", width);
    store::Prefix prefix;
    for (const Value& key : arguments.positional) prefix.extend(key.is_string() ? key : jinja::freeze(key));
    const CollectionPointer selection = inputs_.select(resource_, prefix);
    if (const auto* on_demand = resource_.as_on_demand(*selection);
        on_demand && !on_demand->awaited.empty()) {
      selection->tracker().read(selection, Aspect::everything);
      throw Pending();
    }
    if (name != "get") return Value::make<TrackedSequence>(selection, graph_);

    // An object that was set aside is still found: as missing, it could drop a protection.
    selection->tracker().read(selection, Aspect::everything);
    return selection->entries().empty() ? nullptr : selection->entries().begin()->second.value;
  }

 private:
  Graph& graph_;
  Inputs& inputs_;
  Resource& resource_;
};

/// A table's key as a list, each of whose parts carries its origin.
Value table_key(const Value& given) {
  Value key = jinja::freeze(given);
  if (!key.is_list()) key = Value::list({key});
  if (key.origin() != kAuthor) key = jinja::freeze(jinja::editable_list(jinja::iterate(key)));
  std::string checked;
  jinja::append_sortable(checked, key);
  return key;
}

class TableHandle final : public jinja::Dynamic {
 public:
  TableHandle(Graph& graph, Root& root) : graph_(graph), root_(root) {}
  [[nodiscard]] std::string_view type_name() const override { return "table"; }

  Value call_method(Machine& /*machine*/, std::string_view name, const Arguments& arguments) const override {
    if (name != "groups" && name != "get") raise("a table has only groups() and get()");
    if (!arguments.named.empty()) raise("takes no named arguments");
    const auto& parts = arguments.positional;
    Value key = table_key(parts.size() == 1 ? parts[0] : jinja::editable_list({parts.begin(), parts.end()}));
    Table& table = graph_.use(root_);
    if (name == "groups") return Value::make<TrackedSequence>(table.listing(key.items()), graph_);
    return Value::make<TrackedSequence>(table.group(key.items()), graph_, key);
  }

 private:
  Graph& graph_;
  Root& root_;
};

UrlRequest url_request(const Value& url, const Value& interval, const Value& timeout, const Value& max_size,
                       const Value& auth) {
  if (!url.is_string()) raise("the URL must be a string");
  UrlRequest request{.url = std::string(url.as_string()), .restricted = jinja::source_of(url) != kAuthor};
  const auto read_duration = [](const char* name, const Value& given, std::chrono::milliseconds& duration) {
    if (given.is_undefined()) return;
    const auto parsed = parse_duration(given.as_string());
    if (!parsed) raise("`{}` {}", name, parsed.error().message);
    if (*parsed < kShortestFetchTime) raise("`{}` must be at least {}ms", name, kShortestFetchTime.count());
    duration = *parsed;
  };
  read_duration("interval", interval, request.interval);
  read_duration("timeout", timeout, request.timeout);
  if (!max_size.is_undefined()) {
    if (max_size.as_int() < 1 || std::cmp_greater(max_size.as_int(), jinja::kMaxTextBytes)) {
      raise("`max_size` must be from 1 to {} bytes", jinja::kMaxTextBytes);
    }
    request.max_bytes = max_size.as_int();
  }
  if (!auth.is_undefined() && !auth.is_null()) {
    // A tenant could otherwise have any of the controller's Secrets sent out.
    if (const Origin source = jinja::source_of(auth); source != kAuthor) {
      throw jinja::Failure{"`auth` holds outside text", source};
    }
    if (auth.as_string().empty()) raise("`auth` must be the name of a Secret");
    request.auth_secret = auth.as_string();
  }
  return request;
}

/// The functions through which a running fragment reads and has effects.
class Functions {
 public:
  Functions(Graph& graph, Inputs& inputs, bool fetches_urls)
      : graph_(graph), inputs_(inputs), fetches_urls_(fetches_urls) {}

  Value emit(const Arguments& arguments) const {
    const auto [key, row, order] = arguments.bind(1, "key", "row", "order");
    Run& run = graph_.current();
    if (!run.fragment.root.table) raise("only a table's template can emit rows");
    Table::Emission emission{table_key(key), row.is_undefined() ? nullptr : jinja::freeze(row),
                             run.subject()};
    jinja::append_sortable(emission.rank, jinja::freeze(order));
    const Source* source = inputs_.source(emission.subject);
    if (source != nullptr)
      emission.rank += source->key.ns + '\0' + source->key.name + '\0' + source->resource->name;
    emission.rank += '\0';
    run.emissions.push_back(std::move(emission));
    return "";
  }

  Value file(const Arguments& arguments) const {
    const auto [kind, name, given] = arguments.bind(3, "kind", "name", "content");
    Value path = path_of(kind, name);
    if (std::ranges::any_of(graph_.roots(),
                            [&](const Root& root) { return !root.table && root.name == path.as_string(); })) {
      throw jinja::Failure{"the configuration has a template of that name", jinja::source_of(name)};
    }
    jinja::Text content;
    content.print(jinja::freeze(given));
    const Syntax syntax = kind == "map" ? Syntax::map : Syntax::none;
    if (auto violation =
            check_escaping(syntax, content.string(), content.spans(), 0, content.string().size())) {
      throw jinja::Failure{std::move(violation->message), violation->origin};
    }
    Run& run = graph_.current();
    run.effects.push_back(
        {Effect::Kind::file, run.subject(), content.finish(), path, run.machine.place(), &run.fragment});
    return path;
  }

  Value status(const Arguments& arguments) const {
    const auto [object, value, own_items] = arguments.bind(2, "object", "value", "own_items");
    if (!value.is_map()) raise("the status must be a mapping");
    const Origin origin = origin_of(object);
    if (!own_items.is_undefined()) {
      if (own_items.keys().empty()) raise("`own_items` must be a mapping with at least one field");
      if (inputs_.source(origin)->resource->on_demand)
        raise("`own_items` needs a resource with `store: full`");
    }
    graph_.current().effects.push_back(
        {Effect::Kind::status, origin, jinja::freeze(value), jinja::freeze(own_items)});
    return "";
  }

  Value apply(const Arguments& arguments) const {
    const Value manifest = jinja::freeze(arguments.bind(1, "object")[0]);
    const auto ref = applied_ref(manifest);
    if (!ref) raise("{}", ref.error().message);
    Run& run = graph_.current();
    run.effects.push_back({Effect::Kind::applied, run.subject(), manifest, ref->to_string(),
                           run.machine.place(), &run.fragment});
    return "";
  }

  Value warn(const Arguments& arguments) const {
    const auto [object, text] = arguments.bind(2, "object", "text");
    graph_.current().effects.push_back({Effect::Kind::warning, origin_of(object),
                                        without_secrets(jinja::to_text(jinja::freeze(text)), inputs_)});
    return "";
  }

  Value fail_template(const Arguments& arguments) const {
    raise("{}", without_secrets(jinja::to_text(jinja::freeze(arguments.bind(1, "text")[0])), inputs_));
  }

  Value rejected(const Arguments& arguments) const {
    const Entry* reason = read(inputs_.verdict(origin_of(arguments.bind(1, "object")[0])));
    return reason == nullptr ? nullptr : reason->value;
  }

  Value fetch(const Arguments& arguments) const {
    const auto [url, fallback, interval, timeout, max_size, auth] =
        arguments.bind(1, "url", "default", "interval", "timeout", "max_size", "auth");
    if (!fetches_urls_) raise("this command fetches no URLs");
    UrlRequest request = url_request(url, interval, timeout, max_size, auth);
    request.confidential = holds_a_secret(url, graph_.current().fragment, graph_.current().reads, inputs_);
    if (const Entry* body = read(inputs_.url(request))) return body->value;

    const UrlAnswer& answer = *inputs_.answer(request);
    const Origin culprit = jinja::source_of(url);
    const Source* source = inputs_.source(culprit);
    // To wait for a tenant's URL would hold up everyone's cold start.
    const bool gives_up = !answer.error.empty() && source != nullptr && source->can_isolate();
    if (answer.forbidden || (gives_up && fallback.is_undefined())) {
      throw jinja::Failure{fmt::format("cannot fetch {}: {}", request.shown(), answer.error), culprit};
    }
    // A restart must not swap a block list for its default, just because the render is quicker than the
    // fetch.
    const bool is_imminent = !inputs_.has_committed() && answer.error.empty() && !answer.late;
    if (fallback.is_undefined() || is_imminent) throw Pending();
    return fallback;
  }

  static Value path_of(const Value& kind, const Value& name) {
    if (kind != "map" && kind != "file" && kind != "cert") raise("the kind must be 'map', 'file' or 'cert'");
    const std::string_view text = name.as_string();
    const auto is_plain = [](char c) {
      return c != '/' && static_cast<unsigned char>(c) > ' ' && c != '\x7f';
    };
    if (text.empty() || text.size() > kMaxFileName || text.starts_with('.') ||
        !std::ranges::all_of(text, is_plain)) {
      throw jinja::Failure{
          fmt::format("a file's name must have 1 to {} bytes, no slash, white space or leading dot",
                      kMaxFileName),
          jinja::source_of(name)};
    }
    jinja::Text path;
    path.append(kind == "map" ? kMapsFolder : kind == "file" ? kFilesFolder : kCertificatesFolder);
    path.print(name);
    return path.finish();
  }

 private:
  static const Entry* read(const CollectionPointer& single) {
    single->tracker().read(single, Aspect::everything);
    return single->first_visible();
  }

  [[nodiscard]] Origin origin_of(const Value& object) const {
    const Source* source = inputs_.source(object.origin());
    if (source == nullptr || source->resource == nullptr)
      raise("needs a watched object, or a value taken from one");
    return object.origin() & ~kQuoted;
  }

  Graph& graph_;
  Inputs& inputs_;
  bool fetches_urls_;
};

Value path(Machine& /*machine*/, const Arguments& arguments) {
  const auto [kind, name] = arguments.bind(2, "kind", "name");
  return Functions::path_of(kind, name);
}

}  // namespace

void define_globals(jinja::Program& program, Graph& graph, Inputs& inputs, const Environment& environment) {
  std::vector<std::pair<Value, Value>> resources;
  for (auto& [name, resource] : inputs.resources()) {
    resources.emplace_back(name, Value::make<ResourceHandle>(graph, inputs, resource));
  }
  program.define("resources", Value::make<Directory>("watched resource", Value::map(resources)));

  std::vector<std::pair<Value, Value>> tables;
  for (Root& root : graph.roots()) {
    if (root.table) tables.emplace_back(root.name, Value::make<TableHandle>(graph, root));
  }
  program.define("tables", Value::make<Directory>("table", Value::map(tables)));

  const Functions functions(graph, inputs, environment.fetches_urls);
  const auto bound = [&](Value (Functions::*method)(const Arguments&) const) {
    return Value::make<jinja::Function>(
        [functions, method](Machine& /*machine*/, const Arguments& arguments) {
          return (functions.*method)(arguments);
        });
  };
  program.define("emit", bound(&Functions::emit));
  program.define("file", bound(&Functions::file));
  program.define("status", bound(&Functions::status));
  program.define("apply", bound(&Functions::apply));
  program.define("warn", bound(&Functions::warn));
  program.define("rejected", bound(&Functions::rejected));
  program.define("http", Value::map({{"fetch", bound(&Functions::fetch)}}));
  program.define("path", Value::make<jinja::Function>(path));
  program.define("fail", bound(&Functions::fail_template));
  program.define("haproxy", Value::map({{"version", environment.haproxy_version}}));
  program.define("fallback_certificate", environment.fallback_certificate);
}

}  // namespace tactile::render
