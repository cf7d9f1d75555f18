#pragma once

#include <string>
#include <vector>

#include "driver/commands/commands.h"
#include "driver/store/store.h"

namespace linkmend {

// The last compile or link of each output under one directory, in the order in which they ran.
struct BuildHistory {
  // The directory is the request's operand, or the working directory.
  explicit BuildHistory(const Request& request);

  std::string directory;
  std::vector<Record> records;
  // If there are no records, the likely reasons.
  Words why_empty;
};

}  // namespace linkmend
