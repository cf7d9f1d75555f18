#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace linkmend {

// The table of contents of an `ar` archive, read through LLVM. Damage throws Unreadable.
struct Archive {
  struct Member {
    std::string name;        // in a thin archive, a path from the archive's directory
    std::string_view bytes;  // empty in a thin archive
  };
  struct IndexEntry {
    std::string_view symbol;
    std::size_t member = 0;
  };

  static bool recognizes(std::string_view bytes);
  explicit Archive(std::string_view bytes);

  bool thin = false;
  std::vector<Member> members;
  std::vector<IndexEntry> index;
};

}  // namespace linkmend
