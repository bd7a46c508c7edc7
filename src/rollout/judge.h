#pragma once

#include "model/rollout.h"

namespace sublet::rollout {

// The whole fleet's evidence of one step.
struct FleetEvidence {
  Tally canary;
  Tally control;
  std::int64_t nodes = 0;      // That take part, and of those:
  std::int64_t held = 0;       // that have watched this step for its whole hold,
  std::int64_t no_effect = 0;  // and on which the revision changes nothing.
  std::int64_t exposed = 0;  // Nodes that have run the revision, silent ones too, and how many of them have withdrawn.
  std::int64_t withdrawn = 0;
  std::string first_withdrawal;
  std::int64_t drawn = 0;  // By nodes: those of the canary, silent ones too, and how many of them have held it.
  std::int64_t drawn_held = 0;

  // `seen` is null for a node that does not take part. A silent node's last word stands.
  void add(const Trial& trial, const std::string& node, const Evidence* seen, bool is_silent);
  [[nodiscard]] bool is_held() const;
};

struct Judgement {
  Verdict verdict = Verdict::unclear;  // One of the first three.
  std::string reason;
  std::vector<Finding> findings;
};

Judgement judge(const FleetEvidence& fleet, const Trial& trial, const Rules& rules);

}  // namespace sublet::rollout
