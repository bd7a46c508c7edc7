#include "agent/watchdog/watchdog.h"
#include "cli/flags/command_line.h"

namespace sublet::cli {
namespace {

void describe_agent(CLI::App& command, AgentArguments& arguments) {
  const ValueFlags option{command};
  agent::AgentOptions& options = arguments.options;
  options.version = version();
  CLI::Option* standalone =
      command.add_flag("--standalone", arguments.standalone, "Run on a plain Linux host, with no cluster");
  command.add_flag("--dry-run", options.dry_run, "Decide and report only; `sublet run` still gets a cgroup");
  option("--listen", options.listen, "[HOST]:PORT", "Serve /metrics, /healthz and /readyz here");
  command.add_flag("--no-watchdog", options.no_watchdog, "Start none, since `sublet watchdog --resident` runs beside");

  command.option_defaults()->group("On a plain host");
  option("--policy", options.policy_file, "FILE", "A QoSPolicy, reloaded when it changes");
  option("--memory-capacity", arguments.memory_capacity, "QUANTITY",
         "Hard limit, without swap, on all that `sublet run` starts");
  command
      .add_option("--cgroup-driver", options.cgroup_driver,
                  "Who makes the cgroups: systemd, or the agent beneath its own")
      ->check(CLI::IsMember({"auto", "systemd", "cgroupfs"}))
      ->capture_default_str();

  command.option_defaults()->group("On Kubernetes");
  describe_cluster(command, options.kubeconfig, options.context);
  option("--node-name", options.node_name, "NAME", "This machine's Node");
  option("--cgroup-root", options.cgroup_root, "CGROUP",
         "Look for the kubelet's cgroups only here; if relative, from the agent's own");
  option("--report-usage", arguments.usage_interval, "DURATION",
         "Put the node's and its pods' use in the NodeReport this often, for LowNodeLoad");
  option("--heartbeat", arguments.heartbeat, "DURATION",
         "Write the NodeReport at least this often, so that silence is noticed");
  option("--nri-socket", options.nri_socket, "FILE",
         "The runtime's, such as /var/run/nri/nri.sock, to set values before a container starts");
  option("--kubelet-dir", options.kubelet_dir, "DIR",
         "Where memory_manager_state is, such as /var/lib/kubelet. NUMA placement needs it");
  option("--own-pod", options.own_pod, "NAMESPACE/NAME",
         "The agent's pod. With it, `--node` reaches this agent through the API server")
      ->needs("--listen");
  CLI::Option* read = option("--read", arguments.reads, "PRODUCT,...",
                             "Follow these products' configuration too, in dry run while their own agent runs");
  read->delimiter(',')->check(CLI::IsMember({"koordinator", "katalyst"}));
  option("--koordinator-namespace", options.koordinator_namespace, "NAME", "Where slo-controller-config is")
      ->needs(read)
      ->capture_default_str();
  option("--takeover-delay", arguments.takeover_delay, "DURATION", "How long their agent must have had no pod here")
      ->needs(read)
      ->capture_default_str();

  for (CLI::Option* each : command.get_options()) {
    if (each->get_group() == "On a plain host") each->needs(standalone);
    if (each->get_group() == "On Kubernetes") each->excludes(standalone);
  }
}

void describe_run(CLI::App& command, RunArguments& arguments) {
  const ValueFlags option{command};
  command.add_option("--class", arguments.pod_class, "A service is protected; batch yields to it")
      ->required()
      ->check(CLI::IsMember({"service", "batch"}));
  option("--name", arguments.name, "NAME", "Name in status and logs");
  option("--cpu", arguments.cpu, "QUANTITY", "A service's reservation, or batch's limit");
  option("--memory", arguments.memory, "QUANTITY", "A service's reservation, or batch's limit");
  command.add_flag("--host-ipc", arguments.host_ipc, "Batch shares the host's /dev/shm and SysV IPC");
}

}  // namespace

void add_node_commands(CommandLine& line) {
  auto& agent = line.keep<AgentArguments>();
  CLI::App& agent_flags = line.add({"agent", "Lend idle CPU and memory to batch work, and take it back",
                                    "sudo sublet agent --standalone --policy /etc/sublet/policy.yaml"},
                                   [&agent] { return agent_command(agent); });
  describe_state(agent_flags, agent.options.state_dir);
  describe_agent(agent_flags, agent);

  CLI::App& run = line.add({"run", "Run a command under the standalone agent: sublet run [OPTIONS] -- COMMAND...",
                            "sudo sublet run --class batch -- make -j64"},
                           nullptr);
  describe_state(run, line.run.state_dir);
  describe_run(run, line.run);

  auto& state_dir = line.keep<std::string>();
  CLI::App& restore =
      line.add({"restore", "Undo all that an agent changed, with the agent stopped", "sudo sublet restore"},
               [&] { return restore_command(state_dir, line.format()); });
  describe_state(line.with_output(restore), state_dir);

  auto& resident = line.keep<bool>();
  CLI::App& watchdog = line.add_hidden(
      "watchdog", [&] { return resident ? agent::keep_resident_watch(state_dir) : agent::keep_watch(state_dir); });
  describe_state(watchdog, state_dir);
  watchdog.add_flag("--resident", resident, "Lift caps and holds whenever no agent is alive, until SIGTERM");
}

}  // namespace sublet::cli
