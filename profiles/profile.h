// The typed model of the TOML files beside this header. `embed.cpp` turns them into constants at build
// time, so a misspelt key is a compile error and start-up parses nothing.
#pragma once

#include <span>
#include <string_view>

namespace linkmend {

// Shell-style patterns; see `matches`.
using Patterns = std::span<const std::string_view>;
using Texts = std::span<const std::string_view>;

bool matches(std::string_view pattern, std::string_view text);
bool matches(Patterns patterns, std::string_view text);

enum class Family { Unknown, Nvhpc, Pgi, Gnu, Intel, Cray, Flang, Nvcc };
enum class Language { Unknown, Fortran, C, Cxx };

// How an option carries its value.
enum class Value {
  None,        // -shared; the name may be a pattern
  Next,        // -module DIR
  Attached,    // -LDIR or -L DIR
  Prefix,      // -Wl,LIST
  Equals,      // --sysroot=DIR or --sysroot DIR
  Suboptions,  // -acc, -acc=gpu or -acc:gpu; never the next word
};

// What a word of a command line means to linkmend.
enum class Role {
  Other,
  Source,
  Input,
  Output,
  Compile,
  Preprocess,
  Query,
  Shared,
  Relocatable,
  Static,
  Language,
  Library,
  LibraryDir,
  IncludeDir,
  ModuleDir,
  LinkerList,
  LinkerWord,
  LinkOnly,
  Offload,
  DeviceOptions,
  ChooseLinker,
  Lto,
  NoLto,
  NoDefaultLibraries,
  NoMain,
  SideFiles,  // makes a compile write files that are named after its object
  Sanitize,
  StaticOn,
  StaticOff,
  WholeOn,
  WholeOff,
  AsNeededOn,
  AsNeededOff,
  GroupStart,
  GroupEnd,
  PushState,
  PopState,
  Undefined,
  RunPath,
  RunPathLink,
  Symbolic,
  Rewiring,  // changes what names mean within one link: --wrap, --defsym, a script
  GcOn,
  GcOff,
};
inline constexpr std::size_t role_count = static_cast<std::size_t>(Role::GcOff) + 1;

struct Option {
  Patterns names;
  Value value = Value::None;
  Role role = Role::Other;
};

struct Driver {
  Patterns names;
  Language language = Language::Unknown;
};

// What an offload flag turns on or off. A row with no `suboptions` applies when no row that
// `chooses_target` has matched. "{}" in `provides` stands for the suboption.
struct Switch {
  std::string_view flag;
  Patterns suboptions;
  bool chooses_target = false;
  bool separable = false;  // the suboption may be repeated without its neighbours
  Texts provides;
  Texts declines;
};

// How to ask a driver for a need. The first row that fits the release applies.
struct Spelling {
  std::string_view need;
  std::string_view before_release;
  std::string_view with;  // only on a link that has this other need
  std::string_view flag;
  std::string_view calls;     // for messages: "the OpenACC runtime"
  bool from_records = false;  // a compile's flag is evidence enough
};

// Symbols that betray a need.
struct Marker {
  Patterns symbols;
  Patterns except;
  std::string_view need;
  Texts also;            // other needs that explain these symbols as well
  Patterns libraries;    // names after -l that supply them
  bool defined = false;  // the file defines the symbol, often as a COMMON block
};

// A switch, or one suboption of it, and its modern spelling. An empty `to` drops it.
struct Translation {
  std::string_view flag;
  Patterns suboptions;
  std::string_view to;
};

// Pieces of a toolchain's output; "{}" captures.
struct Messages {
  Texts link_failed;
  Texts undefined_host_symbol;
  Texts undefined_device_symbol;
  Texts duplicate_device_symbol;
  Texts rejected_switch;
  Texts rejected_suboption;
  Texts missing_toolkit;
  Texts newer_than_toolkit;
  Texts rejected_device_target;
  Texts device_stack_protector;
  Texts device_cf_protection;
  Texts no_routine_directive;
  Texts dropped_device_code;
  Texts bad_module;
};

// A module format that releases in this range read.
struct ModuleFormat {
  int format = 0;
  std::string_view from_release;
  std::string_view before_release;
};

struct Toolchain {
  Family family = Family::Unknown;
  Texts banners;
  bool linker_reads_response_files = false;
  Patterns signature_flags;  // flags that only this toolchain takes
  Patterns own_libraries;    // sonames that the driver adds by itself
  std::span<const Driver> drivers;
  std::span<const Option> options;
  std::span<const Switch> switches;
  std::span<const Spelling> spellings;
  std::span<const Marker> markers;
  std::span<const Translation> translations;
  std::span<const ModuleFormat> module_formats;

