// One function for each parser. libFuzzer drives them, and the unit tests replay the inputs in crashes/.
#pragma once

#include <string_view>

namespace linkmend::fuzz {

// Throws std::out_of_range on an unknown target, std::logic_error if a property fails. Unreadable is fine.
void run(std::string_view target, std::string_view input);

}  // namespace linkmend::fuzz
