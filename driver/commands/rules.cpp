#include "driver/commands/commands.h"
#include "profiles/profile.h"

#include <stdexcept>

namespace linkmend {
namespace {

std::string list_of_rules() {
  std::string text;
  for (const RuleText& rule : profiles().manual.rules) {
    text += concat(rule.name, std::string(27 - std::min<std::size_t>(rule.name.size(), 26), ' '), rule.summary,
                   "\n");
  }
  return text;
}

std::string one_rule(const RuleText& rule) {
  std::string text = concat(rule.name, ": ", rule.summary, "\n\n", rule.explanation, "\n");
  if (!rule.messages.empty()) text += "\nWithout linkmend it looks like this:\n";
  for (const auto message : rule.messages) text += concat("  ", message, "\n");
  return concat(text, "\nTo leave it out: LINKMEND_SKIP=", rule.name, "\n");
}

// docs/rules.md
std::string manual_page() {
  std::string text =
      "<!-- Made by `linkmend rules --markdown` from profiles/manual.toml. -->\n# Rules\n\n"
      "`linkmend rules RULE` prints the same text, and `LINKMEND_SKIP=RULE` leaves a rule out.\n\n"
      "## From a message to its rule\n\n| The compiler, linker or program says | Rule |\n|---|---|\n";
  for (const RuleText& rule : profiles().manual.rules) {
    for (const auto message : rule.messages)
      text += concat("| `` ", message, " `` | [", rule.name, "](#", rule.name, ") |\n");
  }
  for (const RuleText& rule : profiles().manual.rules) {
    text +=
        concat("\n## ", rule.name, "\n\n", rule.summary, ".\n\n",
               replace_all(rule.explanation, "shared-libraries.md", "[shared libraries](shared-libraries.md)"),
               "\n\nExample: [examples/", rule.example, "](../examples/", rule.example, ")\n");
  }
  return text;
}

}  // namespace

int rules_command(const Request& request) {
  if (request.operands.empty()) {
    print(request.markdown ? manual_page() : list_of_rules());
    return 0;
  }
  const std::string name = lowercase(request.operands.front());
  const RuleText* rule =
      find_first(profiles().manual.rules, [&](const RuleText& one) { return one.name == name; });
  if (rule == nullptr)
    throw std::invalid_argument(concat("there is no rule '", name, "'; 'linkmend rules' lists them"));
  print(one_rule(*rule));
  return 0;
}

}  // namespace linkmend
