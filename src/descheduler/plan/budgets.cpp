#include "descheduler/plan/budgets.h"

#include <algorithm>

namespace sublet::descheduler {

std::vector<const cluster::Budget*> Budgets::covering(const cluster::Pod& pod) const {
  std::vector<const cluster::Budget*> found;
  const auto space = [](const auto& budget) -> const std::string& { return budget->space; };
  for (const auto& budget : std::ranges::equal_range(budgets_, pod.space, {}, space)) {
    if (budget->pods && budget->pods->matches(*pod.labels)) found.push_back(budget.get());
  }
  return found;
}

std::vector<const cluster::Budget*> Budgets::guarding(const cluster::Pod& pod) const {
  if (!pod.status->is_active || pod.status->phase == "Pending") return {};
  std::vector<const cluster::Budget*> found = covering(pod);
  if (found.size() != 1 || pod.status->is_ready) return found;
  const cluster::Budget& budget = *found.front();
  const bool is_healthy = budget.desired_healthy > 0 && budget.current_healthy >= budget.desired_healthy;
  if (budget.lets_unready_go || is_healthy) found.clear();
  return found;
}

std::optional<std::string> Budgets::objection(const cluster::Pod& pod) const {
  const std::vector<const cluster::Budget*> found = guarding(pod);
  if (found.empty()) return std::nullopt;
  const cluster::Budget& budget = *found.front();
  if (found.size() > 1) {
    return fmt::format("the disruption budgets {} and {} both cover it, which the Eviction API refuses", budget.name,
                       found[1]->name);
  }
  if (!budget.is_current) return fmt::format("the status of the disruption budget {} is out of date", budget.name);
  const auto spent = spent_.find(&budget);
  if (budget.disruptions_allowed > (spent != spent_.end() ? spent->second : 0)) return std::nullopt;
  if (spent == spent_.end()) return fmt::format("the disruption budget {} allows no disruption", budget.name);
  return fmt::format("the disruption budget {} allows {}, which this cycle has used", budget.name, spent->second);
}

void Budgets::charge(const cluster::Pod& pod) {
  for (const cluster::Budget* budget : guarding(pod)) ++spent_[budget];
}

}  // namespace sublet::descheduler
