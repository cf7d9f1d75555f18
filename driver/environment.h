#pragma once

#include <string>
#include <string_view>

namespace linkmend {

// Empty if unset.
std::string environment(std::string_view name);
std::string working_directory();
// The real path of the running binary.
std::string own_path();

}  // namespace linkmend
