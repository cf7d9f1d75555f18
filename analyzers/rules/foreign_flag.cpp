#include "analyzers/rules/rules.h"
#include "analyzers/rules/wording.h"
#include "analyzers/rules/wrong_compiler.h"

namespace linkmend {

Findings rule::foreign_flag(const Situation& situation) {
  const Compiler& compiler = situation.command.compiler();
  if (!compiler.is(Family::Gnu)) return {};
  Words flags;
  for (const Token& token : situation.command.tokens()) {
    if (token.role == Role::Other && matches(profiles().nvhpc.signature_flags, token.words.front()))
      add_once(flags, token.words.front());
  }
  if (flags.empty()) return {};
  const std::string nvidia(driver_name(profiles().nvhpc, compiler.language));
  return {{.severity = Severity::Error,
           .message = concat(summarize(flags), flags.size() == 1 ? " is a flag" : " are flags", " of NVIDIA's ",
                             nvidia, ", but this command runs ", describe(compiler, situation.world.host)),
           .notes = {"to stay with GNU, write -fopenacc for -acc and -fopenmp for -mp; it has no CUDA Fortran",
                     how_to_switch(situation, Family::Nvhpc, situation.world.host.find_program(nvidia))},
           .edit = {.ends_planning = true}}};
}

}  // namespace linkmend
