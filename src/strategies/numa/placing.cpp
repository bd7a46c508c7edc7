#include <algorithm>
#include <set>

#include "numa/reservation.h"
#include "strategies/numa/placing.h"
#include "strategies/strategy.h"

namespace sublet::numa {
namespace {

constexpr Duration kFirstBackoff = 1min;
constexpr int kMostDoublings = 6;
constexpr Duration kNewFor = 5min;
constexpr BasisPoints kToleratedOverdraft = 2_pct;
constexpr Duration kForgetBackoffAfter = 3h;

void skip(Plan& plan, std::string reason, Skip::Kind kind = Skip::Kind::failed) {
  plan.skips.push_back({Target::node(), Knob::memory_nodes, std::move(reason), kind});
}

Settings settings_for(Plan& plan, const Snapshot& snapshot, Settings wanted, const State& state) {
  const Machine& machine = snapshot.node.numa->machine;
  const Bytes due = snapshot.node.kubelet->reserved_memory;
  if (wanted.reserved.empty()) {
    wanted.reserved = spread_reservation(machine, due);
  } else if (const Result<> checked =
                 check_reservation(wanted.reserved, machine, due, "what the Node's capacity has over its allocatable");
             !checked && wanted.binding != Binding::none) {
    skip(plan, fmt::format("spec.numa.reservedMemory: {}; the last good one stays, or else an even split",
                           checked.error().message));
    wanted.reserved = state.settings ? state.settings->reserved : spread_reservation(machine, due);
  }
  return wanted;
}

// Anybody can claim to be static, and so to have another pod's cgroups.
bool is_ours_to_place(const Pod& pod) { return pod.claim && !pod.is_static && !pod.overrides.is_exempt; }

// The oldest first, as the kubelet takes them.
std::vector<const Pod*> claimants_in(const Snapshot& snapshot) {
  std::vector<const Pod*> pods;
  for (const Pod& pod : snapshot.pods) {
    if (is_ours_to_place(pod)) pods.push_back(&pod);
  }
  std::ranges::stable_sort(pods, {}, [](const Pod* pod) { return pod->claim->created; });
  return pods;
}

void release(Manager& manager, const Snapshot& snapshot, const std::vector<const Pod*>& claimants) {
  std::set<std::string> gone;
  for (const auto& [uid, placement] : manager.placements()) gone.insert(uid);
  for (const Pod* pod : claimants) {
    gone.erase(pod->claim->uid);
    for (const Claim::Part& part : pod->claim->parts) {
      if (part.is_over) manager.remove(pod->claim->uid, part.container);
    }
  }
  // An old list may lack a pod that we placed just before a crash.
  for (const std::string& uid : snapshot.current ? gone : std::set<std::string>{}) manager.remove(uid);
}

// A reboot shifts the totals by a little, and new huge pages by much. The youngest pods then make room.
void settle_overdrafts(Plan& plan, Manager& manager, const std::vector<const Pod*>& claimants) {
  for (std::size_t at = claimants.size(); at-- > 0;) {
    const Pod& pod = *claimants[at];
    const auto found = manager.placements().find(pod.claim->uid);
    if (found == manager.placements().end()) continue;
    for (const NumaLedger::Group& group : manager.ledger().groups()) {
      if (covers(group.allocatable, group.promised) ||
          std::ranges::count(found->second.shares, group.nodes, &Share::nodes) == 0)
        continue;
      Vector tolerated = group.allocatable;
      tolerated[0] += share_of(Bytes{tolerated[0]}, kToleratedOverdraft).count;
      const std::string why = fmt::format("NUMA {} can now promise only {}", name_nodes(group.nodes),
                                          name_sizes(manager.ledger().sizes_of(group.allocatable)));
      if (covers(tolerated, group.promised)) {
        plan.skips.push_back(
            {Target::of(pod), Knob::memory_nodes, why + ", a little less than is promised", Skip::Kind::replaced});
      } else {
        manager.unpin(pod.claim->uid, why);
      }
      break;
    }
  }
}

// A replacement can land here again. So after each pod that it loses, an owner keeps those that come for twice as long.
void consider_giving_up(const Pod& pod, Instant now, State& state) {
  if (pod.claim->has_started || pod.owner.empty()) return;
  State::Backoff& backoff = state.given_up[pod.owner];
  if (backoff.count == 0 || now - backoff.at >= kFirstBackoff * (1 << std::min(backoff.count - 1, kMostDoublings)))
    backoff = {pod.uid, now, backoff.count + 1};
}

void report(Plan& plan, const Pod& pod, const Placement& placement, Instant now, const State& state) {
  if (!placement.refusal) {
    if (placement.is_exact) return;
    return plan.skips.push_back(
        {Target::of(pod), Knob::memory_nodes,
         "the search for its nodes stopped at its bound, so they may not be the kubelet's choice",
         Skip::Kind::replaced});
  }
  plan.skips.push_back({Target::of(pod), Knob::memory_nodes, "it runs unpinned: " + placement.refusal->reason});
  const auto owner = state.given_up.find(pod.owner);
  if (owner != state.given_up.end() && owner->second.uid == pod.uid && now - owner->second.at < kNewFor &&
      !pod.deleting)
    plan.numa.unplaced.emplace_back(pod.name, placement.refusal->reason);
}

void place(Plan& plan, const Snapshot& snapshot, Manager& manager, bool may_admit, State& state) {
  const std::vector<const Pod*> claimants = claimants_in(snapshot);
  release(manager, snapshot, claimants);
  settle_overdrafts(plan, manager, claimants);
  std::erase_if(state.given_up, [&](const auto& each) { return snapshot.now - each.second.at > kForgetBackoffAfter; });
  for (const Pod* pod : claimants) {
    manager.follow_resize(*pod->claim);
    const bool is_new = !manager.placements().contains(pod->claim->uid);
    if (is_new && (!may_admit || pod->deleting)) continue;
    const Placement& placement = may_admit ? manager.admit(*pod->claim) : manager.placements().at(pod->claim->uid);
    if (is_new && placement.refusal && placement.refusal->kind != Refusal::Kind::effort)
      consider_giving_up(*pod, snapshot.now, state);
    report(plan, *pod, placement, snapshot.now, state);
  }
  for (const Pod& pod : snapshot.pods) {
    if (pod.claim && pod.is_static)
      plan.skips.push_back({Target::of(pod), Knob::memory_nodes, "a static pod is not placed"});
  }
}

// Some kubelets break their own group rule. Groups that overlap are taken as one, so that every promise counts.
void join_overlaps(Placements& placements) {
  std::vector<Mask> groups;
  for (const auto& [uid, placement] : placements) {
    for (const Share& share : placement.shares) {
      Mask joined = share.nodes;
      for (const Mask group : groups) joined |= (group & share.nodes) != 0 ? group : 0;
      std::erase_if(groups, [&](Mask group) { return (group & joined) != 0; });
      groups.push_back(joined);
    }
  }
  for (auto& [uid, placement] : placements) {
    for (Share& share : placement.shares)
      share.nodes = *std::ranges::find_if(groups, [&](Mask group) { return (group & share.nodes) != 0; });
  }
}

}  // namespace

Manager ledger_in_force(const Snapshot& snapshot, const State& state) {
  const Layout& layout = *snapshot.node.numa;
  if (!layout.kubelet || !layout.kubelet->pins) {
    Manager ours(layout.machine, state.settings.value_or(Settings{}));
    ours.start(state.placements);
    return ours;
  }
  // It drops the blocks of pods that have gone only at its next admission.
  Placements living;
  for (const Pod& pod : snapshot.pods) {
    const auto found = pod.claim ? layout.kubelet->placements.find(pod.claim->uid) : layout.kubelet->placements.end();
    if (found != layout.kubelet->placements.end()) living.insert(*found).first->second.pod = pod.name;
  }
  join_overlaps(living);
  Manager theirs(layout.machine, {.binding = Binding::memory, .reserved = layout.kubelet->reserved});
  theirs.start(std::move(living));
  return theirs;
}

Plan plan_numa(const Snapshot& snapshot, const Policy& policy, State& state) {
  Plan plan;
  const Binding binding = policy.numa.settings.binding;
  const std::optional<Layout>& layout = snapshot.node.numa;
  if (layout && !layout->fault.empty()) skip(plan, layout->fault);
  if (!layout || layout->machine.nodes.empty()) {
    if (!layout && binding != Binding::none)
      skip(plan, "only an agent with --kubelet-dir places pods, since it must know that the kubelet does not",
           Skip::Kind::unsupported);
    return plan;
  }

  const bool kubelet_pins = layout->kubelet && layout->kubelet->pins;
  if (kubelet_pins && binding != Binding::none)
    skip(plan, "the kubelet's own memory manager is Static, so it places the pods", Skip::Kind::replaced);
  const Settings settings = settings_for(plan, snapshot, policy.numa.settings, state);
  // Under new settings, a refused pod gets another try.
  if (std::exchange(state.settings, settings).value_or(settings) != settings) {
    for (auto& [uid, placement] : state.placements) placement.is_settled = placement.is_settled && !placement.refusal;
  }
  if (kubelet_pins || binding == Binding::none) state.placements.clear();
  if (!kubelet_pins && binding == Binding::none) {
    state.barred.clear();
    return plan;
  }

  Manager manager = ledger_in_force(snapshot, state);
  for (const auto& [uid, placement] : state.placements) {
    if (!manager.placements().contains(uid))
      skip(plan,
           fmt::format("the machine no longer has the nodes of {}, which is placed anew", to_string(placement.pod)));
  }
  if (!kubelet_pins) place(plan, snapshot, manager, layout->kubelet.has_value(), state);
  if (policy.numa.keeps_batch_out) keep_batch_out(plan, snapshot, manager, state);
  if (!kubelet_pins) {
    state.placements = manager.placements();
    enforce(plan, snapshot, manager.ledger(), binding, state.placements);
  }
  if (!layout->hook_problem.empty() && !state.placements.empty()) {
    skip(plan, fmt::format("without NRI ({}), containers are pinned after they start", layout->hook_problem),
         Skip::Kind::replaced);
  }
  if (!snapshot.node.kernel.free_cpusets && std::ranges::count(plan.writes, Knob(Knob::memory_nodes), &Write::knob) > 0)
    skip(plan, "on cgroup v1, pages that already lie on other nodes stay there", Skip::Kind::replaced);
  return plan;
}

}  // namespace sublet::numa

namespace sublet::strategies {

struct NumaPlacement {
  static Plan propose(const Round& round) { return numa::plan_numa(round.snapshot, round.policy, round.shared.numa); }
};

template StrategyHooks hooks_of<NumaPlacement>();

}  // namespace sublet::strategies
