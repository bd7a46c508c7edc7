#include "agent/sources/grey_control.h"
#include "agent/views/report.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/flags/command_line.h"
#include "cli/inputs.h"
#include "cli/output/output.h"
#include "cli/output/plan_diff.h"
#include "offline/snapshot_file.h"
#include "strategies/decide.h"

namespace sublet::cli {
namespace {

struct PlanArguments {
  std::vector<std::string> files;
  std::optional<int> cgroup_version;
  bool diff = false;
  std::vector<std::string> proposed;
};

Result<Plan> plan_for(offline::OfflineNode& node, kernel::CgroupVersion version) {
  if (!node.snapshot && !node.has_policies) return fail("the input has neither a Node nor a QoSPolicy");
  if (!node.snapshot) return Plan{.skips = {{.reason = "the policy is valid, and the input has no Node to plan for"}}};
  node.snapshot->node.kernel = kernel::mainline_features(version);
  agent::GreyControl plugins = agent::GreyControl::standard();
  plugins.start({});
  if (node.policy) plugins.advise(*node.snapshot, *node.policy);
  Plan plan = strategies::decide(*node.snapshot, node.policy, {}).plan;
  if (node.policy && !node.policy->host_workloads.empty()) {
    plan.skips.push_back({.reason = "spec.hostWorkloads has an effect only under `sublet agent --standalone`"});
  }
  return plan;
}

std::string plan_for_people(const Tree& plan) {
  const Tree& lendable = plan["reclaimable"];
  return fmt::format("Lendable: {} CPU, {} memory\n{}", *lendable["cpuMilli"].amount<Millicores>(),
                     *lendable["memoryBytes"].amount<Bytes>(), plan_tables(plan));
}

struct Planned {
  Tree plan;
  TargetNames names{};
};

// Each note is logged once, though it may hold for two plans.
Result<Planned> plan_from(std::span<const offline::Input> inputs, std::span<const offline::Input> proposed,
                          kernel::CgroupVersion version, std::set<std::string>& said) {
  ASSIGN_OR_RETURN(auto node, offline::read_offline_node(inputs, proposed));
  if (!proposed.empty() && !node.snapshot) return fail("--diff needs a Node; save one with `sublet snapshot`");
  for (const std::string& note : node.notes) {
    if (said.insert(note).second) log::warning("{}", note);
  }
  ASSIGN_OR_RETURN(auto plan, plan_for(node, version));
  for (const std::string& note : node.foreign_notes) plan.skips.push_back({.reason = note});
  return Planned{agent::plan_document(plan, version), node.names};
}

// A later release may word the same decision in another way.
Tree without_reasons(Tree plan) {
  std::erase_if(plan.children, [](const Tree& child) { return child.key == "reason"; });
  for (Tree& child : plan.children) child = without_reasons(std::move(child));
  return plan;
}

// It is decided anew, so that a later release shows what it would have done.
Tree plan_from(const offline::SavedRound& round) {
  const auto& [snapshot, policy, state] = round.input;
  Tree plan = agent::plan_document(strategies::decide(snapshot, policy, state).plan,
                                   static_cast<kernel::CgroupVersion>(round.cgroup_version));
  if (!without_reasons(plan).says_the_same_as(without_reasons(round.plan))) {
    log::warning("this is not the plan that the agent made; the snapshot is from sublet {}", printable(round.release));
  }
  return plan;
}

Result<> plan_command(PlanArguments arguments, Format format) {
  if (arguments.diff && arguments.proposed.empty()) {
    if (arguments.files.size() < 2) return fail("--diff needs the new policy: sublet plan -f NODE --diff POLICY");
    arguments.proposed = {arguments.files.back()};
    arguments.files.pop_back();
  }
  ASSIGN_OR_RETURN(const auto inputs, read_inputs(arguments.files));
  ASSIGN_OR_RETURN(const auto proposed, read_inputs(arguments.proposed));
  if (inputs.size() == 1 && !arguments.diff && !arguments.cgroup_version) {
    const auto round = offline::read_saved_round(inputs.front());
    if (!round) log::warning("{}", round.error().message);
    if (round && *round) {
      const TargetNames names = (*round)->input.snapshot.node.pool ? TargetNames::plain_host : TargetNames::kubernetes;
      return print(plan_from(**round), format, plan_for_people, names);
    }
  }
  const auto version = static_cast<kernel::CgroupVersion>(arguments.cgroup_version.value_or(2));
  std::set<std::string> said;
  ASSIGN_OR_RETURN(const auto after, plan_from(inputs, proposed, version, said));
  if (!arguments.diff) return print(after.plan, format, plan_for_people, after.names);
  ASSIGN_OR_RETURN(const auto before, plan_from(inputs, {}, version, said));
  return print(diff_plans(before.plan, after.plan), format, plan_diff_for_people, after.names);
}

constexpr std::string_view kPlanDescription = R"(
This prints every value that the agent would write and every pod that it would evict. It changes
nothing and needs no cluster. Give it a file from `sublet snapshot`, or one Node with its Pods, their
`metrics.k8s.io` objects and your policies. Given only a policy, it checks that policy.

Given nothing but the snapshot of a live agent, it prints that agent's own plan. With any other
input, with `--diff` or with `--cgroup-version`, it plans from the Kubernetes objects alone, for a
mainline kernel. Those objects do not show page cache, waiting or the machine's CPUs and disks. So
such a plan has no caps, and its forecast is the use that it was given. It ignores the waiting times
before an eviction, and lists every victim at once.

`--diff` takes its files as `kubectl apply` would: each object replaces the one of its kind and name,
or is added. A policy with a rollout is planned as if that had finished. The exit status is 0 whether
or not anything would change.

A target is `node`, `qos/guaranteed`, `qos/burstable`, `qos/besteffort`, `pod/NAMESPACE/NAME` or
`container/NAMESPACE/POD/NAME`. `qos/guaranteed` is the kubelet's top cgroup, which contains the
Guaranteed pods and the other two groups. For a plain host's snapshot, the tables use that host's
names instead, such as `pool/batch`. The JSON always uses the names above, and has these keys:

- `reclaimable` is what is lendable, as `cpuMilli` and `memoryBytes`.
- `writes` each have `target`, `file`, `value` and `reason`.
- `skips` each have `target`, `file` and `reason`.
- `evictions` and `dryRunEvictions` each have `pod`, `plugin`, `gracePeriodSeconds` and `reason`.
- `pressures` are the eviction thresholds that are exceeded. Each has `plugin`, `severity`,
  `lastedSeconds`, `reason`, and `acts`, which says whether it has lasted long enough to evict.

With `--diff`, the JSON has `changed` and no `pressures`. Each item has a `change`, which is `added`,
`removed` or `changed`. `before` and `after` take the place of the amounts, of a write's `value`, and
of an eviction's `gracePeriodSeconds`.
)";

}  // namespace

void add_plan_command(CommandLine& line) {
  auto& arguments = line.keep<PlanArguments>();
  CLI::App& command =
      line.add({"plan", "Show what the agent would do with a Node, its Pods, their metrics and a policy",
                "sublet plan -f node.yaml -f policy.yaml\n  sublet plan -f worker-1.yaml --diff new-policy.yaml",
                kPlanDescription},
               [&] { return plan_command(arguments, line.format()); });
  describe_files(line.with_output(command), arguments.files);
  command
      .add_option_function<std::vector<std::string>>(
          "--diff",
          [&arguments](const std::vector<std::string>& files) {
            arguments.diff = true;
            std::ranges::copy_if(files, std::back_inserter(arguments.proposed), std::not_fn(&std::string::empty));
          },
          "Show only what would change if these files were applied; with no FILE, the last -f file is the change")
      ->expected(0, -1)
      ->type_name("FILE");
  command.add_option("--cgroup-version", arguments.cgroup_version, "The cgroup version to plan for")
      ->check(CLI::IsMember({1, 2}))
      ->default_str("2");
}

}  // namespace sublet::cli
