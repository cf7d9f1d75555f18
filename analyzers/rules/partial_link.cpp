#include "analyzers/rules/rules.h"
#include "analyzers/rules/wording.h"

namespace linkmend {

Findings rule::partial_link(const Situation& situation) {
  const Command& command = situation.command;
  if (command.action() != Action::PartialLink || !command.compiler().is(Family::Gnu)) return {};
  FileList offloaded = situation.link.objects();
  std::erase_if(offloaded, [](const File* object) { return !object->gcc_offload().has_bytecode; });
  if (offloaded.empty() || !can_offload(command.compiler(), situation.world.host)) return {};
  return {
      {.severity = Severity::Warning,
       .message = concat(typed_name(command.compiler()), " -r links the GPU code of ", summarize(offloaded),
                         " too early"),
       .notes = {concat("a later link of ", situation.output_name(), " may fail on a second __OFFLOAD_TABLE__"),
                 "join the objects with 'ld -r' or 'ar' instead"},
       .files = names_of(offloaded)}};
}

}  // namespace linkmend
