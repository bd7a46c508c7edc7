#pragma once

#include "model/settings/policy.h"
#include "model/snapshot.h"

namespace sublet::strategies {

// Says when a victim may go: a plugin's pause, and for soft thresholds the node's rate and each owner's interval.
class Pacer {
 public:
  Pacer(const Snapshot& snapshot, const EvictionPolicy& policy, EvictionState& state);

  // Books the eviction, or gives what it waits for.
  std::optional<std::string> release(const Pod& pod, std::string_view plugin, const PluginRules& rules);

 private:
  [[nodiscard]] std::optional<std::string> obstacle(const Pod& pod, std::string_view plugin,
                                                    const PluginRules& rules) const;

  const Snapshot& snapshot_;
  const EvictionPolicy& policy_;
  std::map<std::string, EvictionState::Release>& released_;
  std::map<std::string_view, Instant> last_round_of_;  // In which each plugin evicted, before this one.
};

}  // namespace sublet::strategies
