#pragma once

#include "model/pod.h"
#include "model/scheduling.h"
#include "syntax/json.h"

// What the controller knows of a pod. All that must outlive a replica is in the pods' own annotations.
namespace sublet::controller {

// The webhook writes these.
inline constexpr std::string_view kAdmittedBy = "sublet.io/admitted-by";
inline constexpr std::string_view kLeftAlone = "sublet.io/left-alone";
inline constexpr std::string_view kOverflowAfter = "sublet.io/overflow-after";  // A duration, or "never".
inline constexpr std::string_view kWouldRequest = "sublet.io/would-request";
inline constexpr std::string_view kReplaces = "sublet.io/replaces";
inline constexpr std::string_view kEvictions = "sublet.io/evictions";
inline constexpr std::string_view kReturns = "sublet.io/returns";
// In a Job's template. It is kOwnersPolicy if the Job would have waited for its pods to end in any case.
inline constexpr std::string_view kRetriesKept = "sublet.io/retries-kept";
inline constexpr std::string_view kOwnersPolicy = "own-replacement-policy";
inline constexpr std::string_view kQueueGate = "sublet.io/queue";  // A scheduling gate.
// A replica writes this, just before it deletes the pod.
inline constexpr std::string_view kReplaceWith = "sublet.io/replace-with";

// A Job counts the end of a pod only while the pod has this finalizer.
inline constexpr std::string_view kJobTracking = "batch.kubernetes.io/job-tracking";

struct Amounts {
  Millicores cpu;
  Bytes memory;

  friend auto operator<=>(const Amounts&, const Amounts&) = default;
  friend Amounts operator+(Amounts a, Amounts b) { return {a.cpu + b.cpu, a.memory + b.memory}; }
  friend Amounts operator-(Amounts a, Amounts b) { return {a.cpu - b.cpu, a.memory - b.memory}; }
  // Like the scheduler, it passes over a resource that is not asked for.
  [[nodiscard]] bool fits_in(Amounts room) const {
    return cpu <= at_least_zero(room.cpu) && memory <= at_least_zero(room.memory);
  }
};

// What a pod needs of a node.
struct Ask {
  Amounts amounts;
  NameSet names = NameSet::batch;
  scheduling::Placement placement;

  friend auto operator<=>(const Ask&, const Ask&) = default;
};

// A node that has a device gets this label, and the placement of a pod that needs one selects it.
std::string device_label(std::string_view resource);

// Of a pod that requests lent resources.
Ask read_ask(const Tree& object);
// The value of kWouldRequest.
std::string to_annotation(const Ask& ask);

// A pod's controller.
struct Owner {
  std::string kind;  // Empty when there is none. "Job" is only Kubernetes' own.
  std::string name;
  std::string uid;
  std::string index;               // In an indexed Job.
  bool replaces_pods = false;      // It is known to make another for one that is deleted, at no cost to the work.
  bool has_failed_before = false;  // At that index. The pod alone holds that count.

  // A replacement has the same.
  [[nodiscard]] std::string lineage(const std::string& space) const { return space + '/' + uid + '/' + index; }
  [[nodiscard]] bool runs_for_ever() const { return replaces_pods && kind != "Job" && kind != "Pod"; }
};

Owner read_owner(const Tree& object);

enum class RunsOn { either, ordinary, batch };

struct BatchPod {
  PodName name;
  std::string uid;
  std::string version;
  std::string node;
  Owner owner;
  UnixSeconds created = 0;
  std::shared_ptr<const Ask> ask;  // Null for a pod that neither borrows nor has overflowed.
  bool borrows = false;
  bool is_onboarded = false;  // Its owner asked for ordinary resources.
  std::optional<Duration> overflow_after;
  std::string replaces;
  std::int64_t evictions = 0;  // Of the pods that it replaces.
  std::int64_t returns = 0;    // To batch, among those.
  RunsOn replace_with = RunsOn::either;

  bool is_queued = false;         // By our gate.
  bool is_gated = false;          // By another.
  bool is_unschedulable = false;  // The scheduler has tried.
  bool lacks_ordinary_room = false;
  bool is_deleting = false;
  bool has_finished = false;
  bool is_evicted = false;
  bool must_not_count = false;  // It is evicted, and its Job has yet to let go of it.
  // The end of its grace period, if it is evicted and its Job waits for it only because we made it.
  std::optional<UnixSeconds> awaited_from;
};

FieldMask batch_pod_mask();
// Nothing for a pod that is none of our business, which most are.
std::optional<BatchPod> read_batch_pod(const Tree& object);

}  // namespace sublet::controller
