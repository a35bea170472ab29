#include "controller/fallback_certificate.hpp"

#include "core/disk.hpp"
#include "core/pem.hpp"

namespace tactile::controller {

Result<std::string> fallback_certificate(const std::filesystem::path& directory) {
  const std::filesystem::path file = directory / "state/fallback.pem";
  if (std::error_code unreachable; !std::filesystem::exists(file, unreachable)) {
    const auto made = generate_self_signed("Tactile fallback certificate");
    if (!made) return fail(made.error());
    if (const auto kept = write_file(file, *made, /*secret=*/true); !kept) return fail(kept.error());
  }
  const auto kept = read_file(file);
  if (!kept) return fail(kept.error());
  const auto pair = normalize_key_pair(*kept);
  if (!pair) return fail_at({file}, "{}; delete the file to get a new one", pair.error().message);
  return pair->pem;
}

}  // namespace tactile::controller
