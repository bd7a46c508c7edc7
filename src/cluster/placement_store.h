#pragma once

#include "kube/events.h"
#include "model/numa.h"
#include "state/db/object_store.h"
#include "state/state_worker.h"

namespace sublet::agent {

// Keeps NUMA placements on disk, and records an event for each pod that gets none.
class PlacementStore {
 public:
  PlacementStore(StateWorker& state_worker, kube::Events& events);

  // What the last agent placed.
  numa::Placements recall(const StateDir& state);
  // Call before the executor: the state worker then stores a placement before it journals the write that enforces it.
  void store(const numa::Placements& placements);

 private:
  void announce(const std::string& uid, const numa::Placement& placement);

  StateWorker& state_worker_;
  kube::Events& events_;
  std::string store_path_;
  std::optional<ObjectStore> store_;  // For the state worker's thread, once the loop runs.
  numa::Placements stored_;
  std::set<std::string> unstored_;  // By UID: changes that the disk refused.
  bool fails_ = false;
};

}  // namespace sublet::agent
