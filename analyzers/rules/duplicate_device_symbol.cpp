// Each of the user's device symbols must have one definition in a process. With two copies of a variable,
// the host sets one and the kernels read the other.
#include "analyzers/resolve/device_link.h"
#include "analyzers/resolve/fortran_names.h"
#include "analyzers/rules/rules.h"
#include "analyzers/rules/wording.h"

namespace linkmend {
namespace {

// Whether earlier files answer all of a library's registrations, so that its own device link never runs.
bool is_interposed(const Process& process, std::size_t index) {
  const File& library = *process.loaded()[index].file;
  if (library.dynamic().symbolic || library.uses(need::nvhpc_image) != nullptr) return false;
  const auto earlier = std::span(process.loaded()).first(index);
  std::size_t answered = 0;
  for (const Symbol& symbol : library.symbols()) {
    if (!symbol.defined() || !symbol.name.starts_with("__cudaRegisterLinkedBinary")) continue;
    if (!any_of(earlier, [&](const Process::Loaded& one) { return one.file->defines(symbol.name); }))
      return false;
    ++answered;
  }
  return answered > 0;
}

// A library has no copy of its own if it leaves its device link to the program, and both use the shared
// runtime.
bool is_superseded(const Process& process, std::size_t index) {
  const File& library = *process.loaded()[index].file;
  const bool one_runtime =
      library.uses(need::cudart) != nullptr && process.loaded().front().file->uses(need::cudart) != nullptr;
  return library.uses(need::device_link) != nullptr || (one_runtime && is_interposed(process, index));
}

DeviceSymbols definitions_in(const Process& process, std::size_t index, DeviceLinker linker) {
  const File& file = *process.loaded()[index].file;
  if (linker == DeviceLinker::Gcc || index > 0) {
    return linker == DeviceLinker::Nvlink && is_superseded(process, index) ? DeviceSymbols()
                                                                           : file.device_symbols(linker);
  }
  // The output's device link may cover objects that lie in a library.
  DeviceSymbols symbols;
  for (const Fatbin& image : file.images()) append(symbols, image.symbols());
  return symbols;
}

struct Twice {
  std::string name;
  DeviceSymbol::Kind kind;
  std::size_t first;
  std::size_t second;
};

std::vector<Twice> count_definitions(const Process& process, DeviceLinker linker) {
  std::vector<std::size_t> holders;
  for (std::size_t index = 0; index < process.loaded().size(); ++index) {
    if (index == 0 || process.loaded()[index].file->has_device_code(linker)) holders.push_back(index);
  }
  if (holders.size() < 2) return {};
  std::vector<Twice> twice;
  std::map<std::string, std::size_t> first;
  for (const std::size_t index : holders) {
    for (const DeviceSymbol& symbol : definitions_in(process, index, linker)) {
      const bool counts =
          symbol.visible() && symbol.binding != Binding::Weak && symbol.kind != DeviceSymbol::Kind::Kernel;
      if (!counts || is_device_runtime(symbol.name)) continue;
      if (const std::size_t owner = first.try_emplace(symbol.name, index).first->second; owner != index) {
        twice.push_back({symbol.name, symbol.kind, owner, index});
      }
    }
  }
  return twice;
}

}  // namespace

Findings rule::duplicate_device_symbol(const Situation& situation) {
  if (!situation.links()) return {};
  for (const DeviceLinker linker : {DeviceLinker::Nvlink, DeviceLinker::Gcc}) {
    const auto duplicates =
        resolve_device_symbols(device_link_inputs(situation.command, situation.link, linker), linker)
            .duplicates;
    if (duplicates.empty()) continue;
    const auto& [symbol, first, second] = duplicates.front();
    const bool unused =
        !contains(situation.link.objects(), first) || !contains(situation.link.objects(), second);
    Finding finding{
        .severity = Severity::Error,
        .message = concat(describe_symbol(symbol->name, first), " is defined twice for the GPU: in ",
                          first->name(), " and in ", second->name()),
        .files = {first->name(), second->name()}};
    if (duplicates.size() > 1)
      finding.notes.push_back(concat("so are ", counted(duplicates.size() - 1, "other symbol")));
    if (unused)
      finding.notes.emplace_back(
          "the device link takes every member of an archive, even those that the program does not call");
    finding.notes.emplace_back("take one of the two out of the link, or rename it");
    return {finding};
  }
  return {};
}

Findings rule::audit_duplicate_device_symbol(const Audit& audit) {
  std::vector<Twice> all = count_definitions(audit.process, DeviceLinker::Nvlink);
  append(all, count_definitions(audit.process, DeviceLinker::Gcc));
  if (all.empty()) return {};
  // Two copies of a routine only waste space. An interposed copy with a CUDA runtime of its own works in some
  // programs and crashes in others.
  const Twice* fatal = find_first(all, [&](const Twice& one) {
    return one.kind == DeviceSymbol::Kind::Data && !is_interposed(audit.process, one.second);
  });
  const Twice& worst = fatal != nullptr ? *fatal : all.front();
  const auto& first = audit.process.loaded()[worst.first];
  const auto& second = audit.process.loaded()[worst.second];
  const Words chains{audit.process.chain(worst.first), audit.process.chain(worst.second)};
  const Words names{std::string(base_name(first.path)), std::string(base_name(second.path))};
  std::string effect = "each file's kernels call its own copy";
  if (fatal != nullptr) {
    effect =
        "the CPU would set one copy and the kernels read the other, so the program would hang or compute zeros";
  } else if (is_interposed(audit.process, worst.second)) {
    effect = "they share one device link but not one CUDA runtime (one is static), so the program may crash";
  }
  return {
      {.severity = fatal != nullptr ? Severity::Error : Severity::Warning,
       .message = concat(describe_symbol(worst.name, second.file), " is defined twice for the GPU: in ",
                         names[0], " and in ", names[1]),
       .notes = {concat("both are in one process: ", worst.first == 0 ? "" : chains[0] + " and ", chains[1]),
                 effect,
                 concat("link ", names[1],
                        ", and every library that loads it, statically; or keep that code out of ", names[0])},
       .files = {first.path, second.path},
       .chains = chains}};
}

}  // namespace linkmend
