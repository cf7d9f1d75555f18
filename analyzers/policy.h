#pragma once

#include "analyzers/read/target.h"

namespace linkmend {

// The settings that rules heed.
struct Policy {
  Words skipped_rules;
  Targets gpus;
  Words plugins;
};

}  // namespace linkmend
