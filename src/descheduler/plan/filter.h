#pragma once

#include "base/error.h"
#include "descheduler/plan/budgets.h"
#include "descheduler/plan/cluster_index.h"
#include "descheduler/plan/settings.h"

namespace sublet::descheduler {

bool admits(const NameFilter& filter, std::string_view name);
bool has_owner_of(const cluster::Pod& pod, const Names& kinds);

// A profile's protections: the DefaultEvictor's Filter.
struct Filter {
  // Fails when the rules name a PriorityClass that does not exist.
  static Result<Filter> create(const Protections& rules, const cluster::Snapshot& snapshot, const Budgets& budgets);

  // Given `reasons`, it goes on past each protection that applies, lists it there, and is false.
  bool protects(const PodState& state, std::vector<std::string_view>* reasons = nullptr) const;

  const Protections& rules;
  const cluster::Snapshot& snapshot;
  const Budgets& budgets;
  std::int64_t priority_threshold;
};

}  // namespace sublet::descheduler
