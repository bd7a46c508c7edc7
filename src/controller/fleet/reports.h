#pragma once

#include "kube/cache.h"
#include "model/rollout.h"
#include "objects/batch_usage.h"

namespace sublet::controller {

inline constexpr std::int64_t kMissedBeatsOfSilence = 3;

// A node's running totals.
struct ReportedUsage {
  UnixSeconds since = 0;
  UnixSeconds report_created = 0;
  std::vector<std::pair<std::string, UsageFigures>> namespaces;

  [[nodiscard]] const UsageFigures* find(const std::string& space) const;
};

// What the controller keeps of a NodeReport.
struct Report {
  bool is_lending = false;  // Its agent is active, and has made an offer.
  bool has_offer = false;
  bool is_silent = false;  // A leader has marked it so.
  std::string beat;
  Duration period{};  // Zero when the agent promises no heartbeat.
  Instant heard_at;   // By our own clock.
  std::vector<rollout::Evidence> evidence;
  ReportedUsage usage;
};

using Reports = kube::Cache<Report>;

kube::Collection all_reports();
Report read_report(const Tree& object, const Report* before);

}  // namespace sublet::controller
