// Finds the symbols that the profiles list as markers.
#pragma once

#include <string_view>
#include <vector>

#include "analyzers/read/elf.h"
#include "profiles/profile.h"

namespace linkmend {

struct MarkerHit {
  const Marker* marker = nullptr;
  const Toolchain* toolchain = nullptr;  // null for the runtimes that any driver may link
  std::string_view symbol;
};

void add_marker_hits(const Symbol& symbol, std::vector<MarkerHit>& hits);

}  // namespace linkmend
