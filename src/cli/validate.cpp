#include "cli/validate.hpp"

#include "cli/console.hpp"
#include "core/disk.hpp"
#include "validation/validators.hpp"

namespace tactile::cli {

int validate(const ValidateOptions& options) {
  const auto text = options.config.empty() ? Result<std::string>() : read_file(options.config);
  if (!text) return report({text.error()});
  const Errors errors = validation::all_errors(config::parse({options.config, *text}), /*for_fleet=*/false);
  if (!errors.empty()) return report(errors);
  const Result<> printed = print("The configuration is valid.\n");
  return printed ? 0 : report({printed.error()});
}

}  // namespace tactile::cli
