#pragma once

#include <functional>
#include <span>

#include "model/settings/admission.h"
#include "syntax/tree.h"

namespace sublet::controller {

inline constexpr std::string_view kAdmittedBy = "sublet.io/admitted-by";
inline constexpr std::string_view kLeftAlone = "sublet.io/left-alone";
inline constexpr const char* kBatchPriorityClass = "sublet-batch";

struct PriorityClass {
  std::int64_t value = 0;
  std::string preemption;
  bool is_global_default = false;
};

// All but the pod that its fate depends on.
struct AdmissionContext {
  std::string space;
  std::optional<Labels> namespace_labels;  // Unknown for one that has only just been made.
  std::vector<Tree> limit_ranges;
  bool has_quota = false;
  bool some_node_lends = false;
  std::function<const PriorityClass*(const std::string& name)> priority_class = [](const std::string&) {
    return nullptr;
  };
  BasisPoints draw;  // A rule holds the pod if its share is more.
};

struct Onboarded {
  enum class Outcome { untouched, marked, onboarded, left_alone };

  Outcome outcome = Outcome::untouched;
  Tree patch = Tree::list();
  std::string reason;  // Why it is left alone.
};

// `rules` are the weakest first. Given its own result it changes nothing, but for containers added since.
Onboarded onboard(const Tree& pod, std::span<const AdmissionRule> rules, const AdmissionContext& context);

}  // namespace sublet::controller
