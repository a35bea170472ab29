#pragma once

#include <functional>
#include <memory>
#include <string>

#include "controller/component.hpp"
#include "controller/configuration/overrides.hpp"
#include "core/file_delta.hpp"

namespace tactile::controller {

/// What operators see: the log, probes, metrics and debug endpoints. On the main loop.
class Operations {
 public:
  struct Options {
    Overrides overrides;
    std::string identity;
    /// The first configuration may be long in coming, so the ports open before it does.
    bool listen_at_once = false;
    /// Logs every event on the bus.
    bool trace = false;
    std::function<bool()> ready;
    /// The text that has shipped. It must outlive this.
    const FileSet* shipped = nullptr;
  };

  Operations(Context& context, Options options);
  ~Operations();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tactile::controller
