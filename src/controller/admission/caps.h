#pragma once

#include <list>
#include <span>

#include "controller/admission/borrowers.h"
#include "model/settings/admission.h"

namespace sublet::controller {

// Holds namespaces to what they may borrow, which a ResourceQuota cannot: it counts no name under kubernetes.io/.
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

  Caps(EventLoop& loop, kube::Client& client);

  // `rules` are the weakest first.
  void follow(std::span<const AdmissionRule> rules);
  // Calls back now or within a second. A pod that is allowed is counted from then, before the watch shows it.
  void admit(const std::string& space, const Pod& pod, bool is_dry_run, Judged judged);
  [[nodiscard]] bool is_whole() const { return borrowers_.is_whole(); }
  [[nodiscard]] std::vector<std::string> problems() const { return borrowers_.problems(); }

 private:
  struct Promise {
    Resources amounts;
    Instant until;
  };

  struct WaitingPod {
    std::string uid;
    Resources asked;
    bool is_dry_run = false;
    Instant until;
    Judged judged;
  };

  struct Account {
    Resources cap;
    std::map<std::string, Promise> promises;  // By the pod's UID.
    std::list<WaitingPod> waiting;            // The oldest first.
  };

  void settle(const std::string& space, Account& account);

  std::map<std::string, Account> accounts_;  // By namespace.
  Timer timer_;
  Borrowers borrowers_;
};

}  // namespace sublet::controller
