// Tactile's side of tests/differential: a case in JSON on each line, and likewise its output or its error.
#include <iostream>

#include "core/json.hpp"
#include "jinja/run_case.hpp"

int main() {
  using tactile::Value;
  for (std::string line; std::getline(std::cin, line);) {
    const auto output = tactile::jinja::run_case(tactile::parse_json(line).value());
    const Value outcome = output ? Value::map({{"output", output->string()}})
                                 : Value::map({{"error", output.error().to_string()}});
    std::cout << to_json(outcome) << '\n';
  }
}
