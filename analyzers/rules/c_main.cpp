// nvfortran links a main() of its own, which calls the Fortran program MAIN_.
#include "analyzers/rules/rules.h"
#include "analyzers/rules/wording.h"

namespace linkmend {

Findings rule::c_main(const Situation& situation) {
  const Command& command = situation.command;
  if (!situation.links() || !command.compiler().is(Family::Nvhpc) ||
      command.compiler().language != Language::Fortran || command.makes_library() ||
      command.has(Role::NoMain) || command.has(Role::NoDefaultLibraries)) {
    return {};
  }
  const FileList& objects = situation.link.objects();
  const auto* owner = find_first(objects, [](const File* object) { return object->defines("main"); });
  if (owner == nullptr || any_of(objects, [](const File* object) { return object->defines("MAIN_"); }))
    return {};
  return {flags_added(situation, {"-Mnomain"},
                      {concat((*owner)->name(), " defines main(), and ", command.compiler().name(),
                              " would add a second one for a Fortran program")},
                      {*owner})};
}

}  // namespace linkmend
