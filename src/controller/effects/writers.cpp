#include "controller/effects/writers.hpp"

#include "controller/effects/status_writer.hpp"
#include "controller/effects/warning_writer.hpp"

namespace tactile::controller {

struct Writers::Parts {
  StatusWriter statuses;
  WarningWriter warnings;
};

Writers::Writers(Context& context, kube::Client& client, std::string /*owner*/)
    : parts_(new Parts{{context, client}, {context, client}}) {}

Writers::~Writers() = default;

}  // namespace tactile::controller
