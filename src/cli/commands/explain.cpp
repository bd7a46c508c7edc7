#include "base/text.h"
#include "cli/agent_link.h"
#include "cli/cluster/pod_story.h"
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

Result<> explain_on_node(AgentLink link, const std::string& pod, const AgentTarget& where, Format format) {
  ASSIGN_OR_RETURN(const auto explanation, link.ask(Tree::map({{"request", "explain"}, {"pod", pod}})));
  return print(explanation, format, explanation_for_people, where.target_names());
}

Result<> explain_command(const std::string& name, const AgentTarget& where, Format format) {
  if (!where.is_fleet()) {
    ASSIGN_OR_RETURN(auto link, AgentLink::open(where));
    return explain_on_node(std::move(link), with_namespace(name, where), where, format);
  }
  ASSIGN_OR_RETURN(auto session, open_session(where.cluster));
  ASSIGN_OR_RETURN(const auto subject, find_subject(*session, name, where.space));
  Result<> from_agent;
  if (subject.kind == Subject::Kind::running_pod) {
    from_agent = explain_on_node({std::move(session), subject.nodes.front()}, to_string(subject.name), where, format);
    if (from_agent || format != Format::table) return from_agent;
    // Its own team may have no right to ask the agent.
    ASSIGN_OR_RETURN(session, open_session(where.cluster));
  }
  ASSIGN_OR_RETURN(const auto story, story_of(*session, subject));
  RETURN_IF_FAILED(print(story, format, story_for_people));
  return from_agent;
}

constexpr std::string_view kExplainDescription = R"(
This lists each value that sublet wants for one pod, for its containers and for the cgroups above
it. It shows what the kernel has now, what a restore would put back, and the reason. It also shows
the policies that select the pod, any skipped setting and any eviction.

On Kubernetes, it also explains a pod that is Pending, has ended or was evicted, and a Job, which you
can name as `job/NAME`. It says why a pod waits or is on ordinary resources, what will happen next,
and which node evicted it and why. That comes from the objects and their events, which Kubernetes
usually keeps for an hour, so the right to view the namespace is enough. This JSON has `pod` or `job`,
`state`, `facts` and `events`, and for a Job `pods`. If a running pod's agent cannot be asked, the
table shows the same before the error. A name without a namespace is looked for in every namespace.

In the JSON of a running pod, each of `settings` has these keys:

- `target`, `file` and `value` say what is wanted, as in `sublet plan`.
- `source` names the annotation, canaries and policies behind the value, the strongest first.
- `reason` gives the arithmetic.
- `kernel` is the file's present value, and `original` is what a restore would put back.
- `changedAt` is when sublet last wrote the value, or null if that entry has aged out of the audit
  trail.
- `supervised` says whether the value is lifted when the agent stops.
)";

}  // namespace

void add_explain_command(CommandLine& line) {
  auto& pod = line.keep<std::optional<std::string>>();
  CLI::App& command =
      line.add({"explain", "Show why a pod has its cgroup values, waits, or was evicted",
                "sudo sublet explain shop/web-5d9c\n  kubectl sublet explain -n ci job/build", kExplainDescription},
               [&] { return explain_command(*pod, line.where, line.format()); });
  line.with_agent(line.with_output(command));
  line.with_pod(command, pod, true);
}

}  // namespace sublet::cli
