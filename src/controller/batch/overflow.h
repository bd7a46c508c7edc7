#pragma once

#include "controller/admission/rules.h"
#include "controller/batch/borrowers.h"
#include "kube/events.h"

namespace sublet::controller {

// Keeps batch moving: replaces the pods that wait too long, lets queued ones go to the scheduler, and keeps Jobs from
// counting those that were evicted.
class Overflow {
 public:
  Overflow(kube::Client& client, const std::string& identity, const AdmissionRules& rules, Borrowers& borrowers);

  void tend(bool is_leading, bool knows_the_agents);
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }

 private:
  void take(const BatchPod& pod, bool is_gone);
  void finish_what_is_begun();
  void replace_the_overdue(UnixSeconds date);
  void delete_the_stranded(UnixSeconds date);
  void share_out(UnixSeconds date);
  void replace(const BatchPod& pod, RunsOn next, const std::string& why);
  // `done` is called only if it worked.
  void send(const BatchPod& pod, kube::Request request, const Callback& done);

  kube::Client& client_;
  const AdmissionRules& rules_;
  Borrowers& borrowers_;
  kube::Events events_;
  std::map<std::string, BatchPod> begun_;  // By UID: those that are evicted and still count, or marked and still there.
  std::map<std::string, BatchPod> awaited_;
  std::set<std::string> in_flight_;
  std::map<std::string, Instant> refused_;
  std::optional<std::string> problem_;
  kube::CallbackGuard guard_;
};

}  // namespace sublet::controller
