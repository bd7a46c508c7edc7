#include "strategies/cpu/cpu_cap.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "strategies/harm/fair_share.h"
#include "strategies/harm/limiter.h"
#include "strategies/io/disk_cap.h"

namespace sublet::strategies {
namespace {

constexpr int kSamplesToConvict = 2;
constexpr BasisPoints kRaisePerSample = 5_pct;  // Of the node's capacity.
constexpr BasisPoints kWidestSwing = 10_pct;
constexpr BasisPoints kFirstFloor = 30_pct;  // Of its use, for harm that no wait shows.

using Waits = std::map<std::string, BasisPoints>;  // By uid.

Waits waits_of_services(const Snapshot& snapshot) {
  Waits waits;
  for (const Pod& pod : snapshot.pods) {
    if (pod.pod_class == PodClass::service && pod.usage.cpu_wait) waits.emplace(pod.uid, *pod.usage.cpu_wait);
  }
  return waits;
}

// The pod gets a CPU only when no service wants it. That takes an idle group at the top, which only a pool has.
bool ranks_last(const Pod& pod, const Node& node, const Policy& policy) {
  const bool is_idle = pod.overrides.batch_priority.value_or(policy.batch_priority) == BatchPriority::idle;
  return is_idle && node.kernel.cpu_idle && pod.in_batch_group && node.pool && !node.pool->shares_cpu_with_services;
}

// The share of the time in which work that comes at random keeps every CPU busy: Erlang's C formula.
BasisPoints time_with_no_free_cpu(Millicores use, Millicores capacity) {
  if (use >= capacity) return 100_pct;
  const double load = static_cast<double>(use.count) / 1000;
  double refused = 1;
  for (int cpus = 1; 1000_mcpu * cpus <= capacity; ++cpus) refused = load * refused / (cpus + load * refused);
  const double busy = static_cast<double>(use.count) / static_cast<double>(capacity.count);
  return {std::llround(static_cast<double>((100_pct).count) * refused / (1 - busy * (1 - refused)))};
}

// How long services can be expected to wait for each other. Batch that competes with them holds their use down, and
// then that use tells nothing.
BasisPoints expected_wait(const Node& node, const std::vector<const Pod*>& batch, Millicores batch_use,
                          const Policy& policy) {
  const auto yields = [&](const Pod* pod) { return ranks_last(*pod, node, policy); };
  if (!node.cpu_used || !std::ranges::all_of(batch, yields)) return 0_pct;
  return time_with_no_free_cpu(at_least_zero(*node.cpu_used - batch_use), node.cpu_capacity);
}

// Gives the wait of the service that is harmed most, if any is. Each baseline sinks slowly toward a lower wait, so it
// lies near the bottom of services' waits for each other, which swing by about as much again.
std::optional<BasisPoints> harm(Waits& baselines, const Waits& waits, BasisPoints expected, BasisPoints tolerated) {
  std::erase_if(baselines, [&](const auto& each) { return !waits.contains(each.first); });
  std::optional<BasisPoints> worst;
  for (const auto& [uid, wait] : waits) {
    BasisPoints& own = baselines[uid];
    const BasisPoints without_batch = std::max(own + std::min(own, kWidestSwing), expected);
    if (wait - without_batch > tolerated) worst = std::max(worst.value_or(wait), wait);
    if (wait < own) own -= (own - wait) / 8;
  }
  return worst;
}

// Halves the budget while services are harmed, and raises it slowly once they are not. Services also wait for
// each other: waiting that remains while batch is all but stopped is not held against batch.
void adjust(CpuCap::ForWaits& state, const Waits& waits, BasisPoints expected, Millicores batch_use,
            Millicores capacity, const CpuCap& policy) {
  const Millicores allowed_use = std::min(batch_use, state.budget.value_or(batch_use));
  const std::optional<BasisPoints> harmed = harm(state.own_wait, waits, expected, policy.service_wait);
  if (allowed_use <= policy.minimum && (harmed || !state.budget)) {
    state = {.sampled_at = state.sampled_at, .own_wait = waits};
    return;
  }
  state.harmed_samples = harmed ? state.harmed_samples + 1 : 0;
  if (harmed && (state.budget || state.harmed_samples >= kSamplesToConvict)) {
    if (!state.budget) state.since = state.sampled_at;
    state.budget = std::max(allowed_use / 2, policy.minimum);
    state.reason = fmt::format("a service waited for a CPU {} of the time", *harmed);
  } else if (state.budget) {
    *state.budget += share_of(capacity, kRaisePerSample);
    if (*state.budget >= capacity) state.budget.reset();
  }
}

void divide(Plan& plan, const std::vector<const Pod*>& pods, const HarmLimit& limit) {
  std::vector<std::int64_t> wants;
  wants.reserve(pods.size());
  for (const Pod* pod : pods) wants.push_back(pod->usage.cpu.value_or(Millicores{limit.amount}).count * 2);
  const std::int64_t most = fair_share(limit.amount, wants);
  if (!wants.empty()) *std::ranges::max_element(wants) = most;
  const std::string reason = fmt::format("{}: {}", describe(limit), limit.complaint.text);
  for (std::size_t index = 0; index < pods.size(); ++index) {
    const Millicores share = std::max(Millicores{std::min(wants[index], most)}, kLeastCpuLimit);
    plan.writes.push_back({Target::of(*pods[index]), Knob::cpu_limit, share, reason, Lifetime::leased});
  }
}

// A missed latency objective, or a storm of forks.
void follow_other_harm(Plan& plan, CpuCap::ForOtherHarm& state, const Snapshot& snapshot, Millicores batch_use,
                       const CpuCap& policy) {
  if (std::exchange(state.sampled_at, snapshot.cpu_sampled_at) != snapshot.cpu_sampled_at) {
    const std::vector<Reading> readings = cpu_symptoms(snapshot);
    const bool is_busy = batch_use > policy.minimum;
    follow_harm(
        state.limiter, snapshot, readings, state.baselines,
        {static_cast<double>(batch_use.count), is_busy, kFirstFloor, static_cast<double>(policy.minimum.count)});
    learn(state.baselines, readings, !is_busy && !state.limiter.limit());
  }
  report_limit(plan, state.limiter, HarmLimit::Resource::cpu, "", snapshot.now);
}

}  // namespace

Plan CpuCap::propose(const Round& round, State& state) const {
  const Snapshot& snapshot = round.snapshot;
  if (!enabled) {
    state = {};
    return {};
  }
  Plan plan;
  std::vector<const Pod*> pods = snapshot.batch_pods();
  Millicores batch_use;
  bool batch_is_measured = true;
  for (const Pod* pod : pods) {
    plan.prerecord.push_back({Target::of(*pod), Knob::cpu_limit});
    batch_use += pod->usage.cpu.value_or(0_mcpu);
    batch_is_measured = batch_is_measured && pod->usage.cpu;
  }

  const Waits waits = waits_of_services(snapshot);
  if (waits.empty()) {
    state.waits = {};
    if (!pods.empty()) {
      plan.skips.push_back({Target::node(), Knob::cpu_limit, "no service's CPU wait is known, so batch is not capped"});
    }
  }
  // An unmeasured pod could be the cause, so it must not make batch look negligible.
  const bool informative = batch_is_measured || batch_use > minimum;
  // The kernel's work for batch's I/O makes services wait too. A limit on the disk costs batch less, so it is tried
  // first.
  const bool blames_a_disk =
      !state.waits.budget && std::ranges::any_of(round.shared.own.of<DiskCap::State>().caps, [](const auto& each) {
        return each.second.limiter.is_deciding(Symptom::cpu_wait);
      });
  if (!waits.empty() && informative && !blames_a_disk &&
      std::exchange(state.waits.sampled_at, snapshot.cpu_sampled_at) != snapshot.cpu_sampled_at) {
    const BasisPoints expected = expected_wait(snapshot.node, pods, batch_use, round.policy);
    adjust(state.waits, waits, expected, batch_use, snapshot.node.cpu_capacity, *this);
  }
  plan.needs = {.sample_soon = state.waits.budget || state.waits.harmed_samples > 0, .wait_rise = service_wait};
  if (pods.empty()) state.other.limiter = {};
  follow_other_harm(plan, state.other, snapshot, batch_use, *this);
  if (state.waits.budget && (plan.limits.empty() || state.waits.budget->count < plan.limits.front().amount)) {
    plan.limits = {{.amount = state.waits.budget->count,
                    .stage = state.waits.harmed_samples > 0 ? LimitStage::trial : LimitStage::raising,
                    .lasted = snapshot.now - state.waits.since,
                    .complaint = {.text = state.waits.reason}}};
  }
  if (plan.limits.empty()) return plan;
  std::erase_if(pods, [](const Pod* pod) { return pod->ending != Ending::no; });
  plan.batch_cpu = Millicores{plan.limits.front().amount};
  divide(plan, pods, plan.limits.front());
  return plan;
}

void CpuCap::describe(const Schema<CpuCap>& spec) {
  const auto cap = spec.section(
      "cpu.cap", "The CPU cap, which limits all batch together while services wait for a CPU because of it.");
  cap.field("enabled", &CpuCap::enabled, boolean(), "Whether batch is ever capped.");
  cap.field(
      "serviceWait", &CpuCap::service_wait, percent(1, 100),
      "By how many percentage points a service's wait for a CPU must exceed its allowance before batch is capped");
  cap.field("minimum", &CpuCap::minimum, cpu_amount(parse_workload_cpu, kLeastCpuLimit), "The lowest cap");
}

template StrategyHooks hooks_of<CpuCap>();

}  // namespace sublet::strategies