  Messages messages;
};

struct SourceKind {
  Texts suffixes;
  Language language = Language::Unknown;
  bool fixed_form = false;
  std::string_view implies;  // an NVHPC need that the suffix turns on
};

struct Sources {
  std::span<const SourceKind> kinds;
  Texts acc_compute_directives;
  Texts omp_compute_directives;
};

struct Linker {
  std::span<const Option> options;
  Texts system_directories;
  Patterns own_symbols;  // defined by the linker and its start files in every output
  Patterns base_libraries;
  Patterns untranslated;
  Texts quoted_symbol;
};

struct Wrappers {
  Patterns launchers;
  Patterns mpi_wrappers;
  Patterns mpi_compiler_options;
  Patterns mpi_queries;
  Patterns by_banner;
  Patterns opaque;
  Texts shims;
  Texts query_variables;
  Patterns probe_files;
  Patterns probe_directories;
  Patterns temporaries;
};

// A language's or CUDA's host library.
struct Runtime {
  std::string_view need;
  std::string_view title;
  Language language = Language::Unknown;  // drivers of this language bring it...
  Family family = Family::Unknown;        // ...if they are of this family, or this is Unknown
  Patterns libraries;
  std::string_view gnu_flag;
  std::string_view nvhpc_flag;
};

// One implementation of MPI or OpenMP.
struct Implementation {
  std::string_view need;
  std::string_view title;
  Patterns sonames;
};

struct Runtimes {
  std::span<const Marker> markers;
  std::span<const Runtime> hosts;
  std::span<const Implementation> mpi;
  std::span<const Implementation> openmp;
};

struct Signature {
  Family family = Family::Unknown;
  Texts producers;  // starts of the compiler's string in .comment or in debug information
  Patterns sections;
  Patterns symbols;
  Patterns sonames;
};

struct Producers {
  std::span<const Signature> signatures;
};

struct DeviceLibrary {
  std::string_view flag;
  Patterns symbols;
  int automatic_from = 0;  // the GCC release that adds it by itself
};

struct Device {
  Patterns runtime_symbols;
  Patterns allocation_symbols;
  int allocation_target = 0;
  int default_target_count = 0;
  int pgi_default_target_count = 0;
  Patterns driver_libraries;
  Patterns runtime_archives;
  Patterns vendor_libraries;
  Texts gcc_targets;
  std::span<const DeviceLibrary> gcc_libraries;
};

struct RuleText {
  std::string_view name;
  std::string_view summary;
  std::string_view explanation;
  std::string_view example;
  Texts messages;
};

struct RuleTexts {
  std::span<const RuleText> rules;
};

// One member for each TOML file.
struct Profiles {
  Toolchain nvhpc;
  Toolchain gnu;
  Sources sources;
  Linker linker;
  Wrappers wrappers;
  Runtimes runtimes;
  Producers producers;
  Device device;
  RuleTexts manual;
};

const Profiles& profiles();

// The needs that code refers to by name; the profiles may hold more.
namespace need {
inline constexpr std::string_view acc = "acc";
inline constexpr std::string_view acc_multicore = "acc-multicore";
inline constexpr std::string_view acc_host = "acc-host";
inline constexpr std::string_view cuda = "cuda";
inline constexpr std::string_view mp = "mp";
inline constexpr std::string_view mp_gpu = "mp-gpu";
inline constexpr std::string_view stdpar = "stdpar";
inline constexpr std::string_view managed = "managed";
inline constexpr std::string_view pinned = "pinned";
inline constexpr std::string_view memory_mode = "memory-mode";
inline constexpr std::string_view targets = "targets";
inline constexpr std::string_view offload = "offload";
inline constexpr std::string_view libgomp = "libgomp";
inline constexpr std::string_view rdc = "rdc";
inline constexpr std::string_view device_link = "device-link";
inline constexpr std::string_view cudart = "cudart";
inline constexpr std::string_view gcc_image = "gcc-image";
inline constexpr std::string_view gcc_table = "gcc-table";
inline constexpr std::string_view nvhpc_image = "nvhpc-image";
inline constexpr std::string_view placeholder = "placeholder";
}  // namespace need

std::string_view family_name(Family family);   // "nvhpc", as in JSON
std::string_view family_title(Family family);  // "NVHPC", as in messages

// PGI became NVHPC without a change of ABI.
constexpr Family lineage(Family family) { return family == Family::Pgi ? Family::Nvhpc : family; }

}  // namespace linkmend
