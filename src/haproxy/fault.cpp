#include "haproxy/fault.hpp"

#include <utility>

#include "core/encoding.hpp"
#include "haproxy/text.hpp"

namespace tactile::haproxy {
namespace {

std::optional<Place> find_line(const FileSet& files, const std::string& path, const std::string& key,
                               const auto& is_it) {
  const auto file = files.files().find(path);
  if (file == files.files().end()) return std::nullopt;
  const auto chunk = file->second.find(key);
  std::optional<Place> found;
  if (chunk == file->second.end()) return found;
  for_each_line(*chunk, [&](Place place) {
    if (!found && is_it(place)) found = place;
  });
  return found;
}

}  // namespace

std::optional<Refusal> Refusal::of(const Fault& fault, const FileSet& files) {
  const OutputLine& line = fault.line;
  const auto place =
      find_line(files, line.path, line.chunk, [&](Place at) { return std::cmp_equal(at.line, line.offset); });
  if (!place) return std::nullopt;
  // Every certificate starts with the same line.
  const bool whole = line.path.starts_with(kCertificatesFolder);
  return Refusal{line.path, line.chunk, whole ? sha256(place->chunk->second) : std::string(place->text()),
                 fault.message};
}

std::optional<Fault> Refusal::in(const FileSet& files) const {
  const auto place = find_line(files, path, chunk, [&](Place at) {
    return path.starts_with(kCertificatesFolder) ? at.line == 0 && sha256(at.chunk->second) == text
                                                 : at.text() == text;
  });
  if (!place) return std::nullopt;
  return Fault{place->in(path), message};
}

Refusals refusals_of(const Faults& faults, const FileSet& files) {
  Refusals refusals;
  for (const Fault& fault : faults) {
    if (auto refusal = Refusal::of(fault, files)) refusals.push_back(*std::move(refusal));
  }
  return refusals;
}

}  // namespace tactile::haproxy
