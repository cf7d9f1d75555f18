// GCC compiles a link's GPU code for one model, which it takes from the objects and not from the link's flags.
#include "analyzers/resolve/device_link.h"
#include "analyzers/rules/rules.h"
#include "analyzers/rules/wording.h"

namespace linkmend {

Findings rule::mixed_offload_models(const Situation& situation) {
  FileList openacc;
  FileList openmp;
  for (const File* object : device_link_inputs(situation.command, situation.link, DeviceLinker::Gcc)) {
    if (object->gcc_offload().openacc) openacc.push_back(object);
    if (object->gcc_offload().openmp) openmp.push_back(object);
  }
  if (openacc.empty() || openmp.empty() || !can_offload(situation.command.compiler(), situation.world.host))
    return {};
  Finding finding{
      .severity = Severity::Error,
      .message = concat("GCC cannot link OpenACC and OpenMP GPU code into one file, ", situation.output_name()),
      .notes = {concat(subject(openacc, "was", "were"), " compiled with -fopenacc, and ", summarize(openmp),
                       " with -fopenmp"),
                "compile all files that have GPU code with just one of the two flags"},
      .files = names_of(openacc)};
  for (const File* object : openmp) add_once(finding.files, object->name());
  return {finding};
}

}  // namespace linkmend
