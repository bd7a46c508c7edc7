#pragma once

#include <set>

#include "model/plan.h"
#include "state/records.h"
#include "syntax/tree.h"

// The documents that `plan`, `status` and `restore` print.
namespace sublet::agent {

// `failures` are listed among its skips.
Tree plan_document(const Plan& plan, kernel::CgroupVersion version, const std::vector<Skip>& failures = {});
std::vector<Skip> skips_and_failures(const Plan& plan, const std::vector<Skip>& failures);
Tree limits_document(const std::vector<HarmLimit>& limits);
// A null for a pod without an objective.
Tree latency_document(const Pod& pod);

Tree audit_document(const AuditEntry& entry);

// Logs what a plan leaves undone, once for as long as that lasts. In a dry run that is all of it.
class PlanLog {
 public:
  explicit PlanLog(TargetNames names) : names_(names) {}

  void update(const Plan& plan, const std::vector<Skip>& failures, kernel::CgroupVersion version, bool dry_run);

 private:
  TargetNames names_;
  std::set<std::string> said_;
};

}  // namespace sublet::agent
