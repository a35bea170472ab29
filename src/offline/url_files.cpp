#include "offline/url_files.hpp"

#include <algorithm>

#include "core/disk.hpp"
#include "core/yaml.hpp"
#include "net/http_client.hpp"

namespace tactile::offline {

Result<UrlFiles> read_url_files(const std::vector<std::string>& arguments) {
  UrlFiles files;
  for (const std::string& argument : arguments) {
    // A query may hold "=" too.
    const std::size_t split = argument.rfind('=');
    if (split == std::string::npos) return fail("expected URL=FILE");
    auto content = read_file(argument.substr(split + 1));
    if (!content) return fail(content.error());
    files[argument.substr(0, split)] = *std::move(content);
  }
  return files;
}

Result<std::string, UrlFailure> as_downloaded(const config::Config& config, const render::UrlRequest& request,
                                              const Result<std::string>& content) {
  const auto origin = net::origin_of(request.url);
  if (!origin) return std::unexpected(UrlFailure(origin.error(), request.restricted));
  const auto allows = [&](const std::string& written) {
    return net::origin_of(written).value_or("") == *origin;
  };
  if (request.restricted && std::ranges::none_of(config.allowed_origins, allows))
    return std::unexpected(UrlFailure({*origin + " is not an allowed origin"}, true));
  if (!content) return fail(content.error());
  if (content->size() > request.max_bytes) return fail("its content is over {} bytes", request.max_bytes);
  return std::string(without_byte_order_mark(*content));
}

}  // namespace tactile::offline
