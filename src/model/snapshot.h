#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/cpus.h"
#include "model/disks.h"
#include "model/numa.h"
#include "model/plan.h"
#include "model/pod.h"

namespace sublet {

// A limit at which the kernel's OOM killer acts.
struct MemoryBound {
  MemoryScope scope = MemoryScope::machine;
  Bytes capacity;
  Bytes reserved;  // Set aside for the system.
  std::optional<Bytes> used;
  std::optional<Bytes> cache;
  Bytes growth_per_second;    // Of `used`, lately.
  std::optional<Bytes> free;  // Of the machine alone. Its `used` holds the free pages that the kernel keeps back.
  Bytes requested_cache;      // The part of the next that their requests or protections cover.
  Bytes working_cache;        // What services need for page cache.
  Bytes hot_cache;            // What the kubelet counts as use beyond `used`: cache that has been read twice.
  Bytes kubelet_threshold;    // The kubelet evicts when less than this is left.
  Bytes swapped;              // What services have put in swap while batch has run.

  // Every step of taking back is a share of this.
  [[nodiscard]] Bytes usable() const { return capacity - kubelet_threshold; }
  // By how much the kubelet's own figure is too near its threshold. That can be so while `needed` is far from it.
  [[nodiscard]] Bytes too_near_the_kubelet() const {
    if (!used || kubelet_threshold == Bytes{}) return {};
    return at_least_zero(*used + hot_cache - usable() + std::min(kubelet_threshold, share_of(usable(), 3_pct)));
  }
  // What batch must leave room for, with what it holds itself.
  [[nodiscard]] std::optional<Bytes> needed() const {
    return used ? std::optional(*used + working_cache + swapped) : std::nullopt;
  }
};

// "the machine", "the pool" and so on, for reasons.
std::string_view describe(MemoryScope scope);

// What a stock kernel may lack.
struct KernelFeatures {
  bool cpu_idle = true;
  bool memory_high = true;  // And so min, low and oom.group.
  bool swap_limit = true;
  bool free_quotas = true;   // A group's CPU quota may exceed its parent's.
  bool free_cpusets = true;  // So may its cpuset, and the parent's then bounds it.
  bool nested_io = true;     // A limit on a group's disk I/O holds the groups beneath it too.
  bool process_limit = true;
  bool counts_second_reads = true;  // Of page cache. The multi-generational LRU shows none in a cgroup's figures.
  bool cpu_burst = true;
  bool memory_reclaim = true;
  bool memcg_reaper = false;
  bool idle_has_least_weight = false;  // So its file says. Before Linux 6.12 it says 0, and on cgroup v1 3 shares.
};

// The groups that a standalone agent owns.
struct Pool {
  std::optional<Bytes> memory_limit;
  bool shares_cpu_with_services = false;
};

// Known only to a live agent, and only while it suppresses batch by cpuset.
struct CpuLayout {
  std::vector<Cpu> cpus;  // Those that pods may use. None without the cpuset controller.
  CpuSet exclusive;       // The kubelet has given each of these to one container.
};

// What only a Kubernetes node has.
struct Kubelet {
  ByNameSet<Resources> offered;    // The lent resources that we have put in the Node's status.
  std::string unprotected_parent;  // A cgroup above the kubelet's with neither memory.min nor low.
  Bytes reserved_memory;           // What it keeps from pods, huge pages aside.
  bool koordinator_runs = false;   // That product's own agent is on the node. Two would fight over every value.
  bool katalyst_runs = false;
  bool reports_weights = false;  // It gives the weight of each pod's cgroup in the pod's status, as a CPU request.
};

struct Node {
  std::string name;
  Millicores cpu_capacity;
  Millicores cpu_reserved;  // Set aside for the system.
  std::optional<Millicores> cpu_used;
  std::optional<BasisPoints> interrupts;   // Share of the CPUs that interrupts and the hypervisor took.
  std::optional<std::int64_t> forks;       // New processes and threads in a second.
  std::optional<std::int64_t> most_tasks;  // That the kernel allows at once.
  std::vector<MemoryBound> memory;         // Outermost first.
  std::optional<Bytes> best_effort_use;    // Of the whole group, with the pods that we have yet to hear of.
  std::optional<Bytes> best_effort_limit;  // As it stands.
  Bytes left_behind;                       // The shared memory in that group of pods that have ended.
  bool is_exempt = false;                  // A policy says to leave it alone.
  std::optional<Pool> pool;
  KernelFeatures kernel;
  std::optional<Kubelet> kubelet;
  std::optional<Resources> reported;      // What another product says is lendable. It takes the place of our figure.
  std::optional<Bytes> memory_watermark;  // With less than this free, background reclaim is not keeping up.
  CpuSet withheld_cpus;                   // Its annotations keep these from batch.
  std::optional<CpuLayout> cpu_layout;
  std::optional<std::vector<Disk>> disks;  // Known only to a live agent.
  std::optional<numa::Layout> numa;

  // It has groups above its pods that values can be written to.
  [[nodiscard]] bool has_groups() const { return pool || kubelet; }
  [[nodiscard]] bool has_foreign_agent() const {
    return kubelet && (kubelet->koordinator_runs || kubelet->katalyst_runs);
  }
};

// On a plain host, batch that has asked for memory and has no cgroup yet.
struct QueuedJob {
  std::string uid;
  Bytes memory;
  bool is_starting = false;
  Duration waited{};
};

// All that a strategy may know about one moment.
struct Snapshot {
  Instant now;
  Instant cpu_sampled_at;  // Memory is read far more often than CPU.
  Node node;
  std::vector<Pod> pods;  // Sorted by name. Finished pods are left out.
  Duration period = 5s;   // How often snapshots come at the least, when all is well.
  bool steady = false;    // It is taken to have lasted for ever, and to last until all its victims have gone.
  bool current = true;    // The list of pods is up to date.
  bool is_listed = true;  // Nothing in it is only what an earlier agent stored.
  bool can_journal = true;
  std::vector<Skip> problems;    // What could not be read or found. The plan reports them.
  std::vector<QueuedJob> queue;  // The first to arrive first.

  // Null if there is none.
  [[nodiscard]] const Pod* find(const PodName& name) const;
  // The batch pods whose memory counts toward `scope`.
  [[nodiscard]] std::vector<const Pod*> batch_pods(MemoryScope scope = MemoryScope::machine) const;
  // What the pods that are not being deleted request of the lent resources.
  [[nodiscard]] Resources borrowed() const;
  // The part of that which is under Katalyst's names.
  [[nodiscard]] Resources borrowed_under(NameSet names) const;
  // What pods could request in all, under the names that the Node offers now.
  [[nodiscard]] Resources offered() const;
  // The pod holds a lent resource under names that we offer, and not only under another product's.
  [[nodiscard]] bool lends_to(const Pod& pod) const;
  [[nodiscard]] bool lends_to(const Pod& pod, NameSet names) const;
  // That is so of some pod.
  [[nodiscard]] bool has_borrowers() const;
};

}  // namespace sublet
