#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "base/units.h"
#include "model/selector.h"

// CPU burst and memory QoS, which a plugin or an annotation can change for a single pod.
namespace sublet {

// The values are bits.
enum class BurstMode { none, kernel, scale, both };

constexpr BurstMode operator&(BurstMode a, BurstMode b) {
  return static_cast<BurstMode>(static_cast<int>(a) & static_cast<int>(b));
}

inline constexpr Duration kNoBudget = Duration::max();

// In these two, an empty field says nothing.
struct BurstSettings {
  std::optional<BurstMode> mode;
  std::optional<BasisPoints> amount;   // The kernel's burst, as a share of the limit.
  std::optional<BasisPoints> ceiling;  // The highest quota, likewise.
  std::optional<Duration> budget;      // How long the ceiling can be used at a stretch.

  friend bool operator==(const BurstSettings&, const BurstSettings&) = default;
};

// The widest group that the kernel's OOM killer ends as one.
enum class OomGroup { unchanged, process, container, pod, qos_class };

// A share of zero writes nothing.
struct MemorySettings {
  std::optional<bool> enabled;
  std::optional<BasisPoints> min;  // Of the request, as is `low`.
  std::optional<BasisPoints> low;
  std::optional<BasisPoints> high;        // Of the way from the request to the limit.
  std::optional<BasisPoints> reclaim_at;  // Of the limit, as is the step.
  std::optional<BasisPoints> reclaim_step;
  std::optional<OomGroup> oom_group;

  friend bool operator==(const MemorySettings&, const MemorySettings&) = default;
};

BurstSettings laid_over(BurstSettings base, const BurstSettings& over);
MemorySettings laid_over(MemorySettings base, const MemorySettings& over);

// What a plugin or an annotation wants for a pod.
struct Advice {
  std::string source;  // Such as "canary faster".
  std::optional<BurstSettings> burst;
  std::optional<MemorySettings> memory;
};

struct BurstPolicy {
  BurstSettings settings{BurstMode::none, 100_pct, 300_pct, 5min};
  BasisPoints node_threshold = 50_pct;  // The services' load at which raised quotas come down.
  Duration decay_after = 1min;

  friend bool operator==(const BurstPolicy&, const BurstPolicy&) = default;
};

enum class MemoryClass { services, pinned, batch, system };

struct MemoryQosPolicy {
  bool enabled = false;              // For each class that does not say, but the system's.
  bool by_koordinator_qos = false;   // Koordinator's QoS class picks the settings, in place of ours.
  BasisPoints min_ceiling = 80_pct;  // Of the limit. With all of it protected, page cache alone can have a pod killed.
  BasisPoints best_effort_high;      // Of allocatable.
  std::array<MemorySettings, 4> classes{{{.min = 50_pct, .low = 100_pct}, {.min = 50_pct, .low = 100_pct}}};

  friend bool operator==(const MemoryQosPolicy&, const MemoryQosPolicy&) = default;
};

struct AnnotationPolicy {
  enum class Use { bounded, trusted, ignored };

  Use use = Use::bounded;
  // Laid over the node's settings, these give the most that a bounded annotation can take.
  BurstSettings burst;
  MemorySettings memory;

  friend bool operator==(const AnnotationPolicy&, const AnnotationPolicy&) = default;
};

struct Canary {
  std::string name;
  std::vector<std::string> namespaces;  // Empty for all.
  Selector selector;
  BasisPoints share;
  std::optional<BurstSettings> burst;
  std::optional<MemorySettings> memory;

  friend bool operator==(const Canary&, const Canary&) = default;
};

// What a pod's own annotations ask for.
struct Annotated {
  std::vector<Advice> advice;
  std::vector<std::string> faults;  // Of those that cannot be read.
  std::vector<std::string> notes;   // What has no effect here.
};

}  // namespace sublet
