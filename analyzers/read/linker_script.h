#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace linkmend {

// What a script that stands in for a library, such as libm.so, adds to a link.
struct LinkerScript {
  struct Input {
    std::string name;  // a path, or -lNAME
    bool grouped = false;
    bool as_needed = false;
  };
  std::vector<Input> inputs;
};

// Empty for anything but INPUT, GROUP and OUTPUT_FORMAT commands.
std::optional<LinkerScript> read_linker_script(std::string_view text);

}  // namespace linkmend
