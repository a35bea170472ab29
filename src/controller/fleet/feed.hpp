#pragma once

#include <cstdint>
#include <memory>

#include "controller/events/deployment.hpp"
#include "core/file_delta.hpp"
#include "net/tls_stream.hpp"

namespace tactile::controller {

/// The text that has shipped, and the numbered updates that lead to it. Each is encoded once for all pods,
/// and only if one asks for it.
class Feed {
 public:
  struct Update {
    net::Message bytes;
    bool snapshot = false;
    /// How many maps, files and certificates it touches.
    std::size_t stored_files = 0;
  };

  /// `shipment` has files.
  void advance(std::shared_ptr<const Shipment> shipment, bool complete);
  void set_lead(std::uint64_t term, std::shared_ptr<const Tenure> tenure);

  /// From the text before to the latest.
  const Update& step();
  Update snapshot();

  [[nodiscard]] const FileSet& files() const { return files_; }
  /// 0 until there is text.
  [[nodiscard]] std::uint64_t sequence() const { return sequence_; }
  [[nodiscard]] std::uint64_t term() const { return term_; }
  /// Null on a follower.
  [[nodiscard]] const std::shared_ptr<const Tenure>& tenure() const { return tenure_; }

  /// Lets go of what only `step` needs.
  void end_step();

 private:
  FileSet files_;
  std::uint64_t sequence_ = 0;
  std::uint64_t term_ = 0;
  std::shared_ptr<const Tenure> tenure_;

  std::shared_ptr<const Shipment> shipment_;
  Update step_;
  /// Lives for as long as some link is still sending it.
  std::weak_ptr<const std::string> snapshot_;
};

}  // namespace tactile::controller
