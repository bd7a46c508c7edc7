#pragma once

#include "model/plan.h"
#include "strategies/harm/symptoms.h"

// The one rule by which a limit on batch follows harm. At the first sure sign of it, batch is cut to a floor. If that
// helps, the limit stays, and rises by steps until the harm comes back. If it does not help, the limit goes, and that
// much harm is no longer held against batch.
namespace sublet::strategies {

struct BatchUse {
  double rate = 0;
  bool is_busy = false;     // Enough to do harm.
  BasisPoints first_floor;  // Of the rate that it has with no limit.
  // While a target is still missed, a floor that has helped is halved, down to this.
  std::optional<double> last_floor;
  bool waits_its_turn = false;  // Another limit is rising, and any new harm is that one's.
};

// Takes one sample.
void follow_harm(LimiterState& state, const Snapshot& snapshot, const std::vector<Reading>& readings,
                 const Baselines& baselines, const BatchUse& use);

// Adds the limit, or word of one that did not help, and asks for the next sample soon if that is wanted.
void report_limit(Plan& plan, const LimiterState& state, HarmLimit::Resource resource, const std::string& device,
                  Instant now);

}  // namespace sublet::strategies
