#include "agent/views/audit.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "cli/agent_link.h"
#include "cli/cluster/pod_story.h"
#include "cli/flags/command_line.h"
#include "cli/inputs.h"
#include "cli/output/output.h"
#include "cli/output/progress.h"
#include "state/db/journal.h"
#include "state/state_dir.h"

namespace sublet::cli {
namespace {

struct AuditArguments {
  std::optional<std::string> pod;
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::optional<std::string> action;
  std::int64_t limit = 200;
};

// An agent need not be running.
Result<Tree> search_own_journal(const std::string& state_dir, const Tree& request) {
  const auto state = agent::StateDir::visit(state_dir);
  const bool is_absent = state ? ::access(state->journal_path().c_str(), R_OK) != 0 : true;
  if (is_absent) {
    const Error cause = state ? errno_error(errno) : state.error();
    if (cause.code == EACCES) return fail("the journal in {} is not yours to read", quote(state_dir));
    return fail("there is no journal in {}; reach a cluster's with --cluster", quote(state_dir));
  }
  return agent::search_audit(state->journal_path(), request, agent::Journal::kMostAuditEntries);
}

// Asks the pod's nodes, if anything still says which those were, and otherwise all.
Result<Tree> search_cluster(const AgentTarget& where, const std::optional<std::string>& pod, Tree request) {
  ASSIGN_OR_RETURN(const auto session, open_session(where.cluster));
  ASSIGN_OR_RETURN(const auto subject, pod ? find_subject(*session, *pod, where.space) : Subject{});
  if (subject.kind == Subject::Kind::job) return fail("{} is a Job; `sublet explain` names its pods", quote(*pod));
  if (subject.kind == Subject::Kind::other_pod && subject.nodes.empty()) {
    return fail("{} is not on a node yet; `sublet explain` says why", to_string(subject.name));
  }
  if (!subject.name.space.empty()) request.set("pod", to_string(subject.name));

  const auto most = static_cast<std::size_t>(std::min(*request["limit"].integer(), agent::kMostEntriesInAnAnswer));
  Tree found = Tree::map({{"entries", Tree::list()}, {"more", false}});
  std::vector<Error> failures;
  bool has_answer = false;
  const auto take = [&](const std::string& node, const Result<Tree>& answer) {
    if (!answer) return failures.push_back(answer.error());
    has_answer = true;
    std::vector<Tree>& entries = found.at("entries").children;
    for (const Tree& entry : (*answer)["entries"].children) entries.emplace_back(entry).set("node", node);
    std::ranges::stable_sort(entries, {},
                             [](const Tree& entry) { return std::tie(entry["time"].text, entry["node"].text); });
    if (entries.size() > most || (*answer)["more"].is_true()) found.at("more").text = "true";
    entries.erase(entries.begin(), entries.end() - static_cast<std::ptrdiff_t>(std::min(entries.size(), most)));
  };
  RETURN_IF_FAILED(
      with_progress("asking the agents", [&] { return ask_agents(*session, subject.nodes, request, take); }));
  if (failures.empty()) return found;
  if (!has_answer) return std::unexpected(failures.front());
  log::warning("{} did not answer, so entries may be missing: {}", counted(failures.size(), "agent"),
               failures.front().message);
  return found;
}

Result<Tree> search(const AgentTarget& where, const std::optional<std::string>& pod, const Tree& request) {
  if (!where.is_remote()) return search_own_journal(where.state_dir, request);
  if (where.is_fleet()) return search_cluster(where, pod, request);
  ASSIGN_OR_RETURN(auto link, AgentLink::open(where));
  return link.ask(request);
}

std::string audit_for_people(const Tree& result) {
  Row heading{"TIME", "ACTION", "TARGET", "FILE", "FROM", "TO", "REASON"};
  Row keys{"time", "action", "target", "file", "oldValue", "value", "reason"};
  if (std::ranges::any_of(result["entries"].children, [](const Tree& entry) { return !entry["node"].is_null(); })) {
    heading.insert(heading.begin() + 1, "NODE");
    keys.insert(keys.begin() + 1, "node");
  }
  const std::string entries = table(heading, result["entries"], keys);
  return entries.empty() ? "No entry matches.\n" : entries.substr(1);
}

Result<> audit_command(const AuditArguments& arguments, const AgentTarget& where, Format format) {
  ASSIGN_OR_RETURN(const auto since, parse_moment("--since", arguments.since));
  ASSIGN_OR_RETURN(auto until, parse_moment("--until", arguments.until));
  if (until) *until += 999;  // Times are given to the second, and that whole second is meant.
  if (since && until && since > until) return fail("--since is later than --until");
  const Tree request = Tree::map({{"request", "audit"},
                                  {"pod", arguments.pod ? Tree(with_namespace(*arguments.pod, where)) : Tree()},
                                  {"action", arguments.action},
                                  {"sinceMs", since},
                                  {"untilMs", until},
                                  {"limit", arguments.limit}});
  ASSIGN_OR_RETURN(const auto found, search(where, arguments.pod, request));
  if (const auto count = std::ssize(found["entries"].children); found["more"].text == "true") {
    log::warning("these are the latest {} that match; for earlier ones, {}give --until", count,
                 count == arguments.limit ? "raise --limit or " : "");
  }
  return print(found, format, audit_for_people, where.target_names());
}

constexpr std::string_view kAuditDescription = R"(
The audit trail records each value that the agent wrote or restored and each pod that it ended, with
the time and the reason. It keeps the latest 20,000 entries, through reboots too.

On the machine itself, no agent needs to be running. Through the API server, `--limit` can be at
most 2,000. Without `--node`, it asks the agent of the pod's node. It asks every agent if you name no
pod, or one that has gone and whose events have expired. Times are in UTC.

The action `leave` is a value that was not restored, because another program had changed it.
`remove` is the removal of one of sublet's own cgroups, and `advertise` a change of the Node's batch
resources. `reboot` and `journal` record a restart of the machine and trouble with the journal.
`oom-kill` is a kill by the kernel, which on Kubernetes is recorded only if it ends a container.

The JSON has `entries` and `more`. Each entry has `time`, `action`, `target`, `file`, `oldValue`,
`value` and `reason`, and `node` if you gave none.
)";

}  // namespace

void add_audit_command(CommandLine& line) {
  auto& arguments = line.keep<AuditArguments>();
  CLI::App& command =
      line.add({"audit", "Search the journal for what was done, when and why",
                "sudo sublet audit jobs/etl --since 2h\n  kubectl sublet audit --action evict", kAuditDescription},
               [&] { return audit_command(arguments, line.where, line.format()); });
  line.with_agent(line.with_output(command));
  line.with_pod(command, arguments.pod, false);
  const ValueFlags option{command};
  option("--since", arguments.since, "WHEN",
         "The start of the search: an age such as 2h or 7d, or a date or time in RFC 3339");
  option("--until", arguments.until, "WHEN", "The end of the search, written like --since");
  command.add_option("--action", arguments.action, "Only this kind of entry")
      ->check(CLI::IsMember({"write", "restore", "leave", "remove", "reclaim", "evict", "kill", "oom-kill", "advertise",
                             "reboot", "journal"}));
  option("--limit", arguments.limit, "N", "The most entries to show, which are the latest")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str();
}

}  // namespace sublet::cli
