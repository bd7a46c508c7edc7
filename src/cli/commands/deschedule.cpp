#include <fcntl.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/file.h"
#include "base/log.h"
#include "base/quantity.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/output/deschedule_report.h"
#include "cli/output/output.h"
#include "cli/output/progress.h"
#include "descheduler/descheduler.h"
#include "descheduler/readers/cluster_reader.h"
#include "descheduler/readers/descheduler_policy.h"
#include "descheduler/readers/object_store.h"
#include "objects/object_stream.h"
#include "objects/selector_reader.h"
#include "syntax/printer.h"

namespace sublet::cli {
namespace {

constexpr Bytes kLargestPolicy = 1_MiB;
constexpr double kMostEvictionsPerSecond = 1000;

Result<> take_feature_gates(const std::vector<std::string>& gates, descheduler::Policy& policy) {
  constexpr std::string_view kTrue[] = {"true", "True", "TRUE", "t", "T", "1"};
  constexpr std::string_view kFalse[] = {"false", "False", "FALSE", "f", "F", "0"};
  std::map<std::string_view, bool> given;
  for (const std::string& gate : gates) {
    const std::vector<std::string_view> parts = split(trim(gate), '=');
    if (parts.size() != 2 || (parts[0] != "EvictionsInBackground" && parts[0] != "AllAlpha" && parts[0] != "AllBeta") ||
        std::ranges::count(kTrue, parts[1]) + std::ranges::count(kFalse, parts[1]) == 0) {
      return fail(R"(--feature-gates: {} is not known; write it like "EvictionsInBackground=true")", quote(gate));
    }
    given[parts[0]] = std::ranges::count(kTrue, parts[1]) > 0;
  }
  policy.evicts_in_background = given.try_emplace("EvictionsInBackground", given["AllAlpha"]).first->second;
  return {};
}

Result<> take_election(const DescheduleArguments& arguments, descheduler::Running& running) {
  descheduler::Election& election = running.election;
  if (arguments.leader_elect == true && running.interval == 0s && !running.dry_run)
    return fail("--leader-elect needs --descheduling-interval");
  election.enabled = arguments.leader_elect.value_or(election.enabled) && running.interval > 0s && !running.dry_run;
  RETURN_IF_FAILED(
      take_flag("--leader-elect-lease-duration", arguments.lease_duration, parse_duration, election.lease));
  RETURN_IF_FAILED(
      take_flag("--leader-elect-renew-deadline", arguments.renew_deadline, parse_duration, election.renew_deadline));
  RETURN_IF_FAILED(
      take_flag("--leader-elect-retry-period", arguments.retry_period, parse_duration, election.retry_period));
  RETURN_IF_FAILED(take_flag("--leader-elect-resource-name", arguments.lease_name, parse_object_name, election.name));
  RETURN_IF_FAILED(
      take_flag("--leader-elect-resource-namespace", arguments.lease_namespace, parse_short_name, election.space));
  if (election.lease > election.renew_deadline && election.renew_deadline > election.retry_period &&
      election.retry_period > 0s)
    return {};
  return fail(
      "leader election: the lease duration ({}) must exceed the renew deadline ({}), and that a retry period ({}) "
      "above 0",
      to_string(election.lease), to_string(election.renew_deadline), to_string(election.retry_period));
}

// The policy file, with the flags laid over it.
Result<descheduler::Policy> policy_of(const DescheduleArguments& arguments) {
  const auto input = read_input(arguments.policy_file, kLargestPolicy);
  RETURN_IF_FAILED(input);
  auto policy = descheduler::read_descheduler_policy(input->text, input->file);
  RETURN_IF_FAILED(policy);
  policy->unavailable_per_owner = arguments.unavailable_per_owner;
  RETURN_IF_FAILED(take_feature_gates(arguments.feature_gates, *policy));
  for (const std::string& flag : arguments.idle_flags) policy->notes.push_back(flag + " has no effect");

  descheduler::Running& running = policy->running;
  running.dry_run = arguments.dry_run.value_or(running.dry_run);
  RETURN_IF_FAILED(take_flag("--descheduling-interval", arguments.interval, parse_duration, running.interval));
  if (!arguments.files.empty() || arguments.explain) {
    running.dry_run = true;
    running.interval = 0s;
  }
  if (running.interval > 0s && running.interval < 100ms)
    return fail("an interval of {} is too short; give 100ms or more", to_string(running.interval));
  // As for client-go, a negative rate is no limit.
  if (arguments.evictions_per_second != 0) running.evictions_per_second = arguments.evictions_per_second;
  if (!(running.evictions_per_second > 0)) running.evictions_per_second = kMostEvictionsPerSecond;
  running.evictions_per_second =
      std::clamp(running.evictions_per_second, descheduler::kFewestEvictionsPerSecond, kMostEvictionsPerSecond);
  if (arguments.eviction_burst > 0) running.eviction_burst = arguments.eviction_burst;
  RETURN_IF_FAILED(take_election(arguments, running));
  if (running.interval == 0s && arguments.files.empty())
    std::ranges::copy(policy->needs.several_cycles, std::back_inserter(policy->notes));
  return policy;
}

// All but `report`.
Result<descheduler::DeschedulerOptions> options_of(const DescheduleArguments& arguments,
                                                   const descheduler::Policy& policy) {
  const descheduler::Running& running = policy.running;
  const kube::ClientOptions& cluster = arguments.cluster;
  descheduler::DeschedulerOptions options{
      .client = {cluster.kubeconfig ? cluster.kubeconfig : running.kubeconfig, cluster.context},
      .version = arguments.version,
      .serves_metrics = !arguments.disable_metrics};
  if (arguments.explain) {
    const std::vector<std::string_view> parts = split(*arguments.explain, '/');
    if (parts.size() != 2) return fail(R"(--explain: write the pod like "shop/web-5d9c")");
    options.explain = {std::string(parts[0]), std::string(parts[1])};
  }
  // The Kubernetes descheduler's Jobs have a liveness probe, which would end a long cycle.
  const bool may_be_probed = arguments.secure_port || std::getenv("KUBERNETES_SERVICE_HOST") != nullptr;
  if (arguments.secure_port == 0 || (running.interval == 0s && (!may_be_probed || arguments.explain))) return options;
  if (running.plain_address && !arguments.secure_port && !arguments.bind_address) {
    options.address = running.plain_address;
    return options;
  }
  const std::string host = arguments.bind_address.value_or("");
  options.address = fmt::format("{}:{}", host.contains(':') && !host.starts_with('[') ? '[' + host + ']' : host,
                                arguments.secure_port.value_or(10258));
  const auto identity = arguments.certificate_file ? read_tls_identity(*arguments.certificate_file, *arguments.key_file)
                                                   : self_signed_identity();
  RETURN_IF_FAILED(identity);
  options.identity = *identity;
  return options;
}

Result<descheduler::cluster::Snapshot> read_cluster(const std::vector<std::string>& paths) {
  descheduler::ObjectStore objects;
  Faults faults;
  for (const std::string& path : paths) {
    const auto files = files_at(path);
    RETURN_IF_FAILED(files);
    for (const std::string& file : *files) {
      const Fd input(file == "-" ? ::dup(STDIN_FILENO) : ::open(file.c_str(), O_RDONLY | O_CLOEXEC));
      const std::string name = file == "-" ? "<stdin>" : file;
      if (!input) return fail_errno("{}", printable(name));
      RETURN_IF_FAILED(
          stream_objects(input.get(), name, descheduler::cluster_mask(), faults, [&](const Object& object) {
            const Tree& tree = object.field.tree();
            if (descheduler::ObjectStore::keeps(object.kind, tree["apiVersion"].text))
              objects.put(object.kind, tree, name, faults);
          }));
    }
  }
  RETURN_IF_FAILED(faults.result());
  descheduler::cluster::Snapshot snapshot = objects.snapshot(unix_milliseconds() / 1000);
  snapshot.steady = true;
  if (snapshot.nodes.empty())
    return fail("the input has no Node; try: kubectl get nodes,namespaces,pods,pdb,pvc,priorityclasses -A -o json");
  return snapshot;
}

// A process that stays logs what is new, and prints a document for each cycle if one was asked for.
class RunningReport {
 public:
  RunningReport(bool dry_run, Format format) : dry_run_(dry_run), format_(format) {}

