#include "offline/cold_render.hpp"

#include "core/issuing.hpp"

namespace tactile::offline {
namespace {

/// Returns whether templates have asked for anything new since the last call.
Result<bool> meet_demands(render::Renderer& renderer, const World& world, Errors& failed_urls) {
  const render::Demands demands = renderer.take_demands();
  bool any = false;
  for (const auto& [request, wanted] : demands.urls) {
    if (!wanted) continue;
    any = true;
    const auto content = world.fetch(request);
    if (!content) failed_urls.push_back(content.error().within("{}", request.shown()));
    renderer.provide(request, content ? render::UrlAnswer{.body = *content}
                                      : render::UrlAnswer{.error = content.error().message,
                                                          .forbidden = content.error().forbidden});
  }
  std::map<std::string, std::vector<store::ObjectKey>> stubs;
  for (const auto& [ref, wanted] : demands.objects) {
    if (wanted && store::is_stub(renderer.latest(ref))) stubs[ref.resource].push_back(ref.key);
  }
  for (const auto& [resource, keys] : stubs) {
    const auto whole = world.complete(resource, keys);
    if (!whole) return fail(whole.error());
    renderer.update(resource, *whole);
  }
  return any || !stubs.empty();
}

}  // namespace

Result<std::unique_ptr<pipeline::Pipeline>, Errors> cold_render(const config::Config& config,
                                                                const World& world, bool profiles,
                                                                Times* times) {
  static const Result<std::string> certificate = generate_self_signed("tactile");
  if (!certificate) return fail(Errors{certificate.error()});
  Times spent;
  auto last = std::chrono::steady_clock::now();
  const auto lap = [&] {
    const auto before = std::exchange(last, std::chrono::steady_clock::now());
    return last - before;
  };
  auto created = pipeline::Pipeline::create(
      config, world.haproxy_version,
      {.fallback_certificate = *certificate, .fetches_urls = true, .profiles = profiles});
  if (!created) return created;
  pipeline::Pipeline& pipeline = **created;
  for (const auto& [resource, listing] : world.listings) pipeline.renderer().update(resource, listing);

  Errors failed_urls;
  Result<> cycle;
  for (Result<bool> again = true; *again; lap()) {
    cycle = pipeline.render();
    spent.render += lap();
    if (cycle) cycle = pipeline.validate();
    spent.parse += lap();
    again = meet_demands(pipeline.renderer(), world, failed_urls);
    if (!again) return fail(Errors{again.error()});
  }
  if (times != nullptr) *times = spent;
  if (!cycle) return fail(Errors{cycle.error()});
  // A cluster's controller would go on waiting.
  if (pipeline.renderer().has_stale_output()) return fail(std::move(failed_urls));
  return created;
}

}  // namespace tactile::offline
