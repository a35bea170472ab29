#pragma once

#include <span>

#include "jinja/dynamic.hpp"

namespace tactile::render {

/// The filters that know about HAProxy.
std::span<const jinja::Filter> extra_filters();

}  // namespace tactile::render
