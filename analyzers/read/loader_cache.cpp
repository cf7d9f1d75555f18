#include "analyzers/read/loader_cache.h"

#include "analyzers/read/bytes.h"

namespace linkmend {

// After a 48-byte header come entries of 24 bytes, with the offsets of a name and a path at 4 and 8.
// Before glibc 2.32 a table of the older format stands in front.
std::vector<std::string_view> look_up_loader_cache(std::string_view cache, std::string_view name) try {
  constexpr std::string_view signature = "glibc-ld.so.cache1.1";
  constexpr std::size_t header_size = 48;
  constexpr std::size_t entry_size = 24;
  cache.remove_prefix(std::min(search(cache, signature), cache.size()));
  const auto entries =
      slice(cache, header_size, entry_size * number_at<std::uint32_t>(cache, signature.size()));
  std::vector<std::string_view> paths;
  for (std::size_t at = 0; at < entries.size(); at += entry_size) {
    const auto key =
        cache.substr(std::min<std::size_t>(number_at<std::uint32_t>(entries, at + 4), cache.size()));
    if (key.size() > name.size() && key[name.size()] == '\0' && key.starts_with(name)) {
      paths.push_back(string_at(cache, number_at<std::uint32_t>(entries, at + 8)));
    }
  }
  return paths;
} catch (const Unreadable&) {
  return {};
}

}  // namespace linkmend
