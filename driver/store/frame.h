// A record as bytes. The format is in docs/store.md; later releases must go on reading it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyzers/record.h"

namespace linkmend {

std::string encode_frame(const Record& record);

struct Frame {
  std::size_t offset = 0;
  std::size_t size = 0;
  std::string_view body;

  // Both are empty if the body makes no sense. The outline has only the kind, time, directory and output.
  std::optional<Record> record() const;
  std::optional<Record> outline() const;
};

// The first whole frame at or after `offset`. Whatever a killed writer or a full disk left is passed over.
std::optional<Frame> next_frame(std::string_view journal, std::size_t offset);

}  // namespace linkmend
