#pragma once

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "haproxy/planner.hpp"

namespace tactile::haproxy {

/// A Plan in the making, shared by the planner's parts.
class Draft {
 public:
  /// The order of the commands. The steps from `fill` and from `commit_side_maps` each start a batch.
  enum class Step : std::uint8_t {
    certificates,
    backends,
    side_maps,
    /// A new version of a map, whose number the first batch returns.
    fill,
    commit_side_maps,
    add_routes,
    set_routes,
    delete_routes,
    /// Old servers and certificates.
    retire,
  };

  Draft(const Model& changed, const Running& state, Version of_haproxy);

  const Model& model;
  const Running& running;
  const Version version;

  /// A reload instead, if the command is more than HAProxy's buffer holds.
  void add(Step step, Command command);
  /// `head` with the lines of `payload`, none of which is blank.
  void add(Step step, Command head, std::string_view payload);
  /// The first reason stays.
  template <typename... Args>
  void reload(fmt::format_string<Args...> reason, Args&&... args) {
    if (!reloads()) plan_.reload_reason = fmt::format(reason, std::forward<Args>(args)...);
  }
  void require_check() { plan_.needs_check = true; }
  void note(const Subject& subject, std::optional<Note> note) { plan_.notes[subject] = std::move(note); }

  [[nodiscard]] bool reloads() const { return !plan_.reload_reason.empty(); }
  /// With the edits made so far. Null if there is none.
  [[nodiscard]] const Note* noted(const Subject& subject) const;
  /// How long the payload after `head` may be.
  [[nodiscard]] std::size_t payload_room(std::string_view head) const;
  Plan finish() &&;

 private:
  std::size_t buffer_ = 0;
  std::array<Batch, static_cast<std::size_t>(Step::retire) + 1> steps_;
  Plan plan_;
};

/// haproxy.cfg: backends and servers.
void plan_config(Draft& draft);
/// Maps and pattern files.
void plan_maps(Draft& draft);
void plan_crt_lists(Draft& draft);
/// Loads or renews the file, if it is a key pair or a CA file in use.
void plan_pem_file(Draft& draft, const std::string& path);
/// Unloads such a file if it is no longer used. It comes last, once no crt-list line holds the file.
void plan_pem_removal(Draft& draft, const std::string& path);

}  // namespace tactile::haproxy
