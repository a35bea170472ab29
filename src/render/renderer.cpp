#include "render/renderer.hpp"

#include <algorithm>

#include "render/explainer.hpp"
#include "render/filters.hpp"
#include "render/globals.hpp"
#include "render/isolation.hpp"
#include "render/provenance.hpp"

namespace tactile::render {

class Renderer::State {
 public:
  explicit State(const config::Config& config) : inputs(config, tracker) {
    const auto compile = [&](const config::Template& source) -> auto& {
      return program.add(source.text, source.where);
    };
    const auto add_files = [&](const config::Templates& templates, std::string_view folder, Syntax syntax) {
      for (const auto& [name, source] : templates)
        graph.add_file(std::string(folder) + name, compile(source), syntax);
    };
    for (const auto& [name, source] : config.snippets) program.add(source.text, source.where, name);
    for (const auto& [name, source] : config.tables) graph.add_table(name, compile(source));
    graph.add_file(std::string(kConfigPath), compile(config.haproxy_config), Syntax::config);
    add_files(config.maps, kMapsFolder, Syntax::map);
    add_files(config.files, kFilesFolder, Syntax::none);
    add_files(config.ssl_certificates, kCertificatesFolder, Syntax::none);
  }

  /// The first of the suspects that is an object or a URL.
  [[nodiscard]] Origin prime_suspect(const Problem& problem) const {
    const auto found = std::ranges::find_if(problem.suspects,
                                            [&](Origin origin) { return inputs.source(origin) != nullptr; });
    return found == problem.suspects.end() ? kAuthor : *found;
  }

  // Each member uses those above it.
  jinja::Program program{extra_filters()};
  Tracker tracker;
  Inputs inputs;
  Ledger ledger{inputs, tracker};
  Graph graph{program, tracker, inputs, ledger};
  Isolation isolation{graph, inputs, tracker};
  bool has_output = false;
  bool in_trial = false;
  bool keeps_versions = false;
};

Errors check_templates(const config::Config& config) {
  auto renderer = Renderer::create(config, {});
  return renderer ? Errors() : std::move(renderer).error();
}

Renderer::Renderer(std::unique_ptr<State> state) : state_(std::move(state)) {}

Renderer::~Renderer() = default;

Result<std::unique_ptr<Renderer>, Errors> Renderer::create(const config::Config& config,
                                                           const Environment& environment) {
  auto state = std::make_unique<State>(config);
  if (Errors errors = state->program.link(); !errors.empty()) return fail(std::move(errors));
  const Value& variables = config.extra_context;
  for (std::size_t i = 0; i < variables.keys().size(); ++i) {
    state->program.define(variables.keys()[i].as_string(), variables.values()[i]);
  }
  if (environment.profiles) state->graph.profiler().emplace();
  define_globals(state->program, state->graph, state->inputs, environment);
  return std::unique_ptr<Renderer>(new Renderer(std::move(state)));
}

void Renderer::update(std::string_view resource, const store::ChangeSet& changes) {
  state_->isolation.begin_cycle();
  state_->inputs.update(state_->inputs.resources().find(resource)->second, changes);
}

void Renderer::provide(const UrlRequest& request, UrlAnswer answer) {
  state_->isolation.begin_cycle();
  state_->inputs.provide(request, std::move(answer));
}

const UrlAnswer* Renderer::answer(const UrlRequest& request) const { return state_->inputs.answer(request); }

Demands Renderer::take_demands() { return state_->inputs.take_demands(); }

Result<Rendered> Renderer::render() {
  State& state = *state_;
  if (auto settled = state.isolation.settle(state.has_output && !state.in_trial); !settled)
    return fail(std::move(settled).error());
  Rendered rendered{.waiting = !state.has_output && !state.graph.waiting().empty()};
  if (rendered.waiting) return rendered;

  rendered.files = state.ledger.take_files();
  for (Root& root : state.graph.roots()) {
    if (root.table) continue;
    FileEdit edit = root.document.flush();
    if (!edit.chunks.empty() || !state.has_output) rendered.files.emplace(root.name, std::move(edit));
  }
  rendered.effects = state.ledger.take_effects();
  if (!state.has_output || !(state.in_trial || state.keeps_versions)) state.inputs.commit();
  state.has_output = true;
  return rendered;
}

std::vector<Provenance> Renderer::explain(const std::string& path, const std::set<int>& line_numbers) {
  return explain_lines(state_->graph, state_->ledger, state_->inputs, path, line_numbers);
}

Footprint Renderer::explain(const ObjectRef& ref) {
  return explain_object(state_->graph, state_->inputs.origin_of(ref));
}

std::vector<Value> Renderer::secrets() const {
  std::vector<Value> found;
  for (auto& [name, resource] : state_->inputs.resources()) {
    for (const store::Store::Item* item : resource.store.find({})) {
      if (resource.on_demand && !resource.readership.is_read(item->first)) continue;
      const Value& object = item->second.object;
      if (object["kind"] != "Secret") break;
      found.push_back(object);
    }
  }
  return found;
}

Result<> Renderer::reject(const OutputLine& line, const std::string& reason,
                          const std::optional<OutputLine>& other) {
  State& state = *state_;
  OutputLine blamed = line;
  Problem problem = trace(state.graph, state.ledger, line);
  if (other) {
    Problem rival = trace(state.graph, state.ledger, *other);
    if (state.inputs.older(state.prime_suspect(problem), state.prime_suspect(rival))) {
      std::swap(problem, rival);
      blamed = *other;
    }
    problem.fragments.insert(problem.fragments.end(), rival.fragments.begin(), rival.fragments.end());
  }
  problem.error.message = reason;

  // Another object may take over the line, as the first row of a group does. It is then judged in turn.
  const std::string text = line_text(state.graph, state.ledger, blamed);
  return state.isolation.isolate(problem, [&] {
    return line_text(state.graph, state.ledger, blamed) == text &&
           trace(state.graph, state.ledger, blamed).suspects == problem.suspects;
  });
}

const std::optional<ObjectRef>& Renderer::culprit() const { return state_->isolation.culprit(); }

bool Renderer::has_stale_output() const { return !state_->graph.waiting().empty(); }

void Renderer::switch_to(const ObjectRef& ref, const Value& object, bool is_trial) {
  state_->in_trial = is_trial;
  state_->isolation.begin_cycle();
  state_->inputs.update(state_->inputs.resources().at(ref.resource), {.objects = {{ref.key, object}}}, true);
}

void Renderer::keep_versions(bool on) { state_->keeps_versions = on; }

Value Renderer::latest(const ObjectRef& ref) const {
  return state_->inputs.latest(state_->inputs.origin_of(ref));
}

Effects Renderer::effects_of(const ObjectRef& ref) const {
  return state_->ledger.reported(state_->inputs.origin_of(ref));
}

std::uint64_t Renderer::steps() const { return state_->graph.steps(); }

Profile Renderer::profile() const {
  const auto& profiler = state_->graph.profiler();
  return profiler ? profiler->result() : Profile();
}

}  // namespace tactile::render
