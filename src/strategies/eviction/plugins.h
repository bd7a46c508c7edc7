#pragma once

#include "model/plan.h"
#include "model/settings/policy.h"
#include "model/snapshot.h"
#include "strategies/eviction/outlook.h"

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

// The node's memory use is at `memory.evictAt`.
Findings find_memory_pressure(const EvictionContext& context);
// The kernel cannot put a limit on a pod that is already past it, so such a pod is evicted.
Findings find_memory_limit(const EvictionContext& context);
Findings find_memory_watermark(const EvictionContext& context);
Findings find_memory_stall(const EvictionContext& context);
Findings find_rss_overuse(const EvictionContext& context);

// Koordinator's evictors, by the node's use.
Findings find_batch_memory_usage(const EvictionContext& context);
Findings find_memory_usage(const EvictionContext& context);
Findings find_cpu_usage(const EvictionContext& context);

// Batch requests more than is lendable, or than it can get.
Findings find_reclaimed_resources(const EvictionContext& context);
Findings find_cpu_starvation(const EvictionContext& context);

// NUMA nodes on which pinned pods are promised memory are nearly full, or batch holds some of that memory.
Findings find_numa_memory_pressure(const EvictionContext& context);
Findings find_numa_lent_memory(const EvictionContext& context);
// A new pod for which no NUMA nodes could be found.
Findings find_numa_unplaced(const EvictionContext& context);

// Every pod that holds what we lent.
Findings find_drain(const EvictionContext& context);

// The pods of which `amount_of` gives a figure.
template <class AmountOf>
std::vector<Holder> holders_in(const Snapshot& snapshot, AmountOf amount_of) {
  std::vector<Holder> holders;
  for (const Pod& pod : snapshot.pods) {
    if (const auto amount = amount_of(pod)) holders.push_back({&pod, amount->count});
  }
  return holders;
}

inline std::string holds_memory(std::int64_t bytes) { return fmt::format("this pod holds {}", Bytes{bytes}); }

template <class Quantity>
std::string requests(std::int64_t count) {
  return fmt::format("this pod requests {}", Quantity{count});
}

}  // namespace sublet::strategies
