#pragma once

#include "model/plan.h"
#include "model/settings/policy.h"
#include "model/snapshot.h"
#include "strategies/eviction/outlook.h"
#include "syntax/schema/schema.h"

// A plugin is a pure function that says which of its thresholds are met. The manager decides who goes, and when.
namespace sublet::strategies {

// What a plugin goes by.
struct EvictionContext {
  const Snapshot& snapshot;
  const Policy& policy;
  const Plan& earlier;  // What the strategies have proposed.
  const Outlook& outlook;
};

struct Holder {
  const Pod* pod;
  std::int64_t amount;       // What its going would free, in the finding's unit.
  std::int64_t to_come = 0;  // Its part of the finding's.
  bool is_cause = false;
  Duration work{};  // That its going would lose. The manager fills it in.
};

struct Finding {
  std::string subject;  // Tells a plugin's thresholds apart. Each has its own tolerance.
  std::string reason;
  std::int64_t gap = 0;  // What has to be freed.
  std::vector<Holder> holders;
  std::string (*describe)(std::int64_t amount) = nullptr;  // Ends a victim's reason.
  std::string unrelieved;                                  // What to report if the gap stays open. It must stand still.

  Duration least_tolerance{};
  bool has_eased = false;      // Its trigger is no longer met, but its `until` is still to be reached.
  bool is_of_one_pod = false;  // And so says nothing of the node.
  bool urgent = false;
  bool is_shortage = false;           // Of real memory, so victims go by the work that they lose, and not by size.
  std::int64_t to_come = 0;           // The gap may widen by about this much.
  std::int64_t growth = 0;            // Added to a gap that calls for any victim.
  std::int64_t negligible = 0;        // Not worth anybody's work.
  std::int64_t slack = 0;             // A gap this small counts as closed when reporting.
  std::optional<std::int64_t> limit;  // If those that cannot go hold more, no eviction can help.
  std::string_view annotation_name;   // What a pod calls this evictor when it names those that may evict it.
};

using Findings = std::vector<Finding>;

// What is made of a plugin's struct. See plugin.h.
struct PluginHooks {
  Findings (*find)(const EvictionContext&);
  const PluginRules& (*rules)(const Policy&);
  void (*describe)(const Schema<Policy>&);
};

template <class Definition>
PluginHooks plugin_hooks_of();

// The pods of which `amount_of` gives a figure.
template <class AmountOf>
std::vector<Holder> holders_in(const Snapshot& snapshot, AmountOf amount_of) {
  std::vector<Holder> holders;
  for (const Pod& pod : snapshot.pods) {
    if (const auto amount = amount_of(pod)) holders.push_back({&pod, amount->count});
  }
  return holders;
}

inline std::string uses_memory(std::int64_t bytes) { return "this pod uses " + with_resource(Bytes{bytes}); }

template <class Quantity>
std::string requests(std::int64_t count) {
  return "this pod requests " + with_resource(Quantity{count});
}

}  // namespace sublet::strategies
