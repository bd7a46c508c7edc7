#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/enum_array.h"
#include "base/time.h"
#include "base/units.h"
#include "model/disks.h"
#include "model/pod_hints.h"
#include "model/settings/latency.h"
#include "model/settings/tuning.h"

namespace sublet {

namespace numa {
struct Claim;
}

struct PodName {
  std::string space;  // The namespace. Standalone, "run" for `sublet run` and "host" for what a policy names.
  std::string name;

  friend auto operator<=>(const PodName&, const PodName&) = default;
};

inline constexpr std::string_view kLaunchedNamespace = "run";
inline constexpr std::string_view kNamedNamespace = "host";

// "NAMESPACE/NAME".
std::string to_string(const PodName& pod);

// A standalone workload's name goes into cgroup and unit names, so it is held to this rule.
bool is_workload_name(std::string_view name);
inline constexpr std::string_view kWorkloadNameRule =
    R"(use up to 63 letters, digits, ".", "_" and "-", starting with a letter or digit)";

// The amounts that a workload may ask for, in a policy or of `sublet run`.
Result<Millicores> parse_workload_cpu(std::string_view text);
Result<Bytes> parse_workload_memory(std::string_view text);

std::string_view to_string(PodClass pod_class);
std::optional<PodClass> parse_pod_class(std::string_view text);

// The limits on memory that a pod can lie under, outermost first.
enum class MemoryScope {
  machine,
  outer_limit,  // A limit on a cgroup around the agent's own.
  pool,         // The agent's own limit, from --memory-capacity.
  kubepods,     // The kubelet's limit on all pods.
};

// Which of the kubelet's groups a pod is in.
enum class QosClass { guaranteed, burstable, best_effort };

enum class BatchPriority { idle, weight, unchanged };

inline constexpr Millicores kLeastCpuLimit = 10_mcpu;  // The kernel's smallest quota.

struct Resources {
  std::optional<Millicores> cpu;
  std::optional<Bytes> memory;

  friend bool operator==(const Resources&, const Resources&) = default;
};

// In these two, an amount that is missing on the left stays missing.
Resources plus(Resources sum, const Resources& part);
Resources less(Resources rest, const Resources& part);

// The names under which lent CPU and memory are offered and requested: Koordinator's, or Katalyst's.
enum class NameSet { batch, reclaimed };
inline constexpr std::array kNameSets{NameSet::batch, NameSet::reclaimed};
template <class T>
using ByNameSet = EnumArray<NameSet, T, kNameSets.size()>;

struct Demand {
  Resources requests;
  Resources limits;
};

// An empty field is unknown, which is not zero.
struct Usage {
  std::optional<Millicores> cpu;
  Duration cpu_time{};                      // Since it started.
  std::optional<Bytes> memory;              // Without page cache.
  Bytes shared_memory;                      // Of that, what is in tmpfs files and shared segments.
  Bytes estimated_kernel_memory;            // Of that, what cgroup v1 leaves out of its statistics.
  std::optional<Bytes> cache;               // Page cache, and what else the kernel can drop.
  std::optional<BasisPoints> cpu_wait;      // Share of the time spent waiting for a CPU, its own quota aside.
  std::optional<BasisPoints> throttled;     // Share of the time stopped by its own quota.
  std::optional<BasisPoints> memory_stall;  // Share of the time spent waiting for memory.
  std::optional<BasisPoints> io_stall;      // Share of the time spent waiting for a disk.
  std::optional<Bytes> refaults;            // Cache that it had lost and has read again, in a second.
  Bytes hot_cache;                          // Of its cache, what it has read twice or keeps mapped.
  Bytes dirty_cache;                        // Of its cache, what waits to be written.
  Bytes memory_min;                         // What the kernel will not take from it. Read only where that can matter.
  Bytes working_cache;                      // The cache that counts as its use. Only a service has any.
  Bytes trusted_cache;                      // The part of that which is only a guess.
  std::vector<DiskUse> disks;               // Every one that it has used. They are read only while some disk is busy.
  bool lacks_io_controller = false;
  Bytes swapped;  // What it has only in swap, and has room to read back. Only a service has any.

