#pragma once

#include "numa/hints.h"

namespace sublet::numa {

// The kubelet's memory manager under its topology manager. Static and BestEffort keep the same books, and differ only
// in how a share is enforced. None gives no hints and no shares.
class Manager {
 public:
  Manager(const Machine& machine, const Settings& settings);

  // Takes up saved placements, even where their nodes have shrunk. It leaves out, and names, those that the machine
  // cannot hold at all: their nodes have gone, or they break the group rule.
  std::vector<PodName> start(Placements saved);
  // Judges a pod once, all or nothing. Containers that got shares while its claim was not whole keep them.
  const Placement& admit(const Claim& claim);
  // The kubelet refuses to resize a pod that it has pinned, and knows nothing of ours. One that outgrows its nodes is
  // unpinned.
  void follow_resize(const Claim& claim);
  void unpin(const std::string& uid, std::string reason);
  void remove(const std::string& uid, std::string_view container);
  void remove(const std::string& uid);

  [[nodiscard]] const NumaLedger& ledger() const { return ledger_; }
  [[nodiscard]] const Placements& placements() const { return placements_; }

 private:
  using Outcome = std::expected<Hint, Refusal>;

  [[nodiscard]] Hints hints_within(const Placement& placement, const Claim& claim, const Claim::Part& part) const;
  Outcome align(Hints& hints) const;
  Outcome settle(Hint hint, Hints& hints, const Sizes& sizes) const;
  std::optional<Refusal> allocate_all(const Claim& claim, Placement& placement);
  void allocate(const Claim& claim, const Claim::Part& part, Mask nodes, Placement& placement);
  void book(const Share& share, int sign);
  [[nodiscard]] Refusal explain(Refusal refusal, std::string_view subject, const Sizes& sizes,
                                const Hints& hints) const;

  Settings settings_;
  NumaLedger ledger_;
  Placements placements_;
};

}  // namespace sublet::numa
