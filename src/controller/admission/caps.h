#pragma once

#include <list>

#include "controller/admission/rules.h"
#include "controller/batch/borrowers.h"

namespace sublet::controller {

// Holds namespaces to what they may borrow. A ResourceQuota cannot by itself: it counts no name under kubernetes.io/.
//
// A replica learns what another has admitted only once the pod is stored. So each has only a part of the room that is
// left under way at a time, and further pods wait until it has seen those. The parts shrink to one pod as the cap
// nears.
class Caps {
 public:
  struct Verdict {
    enum class Kind { allowed, over_cap, put_off };

    Kind kind = Kind::allowed;
    std::string why;
  };
  using Judged = std::function<void(const Verdict&)>;

  Caps(EventLoop& loop, const AdmissionRules& rules, Borrowers& borrowers);

  // Calls back now or within a second. A pod that is allowed is counted from then, before the watch shows it.
  void admit(const std::string& space, const Pod& pod, bool is_dry_run, Judged judged);
  void tend();

 private:
  struct Promise {
    Amounts amounts;
    Instant until;
  };

  struct WaitingPod {
    std::string uid;
    Amounts asked;
    bool is_dry_run = false;
    Instant until;
    Judged judged;
  };

  struct Account {
    std::map<std::string, Promise> promises;  // By the pod's UID.
    std::list<WaitingPod> waiting;            // The oldest first.
  };

  void settle(const std::string& space, Account& account);

  const AdmissionRules& rules_;
  const Borrowers& borrowers_;
  std::map<std::string, Account> accounts_;  // By namespace.
  Timer timer_;
};

}  // namespace sublet::controller
