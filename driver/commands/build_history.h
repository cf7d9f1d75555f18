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

  // A record's output, from the directory if it lies there.
  std::string output_of(const Record& record) const;

  std::string directory;
  std::vector<Record> records;
  // If there are no records, the likely reasons.
  Words why_empty;
};

}  // namespace linkmend
