#pragma once

#include "jinja/machine.hpp"

namespace tactile::jinja {

class PlainHost final : public Host {
 public:
  [[nodiscard]] bool runs_whole(Site /*site*/) const override { return false; }
  [[nodiscard]] Origin subject_of(const Value& /*item*/) const override { return kAuthor; }
};

/// Runs a case's `template`, which can use its `snippets` and the variables `data` and `outside`.
inline Result<Text> run_case(const Value& example) {
  Program program;
  const Value& snippets = example["snippets"];
  for (const Value& name : snippets.keys()) {
    program.add(snippets[name.as_string()].as_string(), {std::string(name.as_string())},
                std::string(name.as_string()));
  }
  const Template& main = program.add(example["template"].as_string(), {"main"});
  if (const Errors errors = program.link(); !errors.empty()) return fail(errors[0]);
  program.define("data", example["data"]);
  program.define("outside", example["outside"].with_origin(1));

  const PlainHost host;
  Machine machine(program, host);
  try {
    machine.run(main);
  } catch (const Failure& failure) {
    return fail(machine.describe(failure));
  }
  return machine.output();
}

}  // namespace tactile::jinja
