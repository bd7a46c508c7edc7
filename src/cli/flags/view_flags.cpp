#include "cli/flags/command_line.h"

namespace sublet::cli {
namespace {

void describe_pod(CLI::App& command, std::optional<std::string>& pod, Whereabouts& where, bool is_required) {
  const ValueFlags option{command};
  CLI::Option* name = option("POD", pod, "", "NAMESPACE/NAME, or a name that only one pod has")->required(is_required);
  option("-n,--namespace", where.space, "NAME", "The pod's namespace")->needs(name);
}

void add_top(CommandLine& line, Whereabouts& where) {
  auto& arguments = line.keep<TopArguments>();
  CLI::App& top = line.add({"top", "Watch services, batch and what is done to them",
                            "sudo sublet top\n  kubectl sublet top --node worker-1"},
                           [&] { return top_command(arguments, where, line.format()); });
  describe_whereabouts(line.with_output(top), where);
  const ValueFlags option{top};
  option("--interval", arguments.interval, "DURATION",
         "Between readings; by default 1s, 2s with --node, and 15s for a cluster");
  top.add_flag("--once", arguments.once, "Print one frame and end, as when the output is piped");
}

void add_audit(CommandLine& line, Whereabouts& where) {
  auto& arguments = line.keep<AuditArguments>();
  CLI::App& audit =
      line.add({"audit", "Search the journal for what was done, when and why",
                "sudo sublet audit jobs/etl --since 2h\n  kubectl sublet audit --node worker-1 --action evict"},
               [&] { return audit_command(arguments, where, line.format()); });
  describe_whereabouts(line.with_output(audit), where);
  describe_pod(audit, arguments.pod, where, false);
  const ValueFlags option{audit};
  option("--since", arguments.since, "WHEN", "So long ago, such as 2h or 7d, or a date or time in RFC 3339");
  option("--until", arguments.until, "WHEN", "The same, for the end");
  audit.add_option("--action", arguments.action, "Only this kind of entry")
      ->check(CLI::IsMember({"write", "restore", "leave", "remove", "reclaim", "evict", "kill", "oom-kill", "advertise",
                             "reboot", "journal"}));
  option("--limit", arguments.limit, "N", "The most entries to show, which are the latest")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str();
}

}  // namespace

void describe_whereabouts(CLI::App& command, Whereabouts& where) {
  const ValueFlags option{command};
  CLI::Option* state = describe_state(command, where.state_dir);
  option("--node", where.node, "NAME", "Ask this node's agent");
  command.add_flag("--cluster", where.through_api, "Ask the cluster, as each of these flags and `kubectl sublet` do");
  describe_cluster(command, where.cluster.kubeconfig, where.cluster.context);
  for (const char* name : {"--node", "--cluster", "--kubeconfig", "--context"}) {
    command.get_option(name)->excludes(state)->group("Through the API server");
  }
  state->each([&where](const std::string&) { where.through_api = false; });
}

void add_view_commands(CommandLine& line) {
  Whereabouts& where = line.where;
  CLI::App& doctor = line.add({"doctor", "Check what a node or a host can do, and say how to get the rest",
                               "sudo sublet doctor\n  kubectl sublet doctor --node worker-1"},
                              [&] { return doctor_command(where, line.format()); });
  describe_whereabouts(line.with_output(doctor), where);

  CLI::App& status = line.add({"status", "Show what is reserved, used, lendable and lent, on one node or on all",
                               "sudo sublet status -o json\n  kubectl sublet status"},
                              [&] { return status_command(where, line.format()); });
  describe_whereabouts(line.with_output(status), where);

  add_top(line, where);

  auto& pod = line.keep<std::optional<std::string>>();
  CLI::App& explain = line.add({"explain", "Show why a pod has its values",
                                "sudo sublet explain shop/web-5d9c\n  kubectl sublet explain -n shop web-5d9c"},
                               [&] { return explain_command(pod, where, line.format()); });
  describe_whereabouts(line.with_output(explain), where);
  describe_pod(explain, pod, where, true);

  add_audit(line, where);

  CLI::App& snapshot = line.add({"snapshot", "Save a live node as a file for `plan`, without secrets",
                                 "kubectl sublet snapshot --node worker-1 > worker-1.yaml"},
                                [&] { return snapshot_command(where, line.format()); });
  describe_whereabouts(line.with_output(snapshot, {"yaml", "json"}), where);
}

}  // namespace sublet::cli
