#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "profiles/profile.h"

namespace linkmend {

struct Producer {
  Family family = Family::Unknown;
  std::string version;  // empty where the file does not tell

  std::string title() const;  // "NVHPC 23.7"
};

struct ModuleFile {
  Producer producer;
  int format = 0;  // the number that the compiler gives its module format
};

// Empty unless `bytes` start as a Fortran module file of a known compiler does.
std::optional<ModuleFile> read_module_header(std::string_view bytes);

}  // namespace linkmend
