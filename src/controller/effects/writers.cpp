#include "controller/effects/writers.hpp"

#include "controller/effects/object_writer.hpp"
#include "controller/effects/status_writer.hpp"
#include "controller/effects/warning_writer.hpp"

namespace tactile::controller {

struct Writers::Parts {
  StatusWriter statuses;
  ObjectWriter objects;
  WarningWriter warnings;
};

Writers::Writers(Context& context, kube::Client& client, const std::string& owner, std::string ns)
    : parts_(new Parts{{context, client}, {context, client, owner, std::move(ns)}, {context, client}}) {}

Writers::~Writers() = default;

}  // namespace tactile::controller
