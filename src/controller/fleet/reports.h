#pragma once

#include "kube/cache.h"
#include "model/rollout.h"

namespace sublet::controller {

inline constexpr std::int64_t kMissedBeatsOfSilence = 3;

// What the controller keeps of a NodeReport.
struct Report {
  bool is_lending = false;  // Its agent is active, and has made an offer.
  bool has_offer = false;
  bool is_silent = false;  // A leader has marked it so.
  std::string beat;
  Duration period{};  // Zero when the agent promises no heartbeat.
  Instant heard_at;   // By our own clock.
  std::vector<rollout::Evidence> evidence;
};

using Reports = kube::Cache<Report>;

kube::Collection all_reports();
Report read_report(const Tree& object, const Report* before);

}  // namespace sublet::controller
