#pragma once

#include "analyzers/situation.h"
#include "driver/environment.h"
#include "driver/scratch.h"
#include "driver/system_host.h"

namespace linkmend {

// The surroundings of a subcommand, which may read the store but adds nothing to it.
struct Context {
  Settings settings = load_settings(working_directory());
  SystemHost host{settings, working_directory(), SystemHost::Access::ReadOnly};
  FileCache files;
  World world{files, host, settings.policy, Scratch().path()};
};

}  // namespace linkmend
