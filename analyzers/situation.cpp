#include "analyzers/situation.h"

#include "analyzers/read/messages.h"

namespace linkmend {

Situation::Situation(Command line, const World& surroundings, const History& attempts)
    : command(std::move(line)),
      world(surroundings),
      history(attempts),
      link(command, world.files, world.host) {}

const Process& Situation::libraries() const {
  if (!libraries_) {
    Words roots;
    for (const File* library : link.libraries()) roots.push_back(link.input_of(*library)->path);
    libraries_.emplace(roots, link_directories(), world.files, world.host);
  }
  return *libraries_;
}

Words Situation::link_directories() const {
  Words directories;
  for (const File* library : link.libraries())
    add_once(directories, directory_name(link.input_of(*library)->path));
  for (const Role role : {Role::RunPathLink, Role::RunPath, Role::LibraryDir}) {
    for (const auto& directory : split(join(command.values(role), ":"), ":")) add_once(directories, directory);
  }
  return directories;
}

const Record* Situation::record_of(const File& object) const {
  return object.kind() == FileKind::Object ? world.host.record(object.digest()) : nullptr;
}

Words Situation::said(Texts Messages::*patterns) const {
  return captures(history.output, command.toolchain().messages.*patterns);
}

Words Situation::undefined_symbols() const {
  Words named = said(&Messages::undefined_host_symbol);
  if (!named.empty() || history.output.empty()) return named;
  for (const std::string_view variable : {"LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"}) {
    const std::string language = world.host.variable(variable);
    if (language.empty()) continue;
    return matches(profiles().linker.untranslated, language)
               ? named
               : captures(history.output, profiles().linker.quoted_symbol);
  }
  return named;
}

bool Situation::is_intermediate() const {
  const std::string name = output_name();
  return command.makes_library() && !any_of(world.policy.plugins, [&](const std::string& plugin) {
           return matches(base_name(plugin), name) || name.starts_with(concat(base_name(plugin), ".")) ||
                  library_stem(name) == plugin;
         });
}

bool Situation::must_resolve() const {
  const bool tolerant = any_of(command.tokens(), [](const Token& token) {
    return token.role == Role::LinkOnly && mentions(token.words.back(), "unresolved-symbols");
  });
  return links() && !command.makes_library() && link.complete() && !command.compiler().opaque && !tolerant &&
         !command.enabled(Role::GcOn, Role::GcOff) && !command.has(Role::Lto) && !command.has(Role::Rewiring) &&
         !command.has(Role::Sanitize);
}

}  // namespace linkmend
