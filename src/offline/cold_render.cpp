#include "offline/cold_render.hpp"

#include "core/issuing.hpp"

namespace tactile::offline {
namespace {

/// Returns whether templates have asked for any URL since the last call.
bool answer_urls(render::Renderer& renderer, const World& world, Errors& failures) {
  bool any = false;
  for (const auto& [request, wanted] : renderer.take_demands().urls) {
    if (!wanted) continue;
    any = true;
    const Result<std::string> content = world.fetch(request);
    if (!content) failures.push_back(content.error().within("{}", request.shown()));
    renderer.provide(request, content ? render::UrlAnswer{.body = *content}
                                      : render::UrlAnswer{.error = content.error().message});
  }
  return any;
}

}  // namespace

Result<std::unique_ptr<pipeline::Pipeline>, Errors> cold_render(const config::Config& config,
                                                                const World& world, bool profiles) {
  static const Result<std::string> certificate = generate_self_signed("tactile");
  if (!certificate) return fail(Errors{certificate.error()});
  auto created = pipeline::Pipeline::create(
      config, world.haproxy_version,
      {.fallback_certificate = *certificate, .fetches_urls = true, .profiles = profiles});
  if (!created) return created;
  pipeline::Pipeline& pipeline = **created;
  for (const auto& [resource, listing] : world.listings) pipeline.renderer().update(resource, listing);

  Errors failed_urls;
  Result<> cycle;
  do {
    cycle = pipeline.render();
    if (cycle) cycle = pipeline.validate();
  } while (answer_urls(pipeline.renderer(), world, failed_urls));
  if (!cycle) return fail(Errors{cycle.error()});
  // A cluster's controller would go on waiting.
  if (pipeline.renderer().has_stale_output()) return fail(std::move(failed_urls));
  return created;
}

}  // namespace tactile::offline