  [[nodiscard]] std::optional<Bytes> working_set() const {
    return memory ? std::optional(*memory + working_cache + swapped) : std::nullopt;
  }
  // Its memory and cache together are known to be less.
  [[nodiscard]] bool is_below(Bytes mark) const { return memory && cache && *memory + *cache < mark; }
};

struct Container {
  std::string name;
  Demand lent;
  Demand own;               // Its ordinary resources. During a resize, the lesser of the old and the new.
  Usage usage;              // Known only once a plan has asked for it.
  bool is_pending = false;  // It has no cgroup yet.
};

enum class Ending {
  no,
  terminating,  // Asked to stop, and within its grace period.
  killed,
  exiting,  // Its processes have ended by themselves, and are still freeing memory.
  stuck,    // Killed or ended a while ago, and no longer shrinking: nothing more can be had from it.
};

// How our request to evict a pod through the API stands.
enum class EvictionRequest {
  none,
  sent,
  unanswered,
  refused,
  accepted,
  overdue,  // Whoever asked, the pod has long outlived its grace period.
};

// What a policy that selects the pod puts in place of the node's settings.
struct Overrides {
  std::optional<BatchPriority> batch_priority;
  std::optional<Duration> longest_grace;
  std::optional<bool> is_protected;
  bool is_exempt = false;
  bool keeps_requests = false;  // What it requests is never lent.

  friend bool operator==(const Overrides&, const Overrides&) = default;
};

// A Kubernetes pod or a standalone workload.
struct Pod {
  PodName name;
  std::string uid;
  PodClass pod_class = PodClass::service;
  std::int32_t priority = 0;
  Resources reserved;  // Ordinary requests.
  Resources limits;    // Ordinary limits, where they cover the whole pod.
  Demand lent;         // What it asks of the lent resources.
  std::vector<Container> containers;
  std::optional<Duration> grace_period;
  bool in_batch_group = false;    // It lies beneath a group that holds only batch.
  bool in_service_group = false;  // Standalone, it lies beneath our group of services.
  MemoryScope memory_scope = MemoryScope::machine;
  Ending ending = Ending::no;
  Usage usage;
  std::optional<QosClass> qos_class;  // On Kubernetes.
  bool deleting = false;              // Its deletion has begun, so a kubelet that restarts need not admit it.
  Duration deletion_grace{};
  bool resizing = false;       // Its CPU is being changed in place.
  bool has_cpu_limit = false;  // Some container has an ordinary one, which its runtime writes.
  EvictionRequest eviction = EvictionRequest::none;
  Overrides overrides;
  PodHints hints;
  Resources reclaimed;               // The part of its lent requests that is under Katalyst's names.
  std::string owner;                 // The UID of its controller, if any.
  bool is_static = false;            // It claims that the kubelet runs it from a file, so that no eviction ends it.
  bool all_request_memory = true;    // Each of its containers has an ordinary memory request.
  Demand own;                        // Like a container's, with the overhead.
  bool shares_memory_limit = false;  // It has one of its own, at pod level.
  std::shared_ptr<const Labels> labels;
  std::shared_ptr<const Annotated> annotated;  // Null for most.
  std::shared_ptr<const numa::Claim> claim;    // Null unless it is Guaranteed.
  std::vector<Advice> advice;                  // Of the plugins, the weakest first.
  std::string address;                         // Its IP address, once it has one.
  std::shared_ptr<const Latency> latency;      // Null without an objective.
  bool is_pending = false;                     // It has no cgroup yet.
  bool is_being_made = false;            // Its cgroup has no child yet, so the kubelet may still be setting it up.
  std::vector<std::string> not_running;  // The containers of its claim that do not run, init containers included.
  bool reports_weight = false;           // Its status gives the weight of its cgroup, as a CPU request.
  Millicores exclusive_cpu;              // In whole CPUs that the kubelet lets nobody else run on.
  std::int64_t over_share = 0;  // Higher, the further its namespace is over its share of what the cluster lends.

  [[nodiscard]] bool is_batch() const { return pod_class == PodClass::batch; }
  [[nodiscard]] bool borrows() const { return lent.requests.cpu > Millicores{} || lent.requests.memory > Bytes{}; }
  // Both amounts are there, if only as zero.
  [[nodiscard]] Resources borrowed_under(NameSet names) const;
  [[nodiscard]] bool borrows_under(NameSet names) const;
  [[nodiscard]] bool lies_under(MemoryScope scope) const { return memory_scope >= scope; }
  [[nodiscard]] bool in_best_effort_group() const { return qos_class == QosClass::best_effort || in_batch_group; }
  // It, or a container that has been measured, is short of memory whatever the node has to spare.
  [[nodiscard]] bool is_at_own_limit() const;
  // Under some policy or other.
  [[nodiscard]] bool may_be_batch() const;
};

inline constexpr std::int32_t kSystemCriticalPriority = 2'000'000'000;

// For a Kubernetes pod.
PodClass classify(const Pod& pod, const ClassSources& sources);

// By its label, or else its priority, or else its QoS class.
KoordinatorPriority koordinator_priority_of(const Pod& pod);

}  // namespace sublet
