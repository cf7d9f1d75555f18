// Turns a finished call into records.
#pragma once

#include <vector>

#include "analyzers/situation.h"

namespace linkmend {

// One record for each source. `ran` is the command that made the objects; with `made` false there are none.
std::vector<Record> compile_records(const Command& given, const Command& ran, bool made,
                                    std::string_view output, const Host& host);

// `ran` is the link that made the output, or null if there is none or it could not be read.
Record link_record(const Command& given, const Situation* ran, const World& world);

}  // namespace linkmend
