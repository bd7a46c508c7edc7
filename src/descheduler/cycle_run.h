#pragma once

#include "descheduler/cluster_cache.h"
#include "descheduler/metrics.h"
#include "kube/evictor.h"

namespace sublet::descheduler {

// What outlives a cycle.
struct Services {
  EventLoop& loop;
  const Policy& policy;
  kube::Events events;
  kube::Evictor evictor;
  ClusterCache cache;
  Metrics metrics;
  std::function<std::optional<std::string>()> impediment;  // Why nobody may be evicted just now.
  kube::TokenBucket rate;
  Memory memory;
};

// Plans one cycle, and asks for its evictions one at a time. After a refusal it plans again from the same snapshot, so
// that another pod can take that one's place.
class CycleRun {
 public:
  // `done` is called later, and may destroy this.
  CycleRun(Services& services, cluster::Snapshot snapshot, std::optional<PodName> explain, Callback done);

  // Once done, its victims are those that were evicted.
  Result<CyclePlan> plan;
  std::optional<std::string> cut_short;
  std::set<std::string> failures;

 private:
  void advance();
  void conclude(const kube::EvictionOutcome& outcome);
  void take_unclear_answer(const Victim& victim, const kube::EvictionOutcome& outcome);
  void take_refusal(const Victim& victim, const std::string& why);
  void pass_over(const Victim& victim, Check check, std::string why);
  void accept(const Victim& victim, std::string_view result);
  void finish();

  Services& services_;
  cluster::Snapshot snapshot_;
  CycleInput input_;
  Callback done_;
  std::size_t next_ = 0;
  int throttled_ = 0;
  int unanswered_ = 0;  // In a row.
  std::vector<Kept> passed_over_;
  std::vector<Victim> evicted_;
  std::vector<std::string> evacuating_;
  Timer timer_;
  kube::CallbackGuard guard_;
};

}  // namespace sublet::descheduler
