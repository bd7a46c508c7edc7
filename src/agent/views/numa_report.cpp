#include "agent/views/numa_report.h"

#include <algorithm>

#include "agent/views/status.h"
#include "objects/numa/placements.h"

namespace sublet::agent {
namespace {

Tree sizes_document(const numa::Sizes& sizes) {
  Tree document = Tree::map();
  for (const auto& [type, size] : sizes) document.add(type, size);
  return document;
}

Tree group_document(const numa::NumaLedger::Group& group, const numa::Manager& manager) {
  std::vector<std::string> pods;
  for (const auto& [uid, placement] : manager.placements()) {
    if (std::ranges::count(placement.shares, group.nodes, &numa::Share::nodes) > 0) {
      pods.push_back(placement.pod.name.empty() ? uid : to_string(placement.pod));
    }
  }
  std::ranges::sort(pods);
  const numa::NumaLedger& ledger = manager.ledger();
  return Tree::map({{"nodes", nodes_document(group.nodes)},
                    {"promised", sizes_document(ledger.sizes_of(group.promised))},
                    {"free", sizes_document(ledger.sizes_of(ledger.free_in(group.nodes)))},
                    {"pods", list_of(pods)}});
}

// As the kubelet's ledger has it, a group's promises fill its lowest node first.
numa::Vector promised_on(int id, const numa::NumaLedger& ledger) {
  using numa::operator-;
  for (const numa::NumaLedger::Group& group : ledger.groups()) {
    if ((group.nodes & numa::only(id)) == 0) continue;
    numa::Vector rest = group.promised - ledger.allocatable_in(group.nodes & (numa::only(id) - 1));
    for (std::size_t type = 0; type < numa::kMostTypes; ++type) {
      rest[type] = std::clamp<std::int64_t>(rest[type], 0, ledger.allocatable(id)[type]);
    }
    return rest;
  }
  return {};
}

}  // namespace

Tree numa_pod_document(const numa::Placement& placement, const numa::Manager& manager) {
  const std::optional<numa::Refusal>& refusal = placement.refusal;
  const char* doubt =
      placement.is_exact ? "" : "the search stopped at its bound, so the kubelet may choose other nodes";
  Tree document = Tree::map({{"pod", to_string(placement.pod)},
                             {"admitted", !refusal},
                             {"reason", refusal ? refusal->reason : doubt},
                             {"containers", shares_document(placement.shares)},
                             {"exact", refusal ? refusal->kind != numa::Refusal::Kind::effort : placement.is_exact}});
  if (!refusal) return document;
  if (refusal->kind != numa::Refusal::Kind::effort) {
    const bool is_affinity = refusal->kind == numa::Refusal::Kind::affinity;
    document.add("kubeletReason", is_affinity ? "TopologyAffinityError" : "UnexpectedAdmissionError");
  }
  Tree blockers = Tree::list();
  for (const numa::NumaLedger::Group& group : manager.ledger().groups()) {
    if ((group.nodes & refusal->wanted) != 0) blockers.push(group_document(group, manager));
  }
  document.add("blockedBy", std::move(blockers));
  return document;
}

void add_numa_ledger(Tree& document, const numa::Machine& machine, const numa::Manager& manager) {
  const numa::NumaLedger& ledger = manager.ledger();
  Tree nodes = Tree::list();
  for (const numa::Node& node : machine.nodes) {
    nodes.push(Tree::map({{"id", std::int64_t{node.id}},
                          {"cpus", to_string(node.cpus)},
                          {"total", sizes_document(node.totals)},
                          {"allocatable", sizes_document(ledger.sizes_of(ledger.allocatable(node.id)))},
                          {"promised", sizes_document(ledger.sizes_of(promised_on(node.id, ledger)))}}));
  }
  Tree groups = Tree::list();
  for (const numa::NumaLedger::Group& group : ledger.groups()) groups.push(group_document(group, manager));
  document.add("nodes", std::move(nodes));
  document.add("groups", std::move(groups));
}

Result<Tree> numa_status(const Snapshot& snapshot, const numa::State& state, const Plan& plan,
                         const std::optional<std::string>& nri_problem) {
  const std::optional<numa::Layout>& layout = snapshot.node.numa;
  if (!layout) return fail("this agent has no --kubelet-dir, or has yet to see its node; try `sublet numa plan`");
  if (layout->machine.nodes.empty()) return fail("{}", layout->fault);
  const numa::Manager manager = numa::ledger_in_force(snapshot, state);
  const bool by_kubelet = layout->kubelet && layout->kubelet->pins;
  const numa::Binding binding = by_kubelet ? numa::Binding::memory : state.settings.value_or(numa::Settings{}).binding;

  std::vector<const numa::Placement*> placements;
  for (const auto& [uid, placement] : manager.placements()) placements.push_back(&placement);
  std::ranges::stable_sort(placements, {}, &numa::Placement::pod);
  Tree pods = Tree::list();
  for (const numa::Placement* placement : placements) pods.push(numa_pod_document(*placement, manager));
  Tree batch = Tree::map();
  for (const numa::Node& node : layout->machine.nodes) {
    Bytes held;
    for (const Pod& pod : snapshot.pods) held += layout->held_by(pod, numa::only(node.id)).value_or(Bytes{});
    if (layout->available.contains(node.id)) batch.add(std::to_string(node.id), held);
  }
  std::vector<std::string> notes;
  for (const Skip& skip : plan.skips) {
    if (skip.knob == Knob::memory_nodes && skip.target == Target::node()) notes.push_back(skip.reason);
  }
  Tree document = Tree::map({{"memoryPolicy", numa::kBindingNames[static_cast<int>(binding)]},
                             {"placedBy", by_kubelet ? "kubelet" : "sublet"},
                             {"nri", !nri_problem},
                             {"notes", list_of(notes)},
                             {"pods", std::move(pods)},
                             {"batchBytes", std::move(batch)}});
  add_numa_ledger(document, layout->machine, manager);
  return document;
}

}  // namespace sublet::agent
