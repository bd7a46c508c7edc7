#pragma once

#include "controller/admission/rules.h"
#include "controller/batch/borrowers.h"
#include "controller/usage/usage_store.h"

namespace sublet::controller {

// Keeps each namespace's history. Agents report running totals, and a record says what those added up to when it was
// written. So a new leader finds what has been used since, however long there was none.
class Accounting {
 public:
  Accounting(kube::Client& client, std::string own_namespace, const Reports& reports, const AdmissionRules& rules,
             Borrowers& borrowers);

  // `before` is null for a report that is seen for the first time.
  void take(const Report* before, const Report& after);
  void tend(bool is_leading);
  void measure(MetricSet& metrics) const;
  [[nodiscard]] const std::optional<std::string>& problem() const { return store_.problem(); }

 private:
  using ByNamespace = std::map<std::string, UsageFigures>;

  void take_pod(const BatchPod& pod, bool is_gone);
  void note(const std::string& space, Figure figure, double amount);
  void catch_up();
  void close_period(UnixSeconds date);
  [[nodiscard]] Tree present_of(const std::string& space) const;

  const Reports& reports_;
  const AdmissionRules& rules_;
  const Borrowers& borrowers_;
  UsageStore store_;
  ByNamespace unrecorded_;  // Of the agents' figures.
  // What only a controller sees, by the second. A follower keeps the last minutes', should the leader not write them.
  std::map<UnixSeconds, ByNamespace> seen_;
  Instant close_after_;
};

}  // namespace sublet::controller
