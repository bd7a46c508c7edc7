#include "base/text.h"
#include "cli/agent_link.h"
#include "cli/flags/command_line.h"
#include "cli/output/output.h"

namespace sublet::cli {
namespace {

std::string explanation_for_people(const Tree& explanation) {
  const Tree& policy = explanation["policy"];
  std::string text = fmt::format("{} is {}{}, under {}{}\n", printable(explanation["pod"].text),
                                 explanation["class"].text == "service" ? "a " : "",
                                 explanation["exempt"].text == "true" ? "exempt" : printable(explanation["class"].text),
                                 policy.is_null() ? "no policy" : "policy " + printable(policy.text),
                                 explanation["dryRun"].text == "true" ? ", in dry run" : "");
  if (const Tree& latency = explanation["latency"]; !latency.is_null()) {
    text += fmt::format("Its latency is {}.\n", objective_text(latency));
  }
  if (explanation["settings"].children.empty()) text += "Nothing is written for it.\n";
  return text +
         table({"TARGET", "FILE", "WANTED", "KERNEL", "BEFORE", "CHANGED", "WHY"}, explanation["settings"],
               {"target", "file", "value", "kernel", "original", "changedAt", "reason"}) +
         plan_tables(explanation);
}

Result<> explain_command(std::optional<std::string> pod, const AgentTarget& where, Format format) {
  ASSIGN_OR_RETURN(auto link, AgentLink::open(where, &pod));
  ASSIGN_OR_RETURN(const auto explanation, link.ask(Tree::map({{"request", "explain"}, {"pod", pod}})));
  return print(explanation, format, explanation_for_people);
}

}  // namespace

void add_explain_command(CommandLine& line) {
  auto& pod = line.keep<std::optional<std::string>>();
  CLI::App& command = line.add({"explain", "Show why a pod has its values",
                                "sudo sublet explain shop/web-5d9c\n  kubectl sublet explain -n shop web-5d9c"},
                               [&] { return explain_command(pod, line.where, line.format()); });
  line.with_agent(line.with_output(command));
  line.with_pod(command, pod, true);
}

}  // namespace sublet::cli
