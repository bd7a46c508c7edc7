#pragma once

#include <functional>
#include <span>

#include "controller/batch/predecessors.h"
#include "controller/batch/room.h"
#include "model/settings/admission.h"
#include "syntax/tree.h"

namespace sublet::controller {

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
  std::function<Room::Fit(const Ask&)> fit = [](const Ask&) { return Room::Fit::fits; };
  bool has_queue = false;  // Some of the namespace's pods are held back already.
  std::optional<Predecessor> predecessor;
  std::function<const PriorityClass*(const std::string& name)> priority_class = [](const std::string&) {
    return nullptr;
  };
  BasisPoints draw;  // A rule holds the pod if its share is more.
};

struct Onboarded {
  enum class Outcome { untouched, marked, onboarded, left_alone, overflowed, queued };

  Outcome outcome = Outcome::untouched;
  Tree patch = Tree::list();
  std::string reason;      // Why it is left alone.
  std::optional<Ask> ask;  // Of one that goes to the scheduler as batch.
};

// `rules` are the weakest first. Given its own result it changes nothing, but for containers added since.
Onboarded onboard(const Tree& pod, std::span<const AdmissionRule> rules, const AdmissionContext& context);

// By itself, or if there is room when it is created.
bool may_become_batch(const Tree& pod, std::span<const AdmissionRule> rules, const AdmissionContext& context);

}  // namespace sublet::controller
