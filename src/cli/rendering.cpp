#include "cli/rendering.hpp"

#include <future>
#include <iostream>
#include <list>
#include <set>

#include "cli/live_cluster.hpp"
#include "config/checks.hpp"
#include "config/load.hpp"
#include "core/disk.hpp"
#include "offline/parallel.hpp"
#include "offline/url_files.hpp"

namespace tactile::cli {
namespace {

Result<haproxy::Version> choose_version(const std::string& binary) {
  if (!binary.empty()) return haproxy::Version::detect(binary);
  // One on PATH that is too old to run the output has no say in it.
  return haproxy::Version::detect("haproxy").value_or(haproxy::kAssumedVersion);
}

void note(std::string_view text) { std::cerr << fmt::format("note: {}\n", text); }

class Workbench {
 public:
  explicit Workbench(Surroundings surroundings) : surroundings_(std::move(surroundings)) {}
  Result<std::span<const Rendering>, Errors> render(const std::vector<Inputs>& sides);

 private:
  Result<> connect();
  Result<void, Errors> read(Rendering& made);
  /// Gives the controller's namespace too, unless `ns` has it.
  Result<config::Config, Errors> read_config(const std::string& name, std::string& ns);
  Result<void, Errors> read_objects(Rendering& made);
  Result<> provide_urls(Rendering& made, const std::string& ns);

