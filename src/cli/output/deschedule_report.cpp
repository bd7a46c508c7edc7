#include "cli/output/deschedule_report.h"

#include <algorithm>

#include "base/text.h"
#include "cli/output/output.h"

namespace sublet::cli {
namespace {

// On a larger cluster the table has only the nodes that change.
constexpr std::size_t kMostNodesShown = 20;

Tree choice_document(const descheduler::Choice& choice) {
  return Tree::map({{"pod", to_string(choice.pod->full_name())},
                    {"plugin", choice.strategy->name},
                    {"profile", choice.profile->name},
                    {"node", choice.pod->node},
                    {"reason", choice.reason}});
}

Tree shares_document(const descheduler::NodeChange::Shares& shares) {
  return Tree::map({{"cpuBasisPoints", shares[0]}, {"memoryBasisPoints", shares[1]}, {"podsBasisPoints", shares[2]}});
}

Tree explanation_document(const descheduler::CyclePlan& plan, const PodName& pod) {
  const auto victim = std::ranges::find(plan.victims, pod, [](const auto& each) { return each.pod->full_name(); });
  Tree checks = Tree::list();
  for (const auto& [profile, plugin, reason] : plan.findings) {
    checks.push(
        Tree::map({{"profile", profile}, {"plugin", plugin.empty() ? Tree() : Tree(plugin)}, {"reason", reason}}));
  }
  return Tree::map({{"pod", to_string(pod)},
                    {"eviction", victim != plan.victims.end() ? choice_document(*victim) : Tree()},
                    {"checks", checks}});
}

std::string findings_for_people(const Tree& explanation) {
  const Tree& eviction = explanation["eviction"];
  const std::string pod = printable(explanation["pod"].text);
  if (!eviction.is_null()) {
    return fmt::format("{} would be evicted by {}: {}\n", pod, eviction["plugin"].text,
                       printable(eviction["reason"].text));
  }
  return pod + " stays.\n" +
         table({"PROFILE", "STRATEGY", "WHY"}, explanation["checks"], {"profile", "plugin", "reason"});
}

std::string node_table(const Tree& nodes) {
  std::vector<Row> rows;
  for (const Tree& node : nodes.children) {
    Row row{node["name"].text};
    bool has_changed = false;
    for (const Tree& before : node["before"].children) {
      const Tree& after = node["after"][before.key];
      row.push_back(to_string(*before.amount<BasisPoints>()));
      if (after.text == before.text) continue;
      row.back() += " -> " + to_string(*after.amount<BasisPoints>());
      has_changed = true;
    }
    if (has_changed || nodes.children.size() <= kMostNodesShown) rows.push_back(std::move(row));
  }
  return table({"NODE", "CPU REQUESTED", "MEMORY REQUESTED", "PODS"}, std::move(rows));
}

std::string kept_table(const Tree& kept) {
  std::map<std::string, std::vector<const Tree*>> by_check;
  for (const Tree& each : kept.children) by_check[each["check"].text].push_back(&each);
  std::vector<Row> rows;
  rows.reserve(by_check.size());
  for (const auto& [check, pods] : by_check) {
    const Tree& first = *pods.front();
    rows.push_back({check, std::to_string(pods.size()), first["pod"].text + ": " + first["reason"].text});
  }
  return table({"KEPT BY", "PODS", "FOR EXAMPLE"}, std::move(rows));
}

}  // namespace

Tree cycle_document(const descheduler::CyclePlan& plan, bool dry_run, const std::optional<PodName>& explained) {
  Tree evictions = Tree::list();
  for (const descheduler::Victim& victim : plan.victims) {
    evictions.push(choice_document(victim));
    evictions.children.back().add("destination",
                                  victim.destination != nullptr ? Tree(victim.destination->name) : Tree());
  }
  Tree blocked = Tree::list();
  Tree kept = Tree::list();
  for (const descheduler::Kept& each : plan.kept) {
    Tree entry = choice_document(each);
    entry.add("check", to_string(each.check));
    (each.check >= descheduler::Check::budget ? blocked : kept).push(std::move(entry));
  }
  Tree nodes = Tree::list();
  for (const auto& [node, before, after] : plan.nodes) {
    nodes.push(
        Tree::map({{"name", node->name}, {"before", shares_document(before)}, {"after", shares_document(after)}}));
  }

  Tree document = Tree::map({{"dryRun", dry_run}});
  document.add("evictions", std::move(evictions));
  document.add("blocked", std::move(blocked));
  document.add("kept", std::move(kept));
  document.add("dryRunEvictions", list_of(plan.dry_run_evictions, choice_document));
  document.add("nodes", std::move(nodes));
  document.add("notes", list_of(plan.notes));
  if (explained) document.add("explanation", explanation_document(plan, *explained));
  return document;
}

std::string cycle_for_people(const Tree& cycle) {
  if (!cycle["explanation"].is_null()) return findings_for_people(cycle["explanation"]);
  return fmt::format("{} {}.\n", cycle["dryRun"].text == "true" ? "Would evict" : "Evicted",
                     counted(cycle["evictions"].children.size(), "pod")) +
         table({"EVICT", "FROM", "FITS", "STRATEGY", "REASON"}, cycle["evictions"],
               {"pod", "node", "destination", "plugin", "reason"}) +
         table({"WOULD EVICT", "STRATEGY IN DRY RUN", "REASON"}, cycle["dryRunEvictions"],
               {"pod", "plugin", "reason"}) +
         table({"BLOCKED", "STRATEGY", "REASON"}, cycle["blocked"], {"pod", "plugin", "reason"}) +
         kept_table(cycle["kept"]) + node_table(cycle["nodes"]);
}

}  // namespace sublet::cli
