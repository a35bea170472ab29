#include "validation/outcome.hpp"

#include <algorithm>

#include "config/spec.hpp"
#include "haproxy/checker.hpp"
#include "net/http_client.hpp"
#include "offline/cold_render.hpp"
#include "validation/fixtures.hpp"
#include "validation/request/lines.hpp"

namespace tactile::validation {
namespace {

Result<> check_answerable(const render::UrlRequest& request, const config::Config& config,
                          const config::TestInputs& inputs) {
  if (!inputs.urls.contains(request.url)) return fail("httpResources has no entry for {}", request.shown());
  const auto is_its_origin = [&](const std::string& allowed) {
    return net::origin_of(allowed).value_or(allowed) == net::origin_of(request.url).value_or("");
  };
  if (request.restricted && std::ranges::none_of(config.allowed_origins, is_its_origin))
    return fail("{} holds outside text, and isn't within httpSources.allowedOrigins", request.shown());
  return {};
}

/// `haproxy -c` would ask DNS for the servers' names, which only the cluster knows. Each line keeps its
/// place.
FileSet without_lookups(FileSet files) {
  FileDelta delta = files.snapshot();
  for (auto& [key, text] : delta[std::string(kConfigPath)].chunks) {
    std::string edited;
    haproxy::for_each_line({key, text.value_or("")}, [&](haproxy::Place place) {
      haproxy::Words words = haproxy::split_config_line(place.text()).words;
      const bool is_server = words.size() > 2 && haproxy::one_of(words[0], {"server", "server-template"});
      const bool has_name = is_server && (words[0] != "server" || !names_ip(words[2]));
      edited += has_name ? to_line(words) + " init-addr none" : std::string(place.text());
      if (place.terminated()) edited += '\n';
    });
    text = edited;
  }
  files.apply(delta);
  return files;
}

/// Until HAProxy accepts the text, or no object is left to blame. Gives the failure of the cycle, if any.
Result<std::optional<Error>> settle(pipeline::Pipeline& pipeline, const Haproxy& haproxy) {
  if (!haproxy.binary) return fail(haproxy.binary.error().within("the test needs HAProxy"));
  while (true) {
    const auto job = std::make_shared<const FileSet>(pipeline.rollout().staged());
    const auto faults = haproxy::check(*haproxy.binary, without_lookups(*job));
    if (!faults) return fail(faults.error());
    if (faults->empty()) return std::nullopt;
    if (const auto mended = pipeline.checked(job, faults); !mended) return mended.error();
    if (pipeline.rollout().staged().files() == job->files()) return Error{faults->front().message};
  }
}

void collect(pipeline::Pipeline& pipeline, Outcome& outcome) {
  outcome.files = pipeline.rollout().staged();
  for (const auto& [ref, effects] : pipeline.take_effects()) {
    if (const std::string_view kind = ref.applied_kind(); !kind.empty()) {
      const std::string name = fmt::format("{}/{}", kind.substr(0, kind.find('.')), ref.key.to_string());
      if (!effects.empty()) outcome.applied[name] = effects.applied;
      continue;
    }
    const std::string name = ref.resource + "/" + ref.key.to_string();
    outcome.watched[name] = effects;
    if (effects.rejection) outcome.failures[name] = *effects.rejection;
  }
}

}  // namespace

Result<Outcome, Errors> find_outcome(config::Config config, const config::TestInputs& inputs,
                                     const Haproxy& haproxy, bool check) {
  config.extra_context = config::overlay(config.extra_context, inputs.extra_context);
  const auto listings = list_fixtures(config, inputs.fixtures);
  if (!listings) return fail(listings.error());

  Errors unanswered;
  const auto fetch = [&](const render::UrlRequest& request) -> Result<std::string, offline::UrlFailure> {
    const Result<> answerable = check_answerable(request, config, inputs);
    if (!answerable) return fail(unanswered.emplace_back(answerable.error()));
    return inputs.urls.at(request.url);
  };
  const auto pipeline = offline::cold_render(config, {*listings, haproxy.version, fetch});
  if (!unanswered.empty()) return fail(std::move(unanswered));

  Result<std::optional<Error>> failure;
  if (!pipeline) {
    failure = pipeline.error().at(0);
  } else if (check) {
    failure = settle(**pipeline, haproxy);
  }
  if (!failure) return fail(Errors{failure.error()});
  if (const std::optional<Error>& error = *failure) return Outcome{.failures = {{Outcome::kRender, *error}}};

  Outcome outcome;
  for (const auto& [resource, listing] : *listings) {
    for (const auto& [key, object] : listing.objects) outcome.watched[resource + "/" + key.to_string()];
  }
  collect(**pipeline, outcome);
  return outcome;
}

}  // namespace tactile::validation
