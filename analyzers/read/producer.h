#pragma once

#include "analyzers/read/file.h"

namespace linkmend {

// The compiler that wrote a file; for an archive, that of its first member that tells.
Producer producer_of(const File& file);

// Whether an object was compiled from Fortran, as far as it shows.
bool is_fortran(const File& object);

}  // namespace linkmend
