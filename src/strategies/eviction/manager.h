#pragma once

#include <span>

#include "strategies/eviction/plugins.h"
#include "strategies/state.h"

namespace sublet::strategies {

inline constexpr std::string_view kDrainPlugin = "drain";

struct Plugin {
  std::string_view name;
  PluginHooks (*hooks)();
  // In place of the rules' own, which a policy for pods can only lengthen.
  Duration (*longest_grace)(const Pod&, const Policy&) = nullptr;
  bool needs_current_pods = false;  // It goes by what pods request, which an old list of them would get wrong.
  bool spares_nobody = false;
};

// The most pressing first: what one evicts counts as freed for those after it.
std::span<const Plugin> eviction_plugins();

// Asks every plugin, and evicts for the thresholds that have outlasted their tolerance. The plan names a victim only
// for as long as it is needed, so an eviction that the API server has yet to accept ends with the pressure.
Plan plan_evictions(const Snapshot& snapshot, const Policy& policy, const Plan& earlier, EvictionState& state);

// For a node that has lost its policy. Its offer must still cover the pods that it has, so the scheduler can give the
// place of one that finishes to another, which would then run with no limits. This evicts those.
Plan plan_latecomers(const Snapshot& snapshot, StrategyState& state);

}  // namespace sublet::strategies
