#include "cli/flags/command_line.h"

namespace sublet::cli {
namespace {

void describe_controller(CLI::App& command, ControllerArguments& arguments) {
  controller::ControllerOptions& options = arguments.options;
  options.version = version();
  const ValueFlags option{command};
  describe_cluster(command, options.client.kubeconfig, options.client.context);
  option("-n,--namespace", options.space, "NAME", "Where the chart is installed")->capture_default_str();
  option("--listen", options.listen, "[HOST]:PORT", "Serve /metrics, /healthz and /readyz here");
  option("--leader-elect-lease-duration", arguments.lease_duration, "DURATION",
         "How long others wait for a silent leader")
      ->capture_default_str();
  CLI::Option* webhook =
      option("--webhook-listen", options.webhook_listen, "[HOST]:PORT", "Serve the admission webhook here");
  CLI::Option* certificate =
      option("--tls-cert-file", options.certificate_file, "FILE", "Read again when it changes; by default one is made")
          ->needs(webhook);
  certificate->needs(option("--tls-private-key-file", options.key_file, "FILE", "Its key")->needs(certificate));
  option("--certificate-lifetime", arguments.certificate_lifetime, "DURATION", "Of those that it makes")
      ->excludes(certificate)
      ->capture_default_str();
  option("--read", arguments.reads, "PRODUCT", "Follow its ClusterColocationProfiles too")
      ->check(CLI::IsMember({"koordinator"}))
      ->needs(webhook);
}

void add_rollout(CommandLine& line) {
  auto& arguments = line.keep<RolloutArguments>();
  CLI::App& rollout =
      line.add({"rollout", "Follow or steer a policy's rollout", "sublet rollout status default"}, nullptr);
  rollout.require_subcommand(1);
  for (const auto& [name, summary] :
       {std::pair<std::string, const char*>{"status", "Show the step, the evidence and past revisions"},
        {"pause", "Stay at this step; a canary that is worse is still rolled back"},
        {"resume", "Go on after a pause"},
        {"promote", "Go to the next step, whatever the evidence"},
        {"abort", "Go back to the stable revision"},
        {"retry", "Start again after a rollback or an abort"}}) {
    CLI::App& each = line.add(rollout, {name, summary, fmt::format("sublet rollout {} default", name)},
                              [&, verb = name] { return rollout_command(verb, arguments, line.format()); });
    line.with_output(each)
        .add_option("POLICY", arguments.policy, "A QoSPolicy's name")
        ->required(name != "status")
        ->type_name("");
    if (name == "promote") each.add_flag("--full", arguments.fully, "Pass over all the steps that are left");
    describe_cluster(each, arguments.cluster.kubeconfig, arguments.cluster.context);
  }
}

void add_uninstall(CommandLine& line) {
  auto& arguments = line.keep<UninstallArguments>();
  CLI::App& command = line.add({"uninstall", "Drain batch and restore every node, then remove the agents",
                                "sublet uninstall --daemon-set sublet-system/sublet-agent"},
                               [&] { return uninstall_command(arguments, line.format()); });
  line.with_output(command);
  const ValueFlags option{command};
  option("--daemon-set", arguments.daemon_set, "NAMESPACE/NAME", "The agents' DaemonSet")->required();
  option("--timeout", arguments.timeout, "DURATION", "How long to wait for the nodes")->capture_default_str();
  describe_cluster(command, arguments.cluster.kubeconfig, arguments.cluster.context);
}

}  // namespace

void add_cluster_commands(CommandLine& line) {
  auto& arguments = line.keep<ControllerArguments>();
  describe_controller(
      line.add({"controller", "Roll policies out by evidence, onboard batch, and watch for silent agents",
                "sublet controller --listen :9848 --webhook-listen :9443"},
               [&] { return controller_command(arguments); }),
      arguments);
  add_rollout(line);
  add_uninstall(line);
}

}  // namespace sublet::cli
