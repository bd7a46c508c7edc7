#include "cli/flags/command_line.h"

namespace sublet::cli {
namespace {

void describe_replay(CLI::App& command, ReplayArguments& arguments) {
  const ValueFlags option{command};
  option("--trace", arguments.traces, "FILE", "Use as CSV, in place of the agent's own history");
  option("-f,--filename", arguments.files, "FILE", "Policies, and the Node; by default the built-in policy");
  option("--margin", arguments.margins, "LIST", "Margins to compare, such as 5%,10% or, as CPU/memory, 5%/20%")
      ->delimiter(',');
  option("--cpu-capacity", arguments.cpu_capacity, "QUANTITY", "The node's CPU");
  option("--memory-capacity", arguments.memory_capacity, "QUANTITY", "The node's memory");
  command.add_option("--batch", arguments.batch, "Jobs that fill the offer, the trace's own batch, or none")
      ->check(CLI::IsMember({"fill", "recorded", "none"}))
      ->capture_default_str();
  option("--job-length", arguments.job_length, "DURATION", "How long a job keeps what it borrows")
      ->capture_default_str();
  option("--plot", arguments.plot, "FILE", "Also draw the result as SVG");
  command.add_flag("--series", arguments.series, "Put each step's figures in JSON and YAML");
}

void describe_numa_plan(CLI::App& command, NumaPlanArguments& arguments) {
  const ValueFlags option{command};
  option("--machine-info", arguments.machine_info, "FILE", "cAdvisor's JSON or hwloc's XML; by default this machine");
  option("--kubelet-config", arguments.kubelet_config, "FILE", "A KubeletConfiguration")->required();
  option("--checkpoint", arguments.checkpoint, "FILE", "Start from this memory_manager_state, and not from nothing");
  option("-f,--filename", arguments.files, "FILE", "Pods, in the order in which they come: files, folders, or -");
}

void describe_files(CLI::App& command, std::vector<std::string>& files) {
  command.add_option("-f,--filename", files, "Files, folders, or - for standard input")->required()->type_name("FILE");
}

void add_plan(CommandLine& line) {
  auto& arguments = line.keep<PlanArguments>();
  CLI::App& command =
      line.add({"plan", "Show what the agent would do with a Node, its Pods, their metrics and a policy",
                "sublet plan -f examples/node.yaml -f examples/default.yaml\n  sublet plan -f worker-1.yaml --diff "
                "new-policy.yaml"},
               [&] { return plan_command(arguments, line.format()); });
  describe_files(line.with_output(command), arguments.files);
  command
      .add_option_function<std::vector<std::string>>(
          "--diff",
          [&arguments](const std::vector<std::string>& files) {
            arguments.diff = true;
            std::ranges::copy_if(files, std::back_inserter(arguments.proposed), std::not_fn(&std::string::empty));
          },
          "Show only what would change if these were applied; without a FILE, the last of -f")
      ->expected(0, -1)
      ->type_name("FILE");
  command.add_option("--cgroup-version", arguments.cgroup_version, "The cgroup version to plan for")
      ->check(CLI::IsMember({1, 2}))
      ->default_str("2");
}

void add_numa(CommandLine& line) {
  constexpr const char* kExample =
      "sublet numa plan --machine-info examples/numa/machine.yaml --kubelet-config examples/numa/kubelet.yaml "
      "-f examples/numa/pods.yaml";
  CLI::App& numa =
      line.add({"numa", "Place pods on NUMA nodes as the kubelet does, or show where they are", kExample}, nullptr);
  numa.require_subcommand(1);
  auto& arguments = line.keep<NumaPlanArguments>();
  CLI::App& plan = line.add(numa, {"plan", "Show which pods would be admitted, and on which nodes", kExample},
                            [&] { return numa_plan_command(arguments, line.format()); });
  describe_numa_plan(line.with_output(plan), arguments);
  CLI::App& show =
      line.add(numa, {"show", "Show a node's groups, free memory and unpinned pods", "sudo sublet numa show"},
               [&] { return numa_show_command(line.where, line.format()); });
  describe_whereabouts(line.with_output(show), line.where);
}

}  // namespace

void add_planning_commands(CommandLine& line) {
  add_plan(line);

  auto& files = line.keep<std::vector<std::string>>();
  CLI::App& convert = line.add({"convert", "Print Koordinator's or Katalyst's configuration as QoSPolicies",
                                "kubectl get adminqosconfigurations -A -o yaml | sublet convert -f -"},
                               [&] { return convert_command(files, line.format()); });
  describe_files(line.with_output(convert, {"yaml", "json"}), files);

  auto& arguments = line.keep<ReplayArguments>();
  auto& state_dir = line.keep<std::string>();
  CLI::App& replay = line.add({"replay", "Show what a policy would have lent and evicted, given past use",
                               "sudo sublet replay --margin 5%,10%,20% --plot margins.svg"},
                              [&] { return replay_command(arguments, state_dir, line.format()); });
  describe_state(line.with_output(replay), state_dir);
  describe_replay(replay, arguments);

  add_numa(line);
}

}  // namespace sublet::cli
