#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"

namespace sublet {

enum class PodClass { service, batch, system };

// A label. As an annotation, `service` overrides the label, which the pod's owner may need as it is to select it.
inline constexpr std::string_view kClassKey = "sublet.io/class";

// Koordinator's QoS classes LSE, LSR, LS, BE and SYSTEM. Katalyst's levels are these without the second.
enum class KoordinatorQos { exclusive, pinned, shared, batch, system };

// Koordinator's priority classes.
enum class KoordinatorPriority { prod, mid, batch, free };

// What a pod's labels and annotations say of it. Anybody can write them, so the policy decides which of them count.
struct PodHints {
  std::optional<PodClass> class_label;
  std::optional<KoordinatorQos> qos_label;
  std::optional<KoordinatorQos> qos_annotation;
  std::optional<KoordinatorPriority> priority_label;
  bool opts_in = false;                              // To eviction by plugins that take more than batch.
  std::optional<std::vector<std::string>> evictors;  // The only ones that may evict it, by Koordinator's names.
  std::int32_t eviction_priority = 0;
  std::int32_t sub_priority = 0;
  std::optional<BasisPoints> tolerated_overuse;  // Of its memory request.
};

// What can make a pod batch or system. The first that says anything decides.
struct ClassSources {
  bool request = true;  // Of a lent resource.
  bool class_label = true;
  bool qos_label = true;
  bool qos_annotation = true;

  friend bool operator==(const ClassSources&, const ClassSources&) = default;
};

}  // namespace sublet
