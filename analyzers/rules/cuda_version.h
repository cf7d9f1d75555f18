#pragma once

#include "analyzers/situation.h"

namespace linkmend {

struct NewestCode {
  Version toolkit;  // unknown if no object tells
  FileList objects;
};

// The link's objects from the newest CUDA toolkit.
NewestCode newest_device_code(const Situation& situation);

}  // namespace linkmend
