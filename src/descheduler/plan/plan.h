#pragma once

#include <array>
#include <functional>
#include <map>

#include "base/error.h"
#include "descheduler/plan/cluster.h"
#include "descheduler/plan/settings.h"

namespace sublet::descheduler {

// A pod, and the strategy that wants it gone. It points into the snapshot and the policy.
struct Choice {
  const cluster::Pod* pod = nullptr;
  const Profile* profile = nullptr;
  const Strategy* strategy = nullptr;
  std::string reason;
};

struct Victim : Choice {
  const cluster::Node* destination = nullptr;  // Where its replacement fits. The scheduler may choose otherwise.
  // Of its owner, as the cycle found it.
  std::string owner;
  std::int64_t ready = 0;
  std::optional<std::int64_t> on_node;  // Only for a move toward a better node, which may not come off.
};

// What can keep a pod that a strategy has chosen and the protections allow, in the order in which they are tried.
enum class Check : std::uint8_t {
  namespace_labels,
  cycle_limit,
  node_limit,
  namespace_limit,
  futility,
  pace,
  node_fit,
  change,  // Never in a plan: it comes up while one is carried out.
  budget,
  refusal,
};

std::string_view to_string(Check check);

// Its reason is why it stays.
struct Kept : Choice {
  Check check{};
};

struct NodeChange {
  // CPU, memory and pods, by requests.
  using Shares = std::array<BasisPoints, 3>;

  const cluster::Node* node = nullptr;
  Shares before;
  Shares after;
};

// One check that kept the pod that was asked about.
struct Finding {
  std::string profile;
  std::string plugin;
  std::string reason;

  friend bool operator==(const Finding&, const Finding&) = default;
};

// What one cycle passes to the next.
struct Memory {
  struct Move {
    UnixSeconds at = 0;
    std::int64_t on_node = 0;   // The owner's pods there before it.
    std::int64_t failures = 0;  // The moves in a row before it that left no fewer.
  };
  struct Awaited {
    UnixSeconds since = 0;
    std::int64_t ready = 0;
  };

  std::map<std::string, std::int64_t> counts_in_a_row;
  std::map<std::array<std::string, 3>, Move> moves;  // By owner, node and strategy.
  std::size_t nodes = 0;                             // A hash of those on which the moves were tried.
  std::map<std::string, Awaited> awaited;            // By owner.
  std::map<std::string, UnixSeconds> evacuating;     // By UID: pods that are leaving in the background.

  // Call with the evictions that a cycle really made.
  void note(const std::vector<Victim>& victims, UnixSeconds now);
};

struct CyclePlan {
  std::vector<Victim> victims;  // In the order in which to evict them.
  std::vector<Kept> kept;
  std::vector<Choice> dry_run_evictions;
  std::vector<NodeChange> nodes;
  std::vector<std::string> notes;
  std::vector<Finding> findings;
  Memory memory;
};

struct CycleInput {
  const cluster::Snapshot& snapshot;
  const Policy& policy;
  const Memory& memory;
  // Pods that the API server would not evict, and why. Adding one changes no victim that came before it.
  std::map<const cluster::Pod*, std::string> refusals;
  std::optional<PodName> explain;
  std::function<void(const Profile&, const Strategy&)> after_strategy;
};

// Fails only when the policy names something that the cluster lacks.
Result<CyclePlan> plan_cycle(const CycleInput& input);

}  // namespace sublet::descheduler
