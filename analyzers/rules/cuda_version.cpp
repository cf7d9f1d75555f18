#include "analyzers/rules/cuda_version.h"

#include "analyzers/resolve/device_link.h"
#include "analyzers/rules/rules.h"
#include "analyzers/rules/wording.h"

namespace linkmend {
namespace {

// The toolkit of the device link, where the line or nvcc tells.
Version linking_toolkit(const Situation& situation) {
  const Command& command = situation.command;
  const Host& host = situation.world.host;
  if (!command.compiler().is(Family::Nvhpc)) {
    const bool ours = !device_link_inputs(command, situation.link, DeviceLinker::Nvlink).empty() &&
                      !situation.is_intermediate();
    return ours ? toolkit_release(find_nvcc(host), host) : Version();
  }
  const Words chosen = command.offload().values("toolkit:cuda");
  return chosen.empty() ? Version() : Version::parse(chosen.back());
}

}  // namespace

NewestCode newest_device_code(const Situation& situation) {
  NewestCode newest;
  for (const File* object : situation.link.objects()) {
    if (object->relocatable_fatbins().empty() || is_device_runtime_archive(*object)) continue;
    const Version toolkit = object->relocatable_fatbins().front().toolkit();
    if (toolkit > newest.toolkit) newest = {toolkit};
    if (toolkit == newest.toolkit) newest.objects.push_back(object);
  }
  return newest;
}

Findings rule::cuda_version(const Situation& situation) {
  if (const Words absent = situation.said(&Messages::missing_toolkit); !absent.empty()) {
    return {{.severity = Severity::Error,
             .message = concat("the build asks for CUDA ", absent.front(), ", which did not come with ",
                               describe(situation.command.compiler(), situation.world.host)),
             .notes = {
                 concat("take cuda", absent.front(),
                        " out of the flags, or set NVHPC_CUDA_HOME to a toolkit that this release supports")}}};
  }
  const NewestCode newest = situation.links() ? newest_device_code(situation) : NewestCode();
  if (!newest.toolkit.known()) return {};
  // nvlink ends its complaint with "(130 vs 122)".
  const Words complaints = situation.said(&Messages::newer_than_toolkit);
  const bool refused = !complaints.empty();
  const int theirs = refused ? leading_number(after(complaints.front(), " vs ")) : 0;
  const Version linking = theirs != 0 ? Version{theirs / 10, theirs % 10} : linking_toolkit(situation);
  const bool older = linking.known() && linking < newest.toolkit;
  if (!refused && !(older && situation.history.failure_assumed)) return {};
  return {
      {.severity = Severity::Error,
       .message = concat(subject(newest.objects, "was", "were"), " compiled with CUDA ", newest.toolkit.text(),
                         ", but the link uses ", older ? "CUDA " + linking.text() : "an older toolkit"),
       .notes = {"a device link cannot read code from a later toolkit",
                 concat("link with CUDA ", newest.toolkit.text(),
                        " or later (NVHPC_CUDA_HOME, or nvcc on PATH), or recompile ",
                        summarize(sources_of(newest.objects, situation)))},
       .files = names_of(newest.objects)}};
}

}  // namespace linkmend
