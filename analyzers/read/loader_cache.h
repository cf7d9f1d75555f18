#pragma once

#include <string_view>
#include <vector>

namespace linkmend {

// The paths that the bytes of /etc/ld.so.cache give for a library name. A damaged cache gives none.
std::vector<std::string_view> look_up_loader_cache(std::string_view cache, std::string_view name);

}  // namespace linkmend
