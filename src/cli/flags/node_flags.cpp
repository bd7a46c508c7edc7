#include "agent/watchdog.h"
#include "cli/flags/command_line.h"

namespace sublet::cli {
namespace {

void describe_agent(CLI::App& command, AgentArguments& arguments) {
  agent::AgentOptions& options = arguments.options;
  options.version = version();
  CLI::Option* standalone =
      command.add_flag("--standalone", arguments.standalone, "Run on a plain Linux host, with no cluster");
  command.add_flag("--dry-run", options.dry_run, "Decide and report only; `sublet run` still gets a cgroup");
  command.add_option("--listen", options.listen, "Serve /metrics, /healthz and /readyz here")->type_name("[HOST]:PORT");
  command.add_flag("--no-watchdog", options.no_watchdog, "Start none, since `sublet watchdog --resident` runs beside");

  for (CLI::Option* option : {
           command.add_option("--policy", options.policy_file, "A QoSPolicy, reloaded when it changes")
               ->type_name("FILE"),
           command
               .add_option("--memory-capacity", arguments.memory_capacity,
                           "Hard limit, without swap, on all that `sublet run` starts")
               ->type_name("QUANTITY"),
           command
               .add_option("--cgroup-driver", options.cgroup_driver,
                           "Who makes the cgroups: systemd, or the agent beneath its own")
               ->check(CLI::IsMember({"auto", "systemd", "cgroupfs"}))
               ->capture_default_str(),
       }) {
    option->needs(standalone)->group("On a plain host");
  }

  std::vector<CLI::Option*> in_cluster = describe_cluster(command, options.kubeconfig, options.context);
  in_cluster.push_back(command.add_option("--node-name", options.node_name, "This machine's Node")->type_name("NAME"));
  in_cluster.push_back(command
                           .add_option("--cgroup-root", options.cgroup_root,
                                       "Look for the kubelet's cgroups only here; if relative, from the agent's own")
                           ->type_name("CGROUP"));
  in_cluster.push_back(command
                           .add_option("--report-usage", arguments.usage_interval,
                                       "Put the node's and its pods' use in the NodeReport this often, for LowNodeLoad")
                           ->type_name("DURATION"));
  in_cluster.push_back(command
                           .add_option("--heartbeat", arguments.heartbeat,
                                       "Write the NodeReport at least this often, so that silence is noticed")
                           ->type_name("DURATION"));
  in_cluster.push_back(
      command
          .add_option("--nri-socket", options.nri_socket,
                      "The runtime's, such as /var/run/nri/nri.sock, to set values before a container starts")
          ->type_name("FILE"));
  in_cluster.push_back(
      command
          .add_option("--kubelet-dir", options.kubelet_dir,
                      "Where memory_manager_state is, such as /var/lib/kubelet. NUMA placement needs it")
          ->type_name("DIR"));
  in_cluster.push_back(command
                           .add_option("--own-pod", options.own_pod,
                                       "The agent's pod. With it, `--node` reaches this agent through the API server")
                           ->needs("--listen")
                           ->type_name("NAMESPACE/NAME"));
  CLI::Option* read = command
                          .add_option("--read", arguments.reads,
                                      "Follow these products' configuration too, in dry run while their own agent runs")
                          ->delimiter(',')
                          ->check(CLI::IsMember({"koordinator", "katalyst"}))
                          ->type_name("PRODUCT,...");
  in_cluster.push_back(read);
  for (CLI::Option* option : {
           command
               .add_option("--koordinator-namespace", options.koordinator_namespace, "Where slo-controller-config is")
               ->type_name("NAME"),
           command
               .add_option("--takeover-delay", arguments.takeover_delay,
                           "How long their agent must have had no pod here")
               ->type_name("DURATION"),
       }) {
    in_cluster.push_back(option->needs(read)->capture_default_str());
  }
  for (CLI::Option* option : in_cluster) option->excludes(standalone)->group("On Kubernetes");
}

void describe_run(CLI::App& command, RunArguments& arguments) {
  command.add_option("--class", arguments.pod_class, "A service is protected; batch yields to it")
      ->required()
      ->check(CLI::IsMember({"service", "batch"}));
  command.add_option("--name", arguments.name, "Name in status and logs")->type_name("NAME");
  command.add_option("--cpu", arguments.cpu, "A service's reservation, or batch's limit")->type_name("QUANTITY");
  command.add_option("--memory", arguments.memory, "A service's reservation, or batch's limit")->type_name("QUANTITY");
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
