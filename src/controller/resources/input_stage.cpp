#include "controller/resources/input_stage.hpp"

#include "controller/resources/http_store.hpp"
#include "controller/resources/index_sync_tracker.hpp"
#include "controller/resources/resource_watchers.hpp"

namespace tactile::controller {

struct InputStage::Parts {
  IndexSyncTracker tracker;
  ResourceWatchers watchers;
  HTTPStore urls;
};

InputStage::InputStage(Context& context, kube::Client& client, const SharedConfig& config,
                       const std::string& ns, UrlMemory inherited)
    : parts_(new Parts{{context, *config},
                       {context, client, *config},
                       {context, client, *config, ns, std::move(inherited)}}) {}

InputStage::~InputStage() = default;

const UrlMemory& InputStage::urls() const { return parts_->urls.memory(); }

}  // namespace tactile::controller
