#pragma once

#include <map>

#include "strategies/eviction/manager.h"

namespace sublet::strategies {

// The pods that this round has evicted so far, and whether urgently.
using Evicted = std::map<const Pod*, bool>;

// Chooses the victims of one plugin.
class Selection {
 public:
  struct Victim {
    Holder holder;
    const Finding* finding;
  };

  Selection(const Plugin& plugin, const PluginRules& rules, const Policy& policy, const Outlook& outlook,
            const Evicted& evicted);

  // Adds the victims that close the finding's gap. False if it stays open. The finding must outlive the selection.
  bool close(const Finding& finding);
  // Leaves out those that the victims of a later finding have made needless.
  std::vector<Victim> finish() &&;

 private:
  [[nodiscard]] bool is_leaving(const Pod& pod, bool urgent) const;
  [[nodiscard]] bool is_protected(const Pod& pod) const;
  [[nodiscard]] bool is_eligible(const Pod& pod, const Finding& finding) const;

  const Plugin& plugin_;
  const PluginRules& rules_;
  const Policy& policy_;
  const Outlook& outlook_;
  const Evicted& evicted_;
  Evicted chosen_;
  std::vector<Victim> victims_;
  std::vector<std::pair<const Finding*, std::int64_t>> surpluses_;  // What each gets beyond its gap.
};

}  // namespace sublet::strategies
