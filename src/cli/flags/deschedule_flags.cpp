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
         "Evict none of an owner's Ready pods while this many are leaving or not Ready")
      ->check(CLI::Range(1, INT32_MAX));
  option("--descheduling-interval", arguments.interval, "DURATION",
         "From the start of one cycle to the next; by default there is only one");
  option("--feature-gates", arguments.feature_gates, "LIST",
         "With EvictionsInBackground=true, a pod may answer an eviction by migrating in the background")
      ->delimiter(',');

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
  CLI::Option* certificate = option("--tls-cert-file", arguments.certificate_file, "FILE",
                                    "The server's certificate; by default a self-signed one is made");
  certificate->needs(option("--tls-private-key-file", arguments.key_file, "FILE", "The certificate's private key")
                         ->needs(certificate));
  flag("--leader-elect", arguments.leader_elect, "Evict only while this replica has the Lease");
  option("--leader-elect-lease-duration", arguments.lease_duration, "DURATION",
         "How long others wait for a silent leader; by default 137s");
  option("--leader-elect-renew-deadline", arguments.renew_deadline, "DURATION",
         "How long a leader acts without a renewal; by default 107s");
  option("--leader-elect-retry-period", arguments.retry_period, "DURATION",
         "The time between attempts to lead; by default 26s");
  option("--leader-elect-resource-name", arguments.lease_name, "NAME", "The Lease's name; by default descheduler");
  option("--leader-elect-resource-namespace", arguments.lease_namespace, "NAME",
         "The Lease's namespace; by default kube-system");
  accept_idle_flags(command, arguments.idle_flags);
  // Charts append their users' flags to their own.
  for (CLI::Option* each : command.get_options()) each->take_last();
}

constexpr std::string_view kDescheduleDescription = R"(
The scheduler places a pod only once. This command evicts pods whose node no longer suits them, so
that their replacements are placed anew. It takes the policy file and flags of the Kubernetes
descheduler, or of Koordinator's, and it needs no agent. Without `--dry-run`, `--explain` or `-f`,
it really evicts.

Each cycle plans from one complete view of the cluster, and then asks the Eviction API for each
victim. A dry run prints that same plan. A pod that a strategy picks must pass these checks, in this
order. A check that blocks its eviction keeps the pod, and is named in the output.

- `namespaceLabelSelector` keeps a pod whose Namespace does not match.
- `totalLimit`, `nodeLimit` and `namespaceLimit` keep a pod once the cycle has reached that limit.
- `futile` keeps a pod if its owner's replacements came back to the same node twice in a row. Such a
  move is tried again after a day, or when a node joins, leaves, or is cordoned or tainted.
- `pace` keeps a Ready pod while `--max-unavailable-per-owner` of its owner's pods are terminating,
  not Ready or missing. A missing pod counts for 10 minutes.
- `nodeFit` keeps a pod that no other node has room for, after the cycle's earlier victims.
- `changed` keeps a pod if it, its node or its destination has changed since the plan was made.
- `budget` keeps a pod that a disruption budget protects, counting the cycle's earlier victims.
- `refused` keeps a pod that the API server would not evict. The cycle is then planned again without
  it, up to 50 times.

Nobody is evicted while a list is incomplete, a watch is broken or another replica may be leading.
An eviction that gets no clear answer in 35 s counts against the limits, and three in a row end the
cycle. A pod that sublet cannot parse is never evicted. A node that it cannot parse is ignored. A
PodDisruptionBudget that it cannot parse blocks all evictions in its namespace.

A single cycle exits with 1 if it was cut short, lacked its metrics or the right to evict, or got an
unclear answer. A refusal by a budget or a webhook is not a failure.

To plan offline, give `-f` the output of `kubectl get nodes,namespaces,pods,pdb,pvc,priorityclasses
-A -o json`. The file can have any length, and can also have NodeMetrics, PodMetrics and
NodeReports. An incomplete list, whether paginated or cut short, is refused.

The JSON is one document for each cycle, with these keys:

- `dryRun` says whether the evictions were only planned.
- `evictions` lists each victim's `pod`, `plugin`, `profile`, `node`, `reason` and `destination`. The
  destination is the least full node that would do, and the scheduler may pick another.
- `blocked` lists the pods that a budget or the server kept, and `kept` lists those that another
  check kept. Each has its `check` and `reason`.
- `dryRunEvictions` lists the victims of a strategy that has its own `dryRun`.
- `nodes` gives each node's `name`, and the shares that are requested `before` and `after` the plan.
- `notes` says what a strategy could not do.
- `explanation`, with `--explain`, gives the `pod`, its `eviction` or null, and the `checks`.

The Kubernetes descheduler's flags for verbosity, tracing, log formats, HTTP/2, TLS versions and
ciphers, and its `--cert-dir`, are accepted and have no effect.
)";

}  // namespace

void add_deschedule_command(CommandLine& line) {
  auto& arguments = line.keep<DescheduleArguments>();
  CLI::App& command = line.add({"deschedule", "Evict the pods that are on the wrong node, by a descheduler's policy",
                                "sublet deschedule --policy-config-file policy.yaml --dry-run", kDescheduleDescription},
                               [&] { return deschedule_command(arguments, line.format()); });
  describe_deschedule(line.with_output(command), arguments);
}

}  // namespace sublet::cli
