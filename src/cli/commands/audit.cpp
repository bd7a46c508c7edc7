#include "agent/views/audit.h"

#include "base/log.h"
#include "base/quantity.h"
#include "base/text.h"
#include "cli/agent_link.h"
#include "cli/flags/command_line.h"
#include "cli/output/output.h"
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

Result<std::optional<std::int64_t>> parse_moment(std::string_view flag, const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  if (const auto ago = parse_duration(*text)) return unix_milliseconds() - *ago / 1ms;
  if (const auto days = parse_integer(text->substr(0, text->size() - 1));
      text->ends_with('d') && days >= 0 && days < 100'000) {
    return unix_milliseconds() - *days * (24h / 1ms);
  }
  for (const std::string& spelling : {*text, *text + "T00:00:00Z"}) {
    if (const auto time = parse_rfc3339(spelling)) return *time * 1000;
  }
  return fail(R"({}: {} is not a time; write it like "90m", "7d", "2026-03-01" or "2026-03-01T14:00:00Z")", flag,
              quote(*text));
}

// An agent need not be running.
Result<Tree> search_own_journal(const std::string& state_dir, const Tree& request) {
  const auto state = agent::StateDir::visit(state_dir);
  const bool is_absent = state ? ::access(state->journal_path().c_str(), R_OK) != 0 : true;
  if (is_absent) {
    const Error cause = state ? errno_error(errno) : state.error();
    if (cause.code == EACCES) return fail("the journal in {} is not yours to read", quote(state_dir));
    return fail("there is no journal in {}; reach a cluster's with --node", quote(state_dir));
  }
  return agent::search_audit(state->journal_path(), request, agent::Journal::kMostAuditEntries);
}

std::string audit_for_people(const Tree& result) {
  const std::string entries = table({"TIME", "ACTION", "TARGET", "FILE", "FROM", "TO", "REASON"}, result["entries"],
                                    {"time", "action", "target", "file", "oldValue", "value", "reason"});
  return entries.empty() ? "No entry matches.\n" : entries.substr(1);
}

Result<> audit_command(AuditArguments arguments, const AgentTarget& where, Format format) {
  ASSIGN_OR_RETURN(const auto since, parse_moment("--since", arguments.since));
  ASSIGN_OR_RETURN(auto until, parse_moment("--until", arguments.until));
  if (until) *until += 999;  // Times are given to the second, and that whole second is meant.
  if (since && until && since > until) return fail("--since is later than --until");
  ASSIGN_OR_RETURN(auto link, AgentLink::open(where, &arguments.pod));
  const Tree request = Tree::map({{"request", "audit"},
                                  {"pod", arguments.pod},
                                  {"action", arguments.action},
                                  {"sinceMs", since},
                                  {"untilMs", until},
                                  {"limit", arguments.limit}});
  ASSIGN_OR_RETURN(const auto found,
                   where.is_remote() ? link.ask(request) : search_own_journal(where.state_dir, request));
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
most 2,000, and a pod that has gone needs `--node`. Times are in UTC.

The action `leave` is a value that was not restored, because another program had changed it.
`remove` is the removal of one of sublet's own cgroups, and `advertise` a change of the Node's batch
resources. `reboot` and `journal` record a restart of the machine and trouble with the journal.
`oom-kill` is a kill by the kernel, which on Kubernetes is recorded only if it ends a container.

The JSON has `entries` and `more`. Each entry has `time`, `action`, `target`, `file`, `oldValue`,
`value` and `reason`.
)";

}  // namespace

void add_audit_command(CommandLine& line) {
  auto& arguments = line.keep<AuditArguments>();
  CLI::App& command =
      line.add({"audit", "Search the journal for what was done, when and why",
                "sudo sublet audit jobs/etl --since 2h\n  kubectl sublet audit --node worker-1 --action evict",
                kAuditDescription},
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
