#include "cluster/writers/report_writer.h"

#include <algorithm>
#include <cstdlib>

#include "agent/tick.h"
#include "agent/views/status.h"
#include "base/text.h"
#include "kernel/cgroup/knobs.h"
#include "policy/rollout_status.h"
#include "syntax/printer.h"

namespace sublet::agent {
namespace {

constexpr std::size_t kLongestList = 32;
constexpr int kTicksBetweenChanges = 5;
constexpr Duration kBetweenDrifts = 5min;
constexpr BasisPoints kDriftThatCounts = 5_pct;  // Of capacity.

// The worst first, so that those are what a long list keeps.
constexpr std::array kStates = {"Failed", "Unsupported", "Replaced", "Applied"};

std::size_t state_of(Skip::Kind kind) { return kind == Skip::Kind::failed ? 0 : kind == Skip::Kind::replaced ? 2 : 1; }

Tree settings_of(const ReportInput& input) {
  const kernel::CgroupVersion version = input.mounts.version;
  std::map<std::tuple<std::size_t, std::string_view, std::string_view>, std::int64_t> targets;
  std::vector<KnobOf> failed;
  const std::vector<Skip> skips = skips_and_failures(input.plan, input.failures);
  for (const Skip& skip : skips) {
    const char* whole = skip.target == Target::node() ? "node" : "pod";
    ++targets[{state_of(skip.kind), skip.knob ? kernel::file_of(*skip.knob, version) : whole, skip.reason}];
    if (skip.knob && skip.kind == Skip::Kind::failed) failed.push_back({skip.target, *skip.knob});
  }
  std::ranges::sort(failed);
  for (const Write& write : input.plan.writes) {
    if (input.dry_run || std::ranges::binary_search(failed, KnobOf{write.target, write.knob})) continue;
    const char* file = kernel::file_write(write.knob, kernel::to_raw_value(write.value, {version}), version).file;
    ++targets[{kStates.size() - 1, file, ""}];
  }

  Tree settings = Tree::list();
  for (const auto& [key, count] : targets) {
    if (settings.children.size() == kLongestList) break;
    const auto& [state, name, reason] = key;
    settings.push(Tree::map({{"name", name}, {"state", kStates.at(state)}, {"targets", count}}));
    if (!reason.empty()) settings.children.back().add("reason", printable(reason));
  }
  return settings;
}

template <class Quantity>
Tree amounts(std::optional<Quantity> advertised, std::optional<Quantity> requested) {
  Tree tree = Tree::map({{"advertised", advertised}, {"requested", requested}});
  std::erase_if(tree.children, std::mem_fn(&Tree::is_null));
  return tree;
}

Tree first_of(std::vector<std::string> texts) {
  texts.resize(std::min(texts.size(), kLongestList));
  return list_of(texts);
}

Tree report_of(const ReportInput& input) {
  const std::string& name = input.node.node.name;
  const Resources advertised = input.snapshot.offered();
  const Resources requested = input.snapshot.borrowed();
  const auto policies = input.policy ? split(input.policy->name, ',') : std::vector<std::string_view>{};
  Tree owners = Tree::list();
  owners.push(Tree::map({{"apiVersion", "v1"}, {"kind", "Node"}, {"name", name}, {"uid", input.node.uid}}));
  Tree status = Tree::map({
      {"state", input.state()},
      {"agentVersion", input.version},
      {"cgroupMode", input.mounts.mode()},
      {"cgroupDriver", input.driver},
      {"policies", first_of({policies.begin(), policies.end()})},
      {"policyErrors", first_of(input.policy_errors)},
      {"cpuMilli", amounts(advertised.cpu, requested.cpu)},
      {"memoryBytes", amounts(advertised.memory, requested.memory)},
      {"batchPods", std::ssize(input.snapshot.batch_pods())},
      {"changedValues", input.changed_values},
      {"settings", settings_of(input)},
  });
  if (!input.views.is_null()) status.add("views", input.views);
  return Tree::map({{"apiVersion", "sublet.io/v1alpha1"},
                    {"kind", "NodeReport"},
                    {"metadata", Tree::map({{"name", name}, {"ownerReferences", owners}})},
                    {"status", status}});
}

// kubectl can neither subtract nor give a number its unit.
template <class Quantity>
Tree summary_of(const Tree& accounts) {
  Tree summary = Tree::map();
  for (const char* account : {"lendable", "advertised", "requested", "lent"}) {
    if (const auto amount = accounts[account].amount<Quantity>()) summary.add(account, to_string(*amount));
  }
  const auto or_zero = [&](const char* account) { return accounts[account].amount<Quantity>().value_or(Quantity{}); };
  summary.add("free", to_string(at_least_zero(or_zero("advertised") - or_zero("requested"))));
  return summary;
}

// The heartbeat is always given, since that is what removes the controller's mark from it.
Tree with_latest_figures(Tree report, const ReportInput& input, std::optional<Duration> heartbeat) {
  Tree accounts = Tree::map();
  add_accounts(accounts, input.snapshot, input.plan.lendable);
  Tree& status = report.at("status");
  for (const Tree& resource : accounts.children) {
    for (const Tree& account : resource.children) status.at(resource.key).set(account.key, account);
  }
  status.add("summary", Tree::map({{"cpu", summary_of<Millicores>(status["cpuMilli"])},
                                   {"memory", summary_of<Bytes>(status["memoryBytes"])}}));
  status.at("heartbeat").set("time", to_rfc3339(unix_milliseconds()));
  if (heartbeat) status.at("heartbeat").set("periodSeconds", std::int64_t{*heartbeat / 1s});
  Tree rollouts = Tree::list();
  for (const rollout::Evidence& evidence : input.trials.evidence()) rollouts.push(to_tree(evidence));
  status.add("rollouts", std::move(rollouts));
  if (Tree totals = input.usage.totals(); !totals.is_null()) status.add("batchUsage", std::move(totals));
  return report;
}

template <class Quantity>
bool has_drifted(Quantity before, Quantity after, Quantity capacity) {
  return std::max(before - after, after - before) > share_of(capacity, kDriftThatCounts);
}

}  // namespace

std::string_view ReportInput::state() const {
  if (dry_run) return "DryRun";
  if (policy && !policy->drain) return "Active";
  return node.is_lending() || changed_values > 0 ? "Draining" : "Idle";
}

ReportWriter::ReportWriter(EventLoop& loop, kube::Client& client, kube::Events& events,
                           std::optional<Duration> heartbeat, Callback ready)
    : events_(events), heartbeat_(heartbeat), writer_(loop, client, "the NodeReport", std::move(ready)) {}

void ReportWriter::publish(const ReportInput& input) {
  record_events(input);
  const Tree report = report_of(input);
  const std::set<std::string> withdrawn = input.trials.withdrawn();
  const std::string essence = to_json_line(report) + join(std::vector(withdrawn.begin(), withdrawn.end()), " ");
  const Lendable lendable = input.plan.lendable;
  const Node& node = input.snapshot.node;
  const bool drifted = has_drifted(written_lendable_.cpu, lendable.cpu, node.cpu_capacity) ||
                       has_drifted(written_lendable_.memory, lendable.memory, node.memory.back().capacity);
  const Duration period =
      std::min(heartbeat_.value_or(Duration::max()), input.trials.report_period().value_or(Duration::max()));
  const bool is_due =
      period != Duration::max() && Clock::now() - written_at_ >= period * patience_.count / (100_pct).count;
  if (essence == written_ && !drifted && !is_due) return writer_.rest();

  const kube::Request request{
      .method = "PATCH",
      .path = fmt::format("/apis/sublet.io/v1alpha1/nodereports/{}?fieldManager=sublet&force=true", node.name),
      .body = to_json_line(with_latest_figures(report, input, heartbeat_)),
      .content_type = "application/apply-patch+yaml",
  };
  const Duration unhurried = essence != written_ ? kTicksBetweenChanges * tick_period() : kBetweenDrifts;
  const Duration gap = state_ != written_state_ || is_due ? 0s : unhurried;
  writer_.write(request, gap, [=, this, state = state_] {
    written_ = essence;
    written_state_ = state;
    written_lendable_ = lendable;
    written_at_ = Clock::now();
    patience_ = 75_pct + BasisPoints{::arc4random_uniform((25_pct).count)};
  });
}

void ReportWriter::record_events(const ReportInput& input) {
  const auto record = [&](bool warning, std::string reason, std::string note) {
    events_.record(
        {"Node", {"", input.node.node.name}, input.node.uid, warning, std::move(reason), "Lend", std::move(note)});
  };
  // A restart is no news.
  const std::string before = std::exchange(state_, input.state());
  if (before != state_ && (!before.empty() || (state_ == "Active" && !input.node.is_lending()))) {
    if (state_ == "Active") record(false, "LendingStarted", "lending under the policies " + input.policy->name);
    if (state_ == "Draining") record(false, "LendingStopping", "nothing more is lent, and the node is being restored");
    if (state_ == "Idle") record(false, "LendingStopped", "the batch resources are withdrawn and all is restored");
  }
  for (const std::string& error : input.policy_errors) {
    if (std::ranges::count(policy_errors_, error) == 0) record(true, "PolicyRefused", error);
  }
  policy_errors_ = input.policy_errors;
}

}  // namespace sublet::agent
