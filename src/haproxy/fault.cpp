#include "haproxy/fault.hpp"

#include <utility>

#include "core/encoding.hpp"
#include "haproxy/text.hpp"

namespace tactile::haproxy {
namespace {

/// Null if there is none.
const Chunk* chunk_of(const FileSet& files, const OutputLine& line) {
  const auto file = files.files().find(line.path);
  if (file == files.files().end()) return nullptr;
  const auto chunk = file->second.find(line.chunk);
  return chunk == file->second.end() ? nullptr : &*chunk;
}

}  // namespace

std::optional<Refusal> Refusal::of(const Fault& fault, const FileSet& files) {
  const Chunk* chunk = chunk_of(files, fault.line);
  if (chunk == nullptr) return std::nullopt;
  Refusal refusal{fault.line, sha256(chunk->second), "", fault.message};
  if (fault.line.path.starts_with(kCertificatesFolder)) return refusal;
  for_each_line(*chunk, [&](Place place) {
    if (std::cmp_equal(place.line, fault.line.offset)) refusal.text = place.text();
  });
  return refusal;
}

std::optional<Fault> Refusal::in(const FileSet& files) const {
  const Chunk* chunk = chunk_of(files, line);
  if (chunk == nullptr) return std::nullopt;
  if (sha256(chunk->second) == digest) return Fault{line, message};
  std::vector<Place> alike;
  for_each_line(*chunk, [&](Place place) {
    if (!text.empty() && place.text() == text) alike.push_back(place);
  });
  if (alike.size() != 1) return std::nullopt;
  return Fault{alike.front().in(line.path), message};
}

Refusals refusals_of(const Faults& faults, const FileSet& files) {
  Refusals refusals;
  for (const Fault& fault : faults) {
    if (auto refusal = Refusal::of(fault, files)) refusals.push_back(*std::move(refusal));
  }
  return refusals;
}

}  // namespace tactile::haproxy
