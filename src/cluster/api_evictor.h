#pragma once

#include "agent/loop.h"
#include "cluster/cluster_pod.h"
#include "kube/evictor.h"

namespace sublet::agent {

// Evicts pods through the API. When the kernel is about to kill, it kills their containers first.
class ApiEvictor {
 public:
  ApiEvictor(Loop& loop, kube::Client& client, kube::Events& events);

  // True if it began anything.
  bool apply(const Plan& plan, Instant now);

  [[nodiscard]] const std::optional<std::string>& problem() const { return api_.problem(); }
  [[nodiscard]] const std::map<kube::EvictionOutcome::Kind, std::int64_t>& outcomes() const { return outcomes_; }
  // Accepted ones, by plugin.
  [[nodiscard]] const std::map<std::string, std::int64_t>& evictions() const { return evictions_; }

 private:
  void tell_of_end(const ClusterPod& victim, const char* reason, const char* action, const std::string& why);
  void conclude(const std::string& uid, const Eviction& eviction, const kube::EvictionOutcome& outcome);

  Loop& loop_;
  kube::Events& events_;
  kube::Evictor api_;
  std::set<std::string> in_flight_;           // By UID.
  std::map<std::string, Instant> ask_after_;  // By UID.
  std::map<kube::EvictionOutcome::Kind, std::int64_t> outcomes_;
  std::map<std::string, std::int64_t> evictions_;
  Timer retry_;
};

}  // namespace sublet::agent
