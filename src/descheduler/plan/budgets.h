#pragma once

#include <map>

#include "descheduler/plan/cluster.h"

namespace sublet::descheduler {

// Answers for disruption budgets as the Eviction API would, and draws them down.
class Budgets {
 public:
  explicit Budgets(const cluster::Snapshot& snapshot) : budgets_(snapshot.budgets) {}

  [[nodiscard]] std::vector<const cluster::Budget*> covering(const cluster::Pod& pod) const;
  [[nodiscard]] std::optional<std::string> objection(const cluster::Pod& pod) const;
  void charge(const cluster::Pod& pod);

 private:
  // Those that the server would consult.
  [[nodiscard]] std::vector<const cluster::Budget*> guarding(const cluster::Pod& pod) const;

  const std::vector<cluster::Shared<cluster::Budget>>& budgets_;
  std::map<const cluster::Budget*, std::int64_t> spent_;
};

}  // namespace sublet::descheduler
