#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/cpus.h"
#include "model/harm.h"
#include "model/knob.h"
#include "model/numa.h"
#include "model/settings/eviction.h"
#include "model/target.h"

namespace sublet {

struct Idle {
  friend auto operator<=>(Idle, Idle) = default;
};

// A CPU weight on the scale of cgroup v1 and Kubernetes, where a core is 1024.
using Shares = Amount<struct SharesUnit>;

// Cgroup v1 limits memory and swap together, so it needs the group's memory limit to forbid swap.
struct NoSwap {
  Bytes memory_limit;
  friend auto operator<=>(NoSwap, NoSwap) = default;
};

// The CPUs that a group may run on.
struct Confinement {
  CpuSet cpus;
  CpuSet given_away;  // The kubelet takes these from the group, so they are not given back when it is let go.
  friend auto operator<=>(const Confinement&, const Confinement&) = default;
};

// The CPUs or NUMA nodes that a group is to keep to, unless its owner has already held it to fewer than all.
struct Pinning {
  CpuSet ids;
  CpuSet all;
  friend auto operator<=>(const Pinning&, const Pinning&) = default;
};

// Sets a persistent limit aside. It is always leased.
struct Unlimited {
  friend auto operator<=>(Unlimited, Unlimited) = default;
};

// A quota above the limit that its owner set.
struct Raised {
  Millicores from;
  Millicores to;
  friend auto operator<=>(Raised, Raised) = default;
};

// In the kernel's own unit.
using Number = Amount<struct NumberUnit>;

// Two values for one knob compare by is_stronger().
using Value = std::variant<Idle, Shares, Millicores, Bytes, NoSwap, Confinement, Pinning, Raised, Number, Unlimited>;

enum class Lifetime {
  persistent,  // Stays when the agent stops.
  leased,      // Safe only under a live agent, and lifted without one.
};

struct Write {
  Target target;
  Knob knob{};
  Value value;
  std::string reason;
  Lifetime lifetime = Lifetime::persistent;
  std::optional<Value> beneath;  // The persistent value that a leased one covers. Set by the merge.
};

struct KnobOf {
  Target target;
  Knob knob{};

  friend auto operator<=>(const KnobOf&, const KnobOf&) = default;
};

// Something wanted that is not done, or is done another way.
struct Skip {
  enum class Kind { unsupported, replaced, failed };

  Target target;
  std::optional<Knob> knob;
  std::string reason;
  Kind kind = Kind::unsupported;

  friend auto operator<=>(const Skip&, const Skip&) = default;
};

// Page cache to drop, once.
struct Reclaim {
  Target target;
  Bytes amount;
  std::string reason;
  bool in_background = false;  // Nothing is short.
};

// What the next snapshots should hold of a pod's containers.
struct Probe {
  PodName pod;
  bool cpu = false;
  // Their memory is dear to read, and is wanted only once the whole pod's, with its cache, may have reached this.
  std::optional<Bytes> memory_from;
};

// What to measure next, and how soon. Between two samples of every pod, only their groups are measured.
struct Needs {
  std::vector<Probe> probes;             // Even one for nothing has their cgroups found.
  bool sample_soon = false;              // A limit is moving, or may stall a job.
  bool is_guarding = false;              // Batch is held in, so its new cgroups and the memory totals are watched.
  std::optional<BasisPoints> wait_rise;  // Sample once services' wait for a CPU has risen by more.
  // Sample once the pods outside the BestEffort group use less than the first, or more than the second.
  std::optional<std::pair<Millicores, Millicores>> cpu_range;
};

// For the Node's status.
struct Offer {
  ByNameSet<Resources> amounts;      // An empty one is withdrawn.
  ByNameSet<Resources> left_behind;  // The least to put back then, for pods that go on holding those names.

  friend bool operator==(const Offer&, const Offer&) = default;
};

struct Eviction {
  PodName pod;
  std::string plugin;
  Duration grace_period{};
  std::string reason;
  bool urgent = false;  // The kernel is about to kill, so neither the API server nor a budget is waited for.
};

struct Lendable {
  Millicores cpu;
  Bytes memory;
  // The same, with no guess held against batch: the figure to evict by. Empty where it is not known.
  Resources at_most;
};

// A threshold that is met.
struct Pressure {
  std::string_view plugin;
  Severity severity = Severity::hard;
  std::string reason;
  Duration lasted{};
  bool acts = false;  // It has outlasted its tolerance, and its plugin is not in dry run.
};

// When a queued job may start.
struct Turn {
  enum class Kind { now, later, never };

  std::string uid;
  Kind kind = Kind::now;
  std::string reason;
};

inline constexpr std::string_view kSuspensionReason = "waived while a job that has ended frees its memory";

// The whole desired state, not a difference from the present one.
struct Plan {
  Lendable lendable;
  Offer offer;
  std::vector<Write> writes;
  std::vector<KnobOf> prerecord;    // These may have to be written in a hurry, so their old values are recorded now.
  std::vector<KnobOf> suspensions;  // These hold their old values for the moment, whatever `writes` says.
  std::vector<Skip> skips;
  std::vector<Reclaim> reclaims;
  Needs needs;
  bool eviction_is_near = false;
  std::vector<Eviction> evictions;
  std::vector<Eviction> dry_run_evictions;  // What the plugins that are in dry run would evict.
  std::vector<Pressure> pressures;
  std::vector<std::string> pressed_by;  // The plugins for which the node's condition is set.
  std::optional<Millicores> batch_cpu;  // What all batch together is held to.
  numa::Verdicts numa;
  std::vector<HarmLimit> limits;
  std::vector<Turn> turns;

  // Takes in one strategy's proposal. Its writes stand beside the others until the merge. Of two evictions of one pod,
  // an urgent one wins, and then the one with less grace.
  void add(Plan proposal);
};

// Leaves one write for a knob:
// - the strongest value wins, and the earlier proposal on a tie;
// - Unlimited wins over a persistent limit, unless a cap is proposed too;
// - a pod that is being evicted gets no cap on its CPU or disks, so that it can finish.
// It must run only once, since a second merge would lose the persistent limit beneath a cap.
Plan merge(Plan proposals);

}  // namespace sublet
