#include "driver/commands/build_history.h"

#include <sys/stat.h>

#include <unordered_map>

#include "analyzers/parallel.h"
#include "driver/environment.h"
#include "driver/settings.h"

namespace linkmend {
namespace {

bool is_under(std::string_view path, std::string_view directory) {
  return path.starts_with(directory) &&
         (path.size() == directory.size() || directory == "/" || path[directory.size()] == '/');
}

Words reasons_for_nothing(const Settings& settings, const Store& store, const std::string& elsewhere) {
  Words reasons;
  if (settings.mode == Mode::Off) reasons.emplace_back("the mode is 'off'");
  if (!store.trouble().empty()) reasons.push_back("the record store cannot be read: " + store.trouble());
  if (!elsewhere.empty())
    reasons.push_back(
        concat("other builds were recorded, the latest in ", elsewhere, "; name the build directory"));
  reasons.emplace_back(
      "the build may not have run linkmend: set FC to one of its links, then configure again in a clean "
      "directory");
  reasons.emplace_back("the build may have been up to date, or have used another LINKMEND_DIR than " +
                       settings.store);
  return reasons;
}

}  // namespace

BuildHistory::BuildHistory(const Request& request)
    : directory(real_path(request.operands.empty() ? "." : request.operands.front())) {
  if (struct stat status{}; stat(directory.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
    throw std::invalid_argument(directory + " is no directory");
  }
  const Settings settings = load_settings(directory);
  const Store store(settings.store, settings.store_limit);
  struct Latest {
    std::int64_t time = 0;
    Frame frame;
  };
  std::unordered_map<std::string, Latest> by_output;
  std::string elsewhere;

  const auto note = [&](const Frame& frame) {
    const auto outline = frame.outline();
    if (!outline || (outline->kind != Record::Kind::Compile && outline->kind != Record::Kind::Link)) return;
    std::string output = absolute_path(outline->directory, outline->output);
    if (!is_under(outline->directory, directory) &&
        (!is_under(output, directory) || mentions(output, "/../"))) {
      elsewhere = outline->directory;
      return;
    }
    Latest& latest = by_output[std::move(output)];
    if (outline->time >= latest.time) latest = {outline->time, frame};
  };
  store.scan(note, [&] {
    std::vector<const Latest*> ordered;
    ordered.reserve(by_output.size());
    for (const auto& entry : by_output) ordered.push_back(&entry.second);
    std::sort(ordered.begin(), ordered.end(),
              [](const Latest* one, const Latest* other) { return one->time < other->time; });
    records.resize(ordered.size());
    for_each_in_parallel(ordered.size(),
                         [&](std::size_t at) { records[at] = ordered[at]->frame.record().value_or(Record{}); });
  });
  std::erase_if(records, [](const Record& record) { return record.arguments.empty(); });
  if (records.empty()) why_empty = reasons_for_nothing(settings, store, elsewhere);
}

std::string BuildHistory::output_of(const Record& record) const {
  const std::string path = absolute_path(record.directory, record.output);
  return path.starts_with(directory + "/") ? path.substr(directory.size() + 1) : path;
}

}  // namespace linkmend
