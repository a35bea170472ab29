#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "config/field.hpp"

namespace tactile::config {

/// A configuration while specs are laid over it: the libraries' first, the operator's last.
struct Draft {
  Config config;
  std::optional<Template> haproxy_config;
  std::vector<JsonPath> ignored_everywhere = {*JsonPath::parse("metadata.managedFields")};
};

/// Mappings merge key by key, at any depth. Anything else is replaced.
Value overlay(const Value& below, const Value& above);

/// Overrides what `spec` gives and keeps the rest. Its `libraries` are the caller's to follow.
void apply_spec(const Field& spec, Draft& draft);

/// Fills in the defaults and checks what only all the specs together can tell.
Config finish(Draft draft, Errors& errors);

}  // namespace tactile::config
