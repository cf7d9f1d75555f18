#include "driver/commands/permanent_fix.h"

#include "profiles/profile.h"

namespace linkmend {
namespace {

// CMake keeps a target's objects in CMakeFiles/NAME.dir.
std::string cmake_target(const Record& record) {
  const std::string* object =
      find_first(record.inputs, [](const std::string& input) { return mentions(input, "CMakeFiles/"); });
  return std::string(before(after(object != nullptr ? *object : record.output, "CMakeFiles/"), ".dir/"));
}

// Each flag between `quote`s, with the characters in `special` escaped by a backslash.
std::string quoted_list(const Words& flags, std::string_view quote, std::string_view special,
                        std::string_view separator) {
  Words quoted;
  for (std::string flag : flags) {
    const bool plain = is_shell_safe(flag) && quote == "\"";
    for (const char letter : special)
      flag = replace_all(flag, {&letter, 1}, concat("\\", std::string_view(&letter, 1)));
    quoted.push_back(plain ? flag : concat(quote, flag, quote));
  }
  return join(quoted, separator);
}

Words additions(const Record& record, const Words& added) {
  const std::string_view system = build_system_of(record);
  const bool link = record.kind == Record::Kind::Link;
  Words options;
  Words libraries;  // must follow the objects
  for (const auto& flag : added)
    (link && (matches("-[lL]*", flag) || flag.ends_with(".a")) ? libraries : options).push_back(flag);

  Words lines;
  const auto add = [&](const Words& flags, std::string_view cmake_command, std::string_view make_variable) {
    if (flags.empty()) return;
    if (system == "cmake") {
      lines.push_back(concat(cmake_command, "(", cmake_target(record), " PRIVATE ",
                             quoted_list(flags, "\"", "\\\"$", " "), ")"));
    } else if (system == "meson") {
      lines.push_back(
          concat(link ? "link_args" : "fortran_args", ": [", quoted_list(flags, "'", "\\'", ", "), "]"));
    } else {
      Words words = flags;
      // libtool drops the flags that it does not know from a library's link.
      for (auto& word : words)
        word = system == "libtool" && !matches("-[lLW]*", word) ? "-XCClinker " + shell_quote(word)
                                                                : shell_quote(word);
      lines.push_back(
          concat(make_variable, " += ", replace_all(replace_all(join(words), "$", "$$"), "#", "\\#")));
    }
  };
  add(options, link ? "target_link_options" : "target_compile_options", link ? "LDFLAGS" : "FFLAGS");
  add(libraries, "target_link_libraries", system == "libtool" ? "LIBS" : "LDLIBS");
  return lines;
}

std::string made_static(std::string_view system, const std::string& library) {
  const std::string_view stem = library_stem(library);
  if (system == "cmake") return concat("add_library(", stem, " STATIC ...)");
  if (system == "meson") return concat("static_library('", stem, "', ...)");
  if (system == "libtool") return "./configure --disable-shared";
  return concat("$(AR) rcs lib", stem, ".a OBJECTS, and link that in place of ", library);
}

// Nothing for Meson and libtool, or for names that a rule cannot hold: the finding's own note says what to run.
Words device_link(const Record& record, const Fix& fix) {
  const std::string_view system = build_system_of(record);
  if (fix.device_link_inputs.empty()) return {};
  if (system == "cmake")
    return {
        concat("set_target_properties(", cmake_target(record), " PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)")};
  const auto fits_a_rule = [](const std::string& path) {
    return is_shell_safe(path) && path.find_first_of(":=%") == std::string::npos &&
           !matches("*/linkmend-*/*", path);
  };
  if (system != "make" || !fits_a_rule(record.output) || !all_of(fix.device_link_inputs, fits_a_rule))
    return {};
  // Order-only, so that a recipe with $^ does not name it twice; private, so that no library's link inherits
  // it.
  const std::string object = record.output + "-dlink.o";
  return {concat(object, ": ", join(fix.device_link_inputs), " ; nvcc ", join(fix.device_link_options),
                 " $^ -o $@"),
          concat(record.output, ": | ", object), concat(record.output, ": private LDFLAGS += ", object)};
}

}  // namespace

std::string_view build_system_of(const Record& record) {
  if (!cmake_target(record).empty()) return "cmake";
  const auto in_private_directory = [](const std::string& path) {
    return directory_name(path).ends_with(".p");
  };
  if (in_private_directory(record.output) || any_of(record.inputs, in_private_directory)) return "meson";
  return base_name(directory_name(record.output)) == ".libs" ? "libtool" : "make";
}

Words permanent_fix(const Record& record, const Fix& fix) {
  Words lines;
  if (!fix.remove.empty()) lines.push_back("remove " + shell_line(fix.remove));
  append(lines, additions(record, fix.add));
  append(lines, device_link(record, fix));
  for (const auto& library : fix.static_libraries)
    add_once(lines, made_static(build_system_of(record), library));
  return lines;
}

}  // namespace linkmend
