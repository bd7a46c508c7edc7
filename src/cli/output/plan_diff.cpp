#include "cli/output/plan_diff.h"

#include <map>

#include "cli/output/output.h"

namespace sublet::cli {
namespace {

// An entry is known by its `keys`, and has changed when its `value` has.
Tree diff_lists(const Tree& before, const Tree& after, const Row& keys, const char* value) {
  std::map<Row, std::pair<const Tree*, const Tree*>> sides;
  for (const Tree* list : {&before, &after}) {
    std::map<Row, int> seen;  // One file can take several lines, one for each disk.
    for (const Tree& entry : list->children) {
      Row key;
      for (const std::string& name : keys) key.push_back(entry[name].text);
      const int repeat = seen[key]++;
      key.push_back(std::to_string(repeat));
      (list == &before ? sides[key].first : sides[key].second) = &entry;
    }
  }
  Tree changes = Tree::list();
  for (const auto& [key, pair] : sides) {
    const auto [was, is] = pair;
    if (was != nullptr && is != nullptr && (value == nullptr || (*was)[value].text == (*is)[value].text)) continue;
    const Tree& entry = is != nullptr ? *is : *was;
    Tree change = Tree::map({{"change", was == nullptr ? "added" : is == nullptr ? "removed" : "changed"}});
    for (const std::string& name : keys) change.add(name, entry[name]);
    if (value != nullptr) {
      change.add("before", was != nullptr ? (*was)[value] : Tree());
      change.add("after", is != nullptr ? (*is)[value] : Tree());
    }
    change.set("reason", entry["reason"]);
    changes.push(std::move(change));
  }
  return changes;
}

template <class Quantity>
std::string movement(const Tree& lendable, const char* key) {
  const Quantity before = lendable["before"][key].amount<Quantity>().value_or(Quantity{});
  const Quantity after = lendable["after"][key].amount<Quantity>().value_or(Quantity{});
  return before == after ? to_string(after) : fmt::format("{} -> {}", before, after);
}

}  // namespace

Tree diff_plans(const Tree& before, const Tree& after) {
  Tree diff = Tree::map({
      {"changed", false},
      {"reclaimable", Tree::map({{"before", before["reclaimable"]}, {"after", after["reclaimable"]}})},
      {"writes", diff_lists(before["writes"], after["writes"], {"target", "file"}, "value")},
      {"evictions", diff_lists(before["evictions"], after["evictions"], {"pod", "plugin"}, "gracePeriodSeconds")},
      {"dryRunEvictions", diff_lists(before["dryRunEvictions"], after["dryRunEvictions"], {"pod", "plugin"}, nullptr)},
      {"skips", diff_lists(before["skips"], after["skips"], {"target", "file", "reason"}, nullptr)},
  });
  bool changed = false;
  for (const Tree& part : diff.children) changed = changed || (part.kind == Tree::Kind::list && !part.children.empty());
  for (const Tree& amount : before["reclaimable"].children) {
    changed = changed || amount.text != after["reclaimable"][amount.key].text;
  }
  diff.set("changed", changed);
  return diff;
}

std::string plan_diff_for_people(const Tree& diff) {
  if (diff["changed"].text != "true") return "Nothing would change on this node as it is now.\n";
  return fmt::format("Lendable: {} CPU, {} memory\n", movement<Millicores>(diff["reclaimable"], "cpuMilli"),
                     movement<Bytes>(diff["reclaimable"], "memoryBytes")) +
         table({"WRITE", "TARGET", "FILE", "BEFORE", "AFTER", "REASON"}, diff["writes"],
               {"change", "target", "file", "before", "after", "reason"}) +
         table({"EVICTION", "POD", "GRACE BEFORE (S)", "AFTER", "REASON"}, diff["evictions"],
               {"change", "pod", "before", "after", "reason"}) +
         table({"DRY RUN EVICTION", "POD", "REASON"}, diff["dryRunEvictions"], {"change", "pod", "reason"}) +
         table({"SKIP", "TARGET", "FILE", "REASON"}, diff["skips"], {"change", "target", "file", "reason"});
}

}  // namespace sublet::cli
