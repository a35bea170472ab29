#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "config/config.hpp"
#include "core/file_delta.hpp"
#include "render/demands.hpp"
#include "render/effects.hpp"
#include "render/explanation.hpp"
#include "render/profile.hpp"
#include "store/change.hpp"

namespace tactile::render {

/// What templates see besides the configuration and the watched objects.
struct Environment {
  /// Such as "3.4.7".
  std::string haproxy_version;
  /// PEM text.
  std::string fallback_certificate;
  /// Whether the caller answers the URLs of `Renderer::take_demands`. If not, `http.fetch` is an error.
  bool fetches_urls = false;
  /// Whether to keep a Profile.
  bool profiles = false;
};

/// What changed since the last render that succeeded.
struct Rendered {
  FileDelta files;
  EffectChanges effects;
  /// The first output still waits for a URL or an object, so `files` and `effects` are empty.
  bool waiting = false;
};

/// Syntax errors in any of the configuration's templates.
Errors check_templates(const config::Config& config);

/// Turns watched objects into files, at a cost that follows the size of the change.
/// The result always equals that of a new Renderer given the same objects. One thread at a time.
class Renderer {
 public:
  static Result<std::unique_ptr<Renderer>, Errors> create(const config::Config& config,
                                                          const Environment& environment);
  ~Renderer();

  /// `resource` is a key of `watchedResources`. An object may be a stub until `take_demands` names it.
  void update(std::string_view resource, const store::ChangeSet& changes);
  /// Replaces the answer that templates see.
  void provide(const UrlRequest& request, UrlAnswer answer);
  /// Null if no template reads it.
  [[nodiscard]] const UrlAnswer* answer(const UrlRequest& request) const;
  /// Since the last call, whether or not the renders succeeded.
  [[nodiscard]] Demands take_demands();

  /// After a failure, the changes stay due, and come with the next render that succeeds.
  Result<Rendered> render();

  /// These trace the output of a render that succeeded and awaits nothing, by running its fragments again.
  [[nodiscard]] std::vector<Provenance> explain(const std::string& path, const std::set<int>& line_numbers);
  [[nodiscard]] Footprint explain(const ObjectRef& ref);
  /// The Secrets that templates may have read.
  [[nodiscard]] std::vector<Value> secrets() const;

  /// Sets aside the object to blame for a line that a later stage refused, until it or its inputs change.
  /// Render again to get the new output. If no object can be isolated, returns the error with its provenance.
  /// Of two lines that clash, the one with the newer object is to blame.
  Result<> reject(const OutputLine& line, const std::string& reason,
                  const std::optional<OutputLine>& other = {});

  /// The object that the last `reject` set aside, or that the last failure was due to.
  [[nodiscard]] const std::optional<ObjectRef>& culprit() const;

  /// Whether any of the output stands in for a read that is awaited. A trial could not take that back.
  [[nodiscard]] bool has_stale_output() const;
  /// Puts an object in, or with `is_trial` false, puts its `latest` version from before back, which restores
  /// everything. In between, renders forget nothing, and leave out just the fragments whose reads are
  /// pending.
  void switch_to(const ObjectRef& ref, const Value& object, bool is_trial);
  /// While on, renders keep each object's earlier version, so that it can be held there if a URL is taken
  /// back.
  void keep_versions(bool on);
  /// Undefined if there is no such object.
  [[nodiscard]] Value latest(const ObjectRef& ref) const;
  /// As of the last render.
  [[nodiscard]] Effects effects_of(const ObjectRef& ref) const;

  /// Template steps run so far.
  [[nodiscard]] std::uint64_t steps() const;
  /// Empty unless the Environment asked for it.
  [[nodiscard]] Profile profile() const;

 private:
  class State;
  explicit Renderer(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace tactile::render
