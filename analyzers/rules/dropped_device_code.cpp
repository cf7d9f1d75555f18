#include "analyzers/read/messages.h"
#include "analyzers/rules/rules.h"

namespace linkmend {

Findings rule::dropped_device_code(const Command& command, std::string_view output) {
  if (captures(output, command.toolchain().messages.dropped_device_code).empty()) return {};
  const Words sources = command.values(Role::Source);
  return {{.severity = Severity::Warning,
           .message = concat(summarize(sources), " compiled, but the compiler left out its GPU code (W-0155)"),
           .notes = {"a link that needs that code will fail with 'nvlink error: Undefined reference'",
                     "change what the warning above names; for variable-length arrays in C, release 24.1 or "
                     "later will do"},
           .files = sources}};
}

}  // namespace linkmend
