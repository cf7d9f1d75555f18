#include <atomic>
#include <cstdio>
#include <cstring>

#include "analyzers/parallel.h"
#include "analyzers/read/file_data.h"
#include "driver/commands/build_history.h"
#include "driver/commands/json.h"

namespace linkmend {
namespace {

// Only the quoting that clang's reader knows, which has no $'...'.
std::string command_text(const Words& arguments) {
  std::string text;
  for (const auto& word : arguments) {
    if (!text.empty()) text += ' ';
    if (is_shell_safe(word)) {
      text += word;
    } else {
      text += concat("'", replace_all(word, "'", "'\\''"), "'");
    }
  }
  return text;
}

// "arguments" is exact; "command" is the form that CMake writes and its readers expect.
void add_call(Json& json, const Record& record, const Words& arguments) {
  json.text("directory", record.directory);
  json.texts("arguments", arguments);
  json.text("command", command_text(arguments));
  json.text("output", absolute_path(record.directory, record.output));
}

std::size_t add_compiles(Json& json, const Record& record) {
  const bool translated = record.kind == Record::Kind::Compile && !record.ran.empty();
  std::size_t count = 0;
  for (const auto& source : record.sources) {
    if (source == "-") continue;
    ++count;
    json.object({}, [&] {
      add_call(json, record, translated ? record.ran : record.arguments);
      json.text("file", absolute_path(record.directory, source));
    });
  }
  return count;
}

std::size_t add_link(Json& json, const Record& record) {
  if (record.kind != Record::Kind::Link) return 0;
  json.object({}, [&] {
    add_call(json, record, record.arguments);
    Words files = record.sources;
    append(files, record.inputs);
    for (auto& file : files) file = absolute_path(record.directory, file);
    json.texts("files", files);
    if (!record.ran.empty()) json.texts("mended_arguments", record.ran);
  });
  return 1;
}

bool write_array(const std::string& path, std::vector<Json>& parts) {
  Descriptor file = create_file(path);
  bool written = file && write_all(file.get(), "[\n");
  std::string_view separator;
  for (Json& part : parts) {
    const std::string_view elements = part.line();
    if (elements.size() > 1)
      written =
          written && write_all(file.get(), std::exchange(separator, ",")) && write_all(file.get(), elements);
  }
  return written && write_all(file.get(), "]\n") && file.close();
}

// An editor that watches the file never sees half of it.
void write_database(const BuildHistory& history, std::string_view name,
                    std::size_t (*add)(Json&, const Record&)) {
  constexpr std::size_t batch = 128;
  std::vector<Json> parts((history.records.size() + batch - 1) / batch);
  std::atomic<std::size_t> count = 0;
  for_each_in_parallel(parts.size(), [&](std::size_t part) {
    const auto rest = std::span(history.records).subspan(part * batch);
    for (const Record& record : rest.first(std::min(batch, rest.size()))) count += add(parts[part], record);
  });
  const std::string path = absolute_path(history.directory, name);
  // An empty database must not replace one that CMake wrote.
  if (count == 0 && FileStamp::of(path)) {
    return print(concat("left ", printable(path), " as it is: no such command was recorded\n"));
  }
  const std::string temporary = concat(path, ".", std::to_string(current_time()));
  if (!write_array(temporary, parts) || std::rename(temporary.c_str(), path.c_str()) != 0) {
    const std::string reason = std::strerror(errno);
    std::remove(temporary.c_str());
    throw std::runtime_error(concat("cannot write ", path, ": ", reason));
  }
  print(concat("wrote ", printable(path), " (", counted(count, "command"), ")\n"));
}

}  // namespace

int export_command(const Request& request) {
  const BuildHistory history(request);
  if (history.records.empty()) {
    throw std::runtime_error(
        concat("nothing was recorded under ", history.directory, "; 'linkmend report' says why that may be"));
  }
  write_database(history, "compile_commands.json", add_compiles);
  write_database(history, "link_commands.json", add_link);
  finish(0);
}

}  // namespace linkmend
