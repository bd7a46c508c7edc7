#pragma once

#include <memory>

#include "descheduler/plan/plan.h"

namespace sublet::descheduler {

// The descheduler's metrics, under the names that the Kubernetes descheduler gives them.
class Tally {
 public:
  explicit Tally(const std::string& version);
  ~Tally();

  void count(const Choice& choice, std::string_view result);
  // Counts the pods that a limit or a budget has kept.
  void count_kept(const CyclePlan& plan);
  void time_cycle(Duration taken);
  void time_strategy(const Profile& profile, const Strategy& strategy, Duration taken);
  void count_skipped_cycle();

  [[nodiscard]] std::string text(bool is_leading) const;

 private:
  struct Families;

  std::unique_ptr<Families> families_;
};

}  // namespace sublet::descheduler
