#include "cli/flags/command_line.h"

namespace sublet::cli {
namespace {

// A command line written for the Kubernetes descheduler must be taken whole.
void accept_idle_flags(CLI::App& command, std::vector<std::string>& given) {
  const auto note = [&given](const char* name) { return [&given, name](const auto&) { given.emplace_back(name); }; };
  for (const char* name :
       {"--cert-dir", "--http2-max-streams-per-connection", "--log-flush-frequency", "--logging-format",
        "--log-json-info-buffer-size", "--log-text-info-buffer-size", "--otel-collector-endpoint", "--otel-sample-rate",
        "--otel-service-name", "--otel-trace-namespace", "--otel-transport-ca-cert", "--tls-cipher-suites",
        "--tls-curve-preferences", "--tls-min-version", "--tls-sni-cert-key", "--vmodule"}) {
    command.add_option_function<std::string>(name, note(name))->group("");
  }
  for (const char* name :
       {"--disable-http2-serving", "--enable-http2", "--log-json-split-stream", "--log-text-split-stream",
        "--otel-fallback-no-op-on-error", "--permit-address-sharing", "--permit-port-sharing"}) {
    command.add_flag_function(name, note(name))->group("");
  }
  command.add_option("-v,--v", "Every eviction is logged at any level")->group("");
  command.add_option("--leader-elect-resource-lock")->check(CLI::IsMember({"leases"}))->group("");
}

void describe_deschedule(CLI::App& command, DescheduleArguments& arguments) {
  arguments.version = version();
  const ValueFlags option{command};
  const auto flag = [&](const char* name, std::optional<bool>& value, const char* help) {
    command.add_flag_function(name, [&value](std::int64_t count) { value = count > 0; }, help);
  };
  option("--policy-config-file,--config", arguments.policy_file, "FILE",
         "A DeschedulerPolicy, or Koordinator's DeschedulerConfiguration")
      ->required();
  flag("--dry-run", arguments.dry_run, "Show what a real run would evict, and evict nobody");
  option("-f,--filename", arguments.files, "FILE", "Plan offline, from files, folders, or - for standard input");
  option("--explain", arguments.explain, "NAMESPACE/NAME", "List every check that keeps this pod. It implies --dry-run")
      ->check([](const std::string& pod) { return pod.empty() ? "it names no pod" : ""; });
  option("--max-unavailable-per-owner", arguments.unavailable_per_owner, "N",
         "Hold an owner's pods back while this many are leaving or not Ready")
      ->check(CLI::Range(1, INT32_MAX));
  option("--descheduling-interval", arguments.interval, "DURATION",
         "From the start of one cycle to the next; by default there is only one");
  option("--feature-gates", arguments.feature_gates, "LIST", "EvictionsInBackground=true")->delimiter(',');

  command.option_defaults()->group("The cluster");
  describe_cluster(command, arguments.cluster.kubeconfig, arguments.cluster.context);
  option("--client-connection-kubeconfig", arguments.cluster.kubeconfig, "FILE", "The same as --kubeconfig");
  option("--client-connection-qps", arguments.evictions_per_second, "N", "Evictions a second; by default 5");
  option("--client-connection-burst", arguments.eviction_burst, "N",
         "Evictions before that rate applies; by default 10")
      ->check(CLI::Range(0, 1'000'000));

  command.option_defaults()->group("Serving, and leader election");
  option("--bind-address", arguments.bind_address, "ADDRESS",
         "Serve /metrics, /healthz and /readyz here; by default on every address");
  option("--secure-port", arguments.secure_port, "PORT", "Over HTTPS on this port: by default 10258, and 0 for none")
      ->check(CLI::Range(0, 65535));
  command.add_flag("--disable-metrics", arguments.disable_metrics, "Leave /metrics out");
  CLI::Option* certificate =
      option("--tls-cert-file", arguments.certificate_file, "FILE", "By default one is made, self-signed");
  certificate->needs(option("--tls-private-key-file", arguments.key_file, "FILE", "Its key")->needs(certificate));
  flag("--leader-elect", arguments.leader_elect, "Evict only while holding a Lease");
  option("--leader-elect-lease-duration", arguments.lease_duration, "DURATION",
         "How long others wait for a silent leader; by default 137s");
  option("--leader-elect-renew-deadline", arguments.renew_deadline, "DURATION",
         "How long a leader acts without a renewal; by default 107s");
  option("--leader-elect-retry-period", arguments.retry_period, "DURATION", "Between attempts; by default 26s");
  option("--leader-elect-resource-name", arguments.lease_name, "NAME", "The Lease; by default descheduler");
  option("--leader-elect-resource-namespace", arguments.lease_namespace, "NAME", "By default kube-system");
  accept_idle_flags(command, arguments.idle_flags);
  // Charts append their users' flags to their own.
  for (CLI::Option* each : command.get_options()) each->take_last();
}

}  // namespace

void add_deschedule_command(CommandLine& line) {
  auto& arguments = line.keep<DescheduleArguments>();
  CLI::App& command = line.add({"deschedule", "Evict the pods that are on the wrong node, by a descheduler's policy",
                                "sublet deschedule --policy-config-file examples/descheduler/policy.yaml --dry-run"},
                               [&] { return deschedule_command(arguments, line.format()); });
  describe_deschedule(line.with_output(command), arguments);
}

}  // namespace sublet::cli
