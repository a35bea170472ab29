#pragma once

#include "controller/configuration/config_watcher.hpp"
#include "kube/write_queue.hpp"

namespace tactile::controller {

/// Tells a configuration's object what became of its latest version: by a Warning Event if it is bad,
/// and on an HAProxyTemplateConfig by the condition `Ready`.
class VerdictWriter : public Component {
 public:
  VerdictWriter(Context& context, kube::Client& client, const ConfigWatcher& watcher);

 private:
  void judge(const SharedRevision& revision, const Errors& errors);
  void write();

  const ConfigWatcher& watcher_;
  kube::WriteQueue writes_;
  SharedRevision judged_;
  /// Empty if it is valid.
  std::string errors_;
  /// Without an active configuration there is no election, so each replica speaks for itself.
  bool elects_ = false;
  bool may_write_ = true;
};

}  // namespace tactile::controller
