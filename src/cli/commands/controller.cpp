#include "cli/flags/command_line.h"
#include "cli/inputs.h"
#include "controller/options.h"
#include "objects/selector_reader.h"

namespace sublet::cli {
namespace {

struct ControllerArguments {
  controller::ControllerOptions options{.space = "sublet-system"};
  std::string certificate_lifetime = "2160h";
  std::string lease_duration = "30s";
  std::vector<std::string> reads;
};

Result<> controller_command(const ControllerArguments& arguments) {
  controller::ControllerOptions options = arguments.options;
  RETURN_IF_FAILED(parse_flag("--namespace", options.space, parse_short_name));
  ASSIGN_OR_RETURN(options.certificate_lifetime,
                   parse_flag_duration("--certificate-lifetime", arguments.certificate_lifetime, 20s, 24h * 3650));
  ASSIGN_OR_RETURN(options.lease,
                   parse_flag_duration("--leader-elect-lease-duration", arguments.lease_duration, 3s, 1h));
  options.reads_koordinator = !arguments.reads.empty();
  return controller::run_controller(std::move(options));
}

constexpr std::string_view kControllerDescription = R"(
The controller runs rollouts, serves the admission webhook that turns new pods into batch, and keeps
new batch off nodes whose agent has stopped reporting. The chart runs two replicas. Both answer the
webhook, and the one that has the Lease does the rest.

All of its state is in Kubernetes objects, so a new leader neither repeats nor skips a step of a
rollout.

Unless it is given a certificate, the controller makes one and keeps it in the Secret
`sublet-controller`. It renews that certificate when a third of its life is left, and makes the
Secret again if it is deleted.

`/readyz` lists each problem, but fails only while the replica is starting up. A replica that loses
the API server goes on answering from what it knows.
)";

}  // namespace

void add_controller_command(CommandLine& line) {
  auto& arguments = line.keep<ControllerArguments>();
  CLI::App& command = line.add({"controller", "Run rollouts and the admission webhook, and watch for agents that stop",
                                "sublet controller --listen :9848 --webhook-listen :9443", kControllerDescription},
                               [&] { return controller_command(arguments); });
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
      option("--tls-cert-file", options.certificate_file, "FILE",
             "The webhook's certificate, reread when it changes; by default the controller makes one")
          ->needs(webhook);
  certificate->needs(
      option("--tls-private-key-file", options.key_file, "FILE", "The certificate's private key")->needs(certificate));
  option("--certificate-lifetime", arguments.certificate_lifetime, "DURATION",
         "How long a certificate that the controller makes is valid")
      ->excludes(certificate)
      ->capture_default_str();
  option("--read", arguments.reads, "PRODUCT", "Also follow Koordinator's ClusterColocationProfiles")
      ->check(CLI::IsMember({"koordinator"}))
      ->needs(webhook);
}

}  // namespace sublet::cli