  Surroundings surroundings_;
  /// Of the kubeconfig's context; empty until `connect`.
  std::string context_ns_;
  std::unique_ptr<LiveCluster> live_;
  std::vector<Rendering> renderings_;
};

Result<> Workbench::connect() {
  auto access = kube::find_access(kube::AccessSources::from_environment(surroundings_.kubeconfig));
  if (!access) return fail(access.error());
  context_ns_ = access->ns;
  live_ = std::make_unique<LiveCluster>(*std::move(access));
  return {};
}

Result<config::Config, Errors> Workbench::read_config(const std::string& name, std::string& ns) {
  const auto reference = controller::ConfigReference::parse(name);
  if (!reference) return fail(Errors{reference.error()});
  if (ns.empty()) ns = *reference ? (*reference)->key.ns : context_ns_;
  if (!*reference) return load_config(name);
  if (context_ns_.empty()) return fail(Errors{{fmt::format("to read {}, give --cluster", name)}});
  const auto source = live_->read_config(**reference);
  if (!source) return fail(Errors{source.error()});
  config::Parsed parsed = config::parse(*source);
  std::ranges::move(config::check_json_paths(parsed.config), std::back_inserter(parsed.errors));
  if (!parsed.errors.empty()) return fail(config::in_order(std::move(parsed.errors)));
  return std::move(parsed.config);
}

Result<void, Errors> Workbench::read_objects(Rendering& made) {
  const Inputs& inputs = made.inputs;
  const Rendering& first = renderings_.front();
  // Standard input can be read only once.
  if (first.manifests && first.inputs.manifests == inputs.manifests) {
    made.manifests = first.manifests;
  } else {
    auto manifests =
        offline::read_manifests(inputs.manifests, first.inputs.config, renderings_.back().inputs.config);
    if (!manifests) return fail(manifests.error());
    made.manifests = std::make_shared<const std::vector<offline::Manifest>>(*std::move(manifests));
  }
  auto cluster = offline::simulate_cluster(made.config, *made.manifests);
  if (!cluster) return fail(cluster.error());
  made.cluster = *std::move(cluster);

  if (inputs.cluster) {
    const auto stored = live_->list(made.config);
    if (!stored) return fail(Errors{stored.error()});
    offline::apply_over(made.cluster, *stored, /*keeps_others=*/true);
    made.world.complete = [this, &made](const std::string& resource, const auto& keys) {
      return live_->complete(made.config.watched_resources.at(resource), keys);
    };
  } else if (&made != &first) {
    offline::apply_over(made.cluster, first.world.listings, /*keeps_others=*/false);
  }
  made.world.listings = std::move(made.cluster.listings);
  return {};
}

Result<> Workbench::provide_urls(Rendering& made, const std::string& ns) {
  auto files = offline::read_url_files(made.inputs.urls);
  if (!files) return fail(files.error().within("--url"));
  if (surroundings_.fetch && !live_) live_ = std::make_unique<LiveCluster>(kube::Access());
  const auto fetch = [this, &made, ns, given = *std::move(files)](const render::UrlRequest& request) {
    if (const auto file = given.find(request.url); file != given.end())
      return offline::as_downloaded(made.config, request, file->second);
    if (!live_) return offline::as_downloaded(made.config, request, fail("give --url URL=FILE, or --fetch"));
    if (!request.auth_secret.empty() && context_ns_.empty())
      return offline::as_downloaded(made.config, request,
                                    fail("its `auth` needs --cluster; or give --url URL=FILE"));
    return live_->download(made.config, ns, request);
  };
  made.world.fetch = [fetch](const render::UrlRequest& request) {
    auto content = fetch(request);
    // A default may stand in for it, which must not pass unseen.
    if (!content) note(fmt::format("no content for {}: {}", request.shown(), content.error().message));
    return content;
  };
  return {};
}

Result<void, Errors> Workbench::read(Rendering& made) {
  const auto began = std::chrono::steady_clock::now();
  std::string ns = surroundings_.ns;
  auto config = read_config(made.inputs.config, ns);
  if (!config) return fail(config.error());
  made.config = *std::move(config);
  if (const std::string& report = made.inputs.report; !report.empty())
    made.config.files[report] = {fmt::format("{{% include '{}' %}}", report), {"the report", 1, 1}};
  if (const auto provided = provide_urls(made, ns); !provided) return fail(Errors{provided.error()});
  auto objects = read_objects(made);
  made.read_time = std::chrono::steady_clock::now() - began;
  return objects;
}

Result<std::span<const Rendering>, Errors> Workbench::render(const std::vector<Inputs>& sides) {
  auto detection = std::async(std::launch::async, choose_version, surroundings_.haproxy);
  for (const Inputs& inputs : sides) renderings_.push_back({inputs});
  if (const auto connected = std::ranges::any_of(sides, &Inputs::cluster) ? connect() : Result<>();
      !connected)
    return fail(Errors{connected.error()});
  for (Rendering& made : renderings_) {
    if (const auto done = read(made); !done) return fail(done.error());
  }
  const auto version = detection.get();
  if (!version) return fail(Errors{version.error()});

  std::vector<Errors> errors(sides.size());
  const auto render_side = [&](std::size_t side) {
    Rendering& made = renderings_[side];
    made.world.haproxy_version = *version;
    auto created = offline::cold_render(made.config, made.world, made.inputs.profile, &made.times);
    if (!created) {
      errors[side] = created.error();
      return;
    }
    made.pipeline = *std::move(created);
    made.effects = made.pipeline->take_effects();
  };
  // The connections are for one thread.
  for (std::size_t side = 0; live_ && side < sides.size(); ++side) render_side(side);
  if (!live_) offline::in_parallel(sides.size(), render_side);
  std::set<std::string> notes;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (Error& error : errors[side]) {
      if (sides.size() > 1) error = error.within("on the {} side", side == 0 ? "first" : "second");
    }
    if (!errors[side].empty()) return fail(errors[side]);
    notes.insert(renderings_[side].cluster.notes.begin(), renderings_[side].cluster.notes.end());
  }
  std::ranges::for_each(notes, note);
  return std::span<const Rendering>(renderings_);
}

}  // namespace

Result<config::Config, Errors> load_config(const std::string& file) {
  if (file.empty()) return config::load("", "");
  const auto text = read_file(file);
  if (!text) return fail(Errors{text.error()});
  return config::load(*text, file);
}

Result<std::span<const Rendering>, Errors> render_sides(const std::vector<Inputs>& sides,
                                                        const Surroundings& surroundings) {
  // Within reach, so that it is no leak to a sanitizer.
  static auto* const kKept = new std::list<Workbench>;
  return kKept->emplace_back(surroundings).render(sides);
}

}  // namespace tactile::cli
