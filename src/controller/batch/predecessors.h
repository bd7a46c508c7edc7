#pragma once

#include <map>
#include <set>

#include "controller/batch/batch_pod.h"

namespace sublet::controller {

// A pod that was evicted or replaced, and what the next pod of its owner inherits.
struct Predecessor {
  std::string name;
  std::int64_t evictions = 0;
  RunsOn next = RunsOn::either;
  std::int64_t returns = 0;
};

// Those that have yet to be replaced. Each replica works them out from the pods that it sees.
class Predecessors {
 public:
  void take(const BatchPod& pod, Instant now);
  void drop(const std::string& uid);
  void keep_pods(const std::function<bool(const std::string& uid)>& is_there);
  void tend(Instant now);

  [[nodiscard]] std::optional<Predecessor> find(const std::string& lineage, Instant now) const;
  // A pod that replaces it has been admitted. It comes back if that pod is never stored.
  void claim(const std::string& lineage, const std::string& name, Instant now);
  // We have refused that pod ourselves.
  void release(const std::string& lineage, const std::string& name) { claim(lineage, name, {}); }

 private:
  struct Entry {
    Predecessor pod;
    Instant until;
    Instant claimed_until;
  };

  std::multimap<std::string, Entry> entries_;  // By lineage.
  std::set<std::string> ended_;                // The pods that have been entered, by UID.
  std::set<std::string> successors_;           // Those that have struck one out.
};

}  // namespace sublet::controller