  Result<> operator()(const descheduler::CyclePlan& plan) {
    std::set<std::string> said;
    const auto say = [&](log::Level level, const std::string& key, const auto& line) {
      if (!said_.contains(key)) log::write(level, line());
      said.insert(key);
    };
    for (const std::string& note : plan.notes) say(log::Level::warning, note, [&] { return note; });
    const auto would_evict = [&](const descheduler::Choice& choice) {
      say(log::Level::info, choice.pod->uid, [&] {
        return fmt::format("would evict {} from {} by {}: {}", to_string(choice.pod->full_name()), choice.pod->node,
                           choice.strategy->name, choice.reason);
      });
    };
    if (dry_run_) std::ranges::for_each(plan.victims, would_evict);
    std::ranges::for_each(plan.dry_run_evictions, would_evict);
    said_ = std::move(said);
    log::info("cycle ended: {} {}, {} kept", plan.victims.size(), dry_run_ ? "would be evicted" : "evicted",
              plan.kept.size());
    if (format_ == Format::table) return {};
    const Tree document = cycle_document(plan, dry_run_, std::nullopt);
    return write_all(STDOUT_FILENO, format_ == Format::json ? to_json_line(document) : "---\n" + to_yaml(document));
  }

 private:
  bool dry_run_;
  Format format_;
  std::set<std::string> said_;
};

}  // namespace

Result<> deschedule_command(const DescheduleArguments& arguments, Format format) {
  const auto policy = policy_of(arguments);
  RETURN_IF_FAILED(policy);
  for (const std::string& note : policy->notes) log::warning("{}", note);
  auto options = options_of(arguments, *policy);
  RETURN_IF_FAILED(options);
  const auto print_cycle = [&, explained = options->explain](const descheduler::CyclePlan& plan) {
    for (const std::string& note : plan.notes) log::warning("{}", note);
    return print(cycle_document(plan, policy->running.dry_run, explained), format, cycle_for_people);
  };
  if (arguments.files.empty()) {
    options->report = print_cycle;
    if (policy->running.interval > 0s) options->report = RunningReport(policy->running.dry_run, format);
    return descheduler::run_descheduler(*policy, std::move(*options));
  }
  const auto snapshot = read_cluster(arguments.files);
  RETURN_IF_FAILED(snapshot);
  const auto plan = with_progress("planning", [&] {
    return descheduler::plan_cycle(
        {.snapshot = *snapshot, .policy = *policy, .memory = {}, .explain = options->explain});
  });
  RETURN_IF_FAILED(plan);
  return print_cycle(*plan);
}

}  // namespace sublet::cli
