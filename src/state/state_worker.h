#pragma once

#include <deque>
#include <map>

#include "base/worker.h"
#include "state/state_store.h"

namespace sublet::agent {

// Keeps the stores on threads of its own, so that the loop waits for neither the disk nor systemd, and the journal does
// not wait for systemd.
class StateWorker {
 public:
  static constexpr int kRecentEntries = 50;

  StateWorker(EventLoop& loop, StateStore& store, TargetNames names);

  // Runs `job` on the journal's thread, then `done` with its result on the loop. It must not call systemd.
  template <class Job, class Done>
  void post(Job job, Done done) {
    worker_.post(
        [this, job = std::move(job)] {
          const auto lock_journal = store_.lock_journal();
          return job(store_);
        },
        std::move(done));
  }

  // The same on the thread that calls systemd. `job` must take StateStore::lock_journal() to use the journal.
  template <class Job, class Done>
  void post_for_systemd(Job job, Done done) {
    systemd_worker_.post([this, job = std::move(job)] { return job(store_); }, std::move(done));
  }

  // Logs an action and adds it to the audit trail.
  void note(AuditEntry entry);
  // The same for one that a job has put in the journal itself.
  void announce(const AuditEntry& entry);
  [[nodiscard]] const std::deque<AuditEntry>& recent() const { return recent_; }
  // Since the agent started.
  [[nodiscard]] std::int64_t count_of(const std::string& action) const;

  // From now on, repairs a journal that has a fault, with the help of what `recollect` gives.
  void keep_repairing(std::function<Records()> recollect, Callback changed);
  // The same for another database. `repair` runs on the journal's thread, at each inspection and at the finish.
  void also_repair(Callback repair) { other_repairs_.push_back(std::move(repair)); }
  // While there is one, nothing new can be recorded.
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }

  // Completes all that is pending. The stores are then the caller's again, and know of `living` whatever their state.
  void finish(const Records& living);

 private:
  struct Condition {
    std::optional<Error> fault;
    std::vector<AuditEntry> repairs;
    bool needs_a_restart = false;
  };

  static Condition condition_of(StateStore& store);
  void inspect();
  void tell(const Condition& condition);
  void flush();

  EventLoop& loop_;
  StateStore& store_;
  TargetNames names_;
  std::deque<AuditEntry> recent_;
  std::map<std::string, std::int64_t> counts_;
  std::vector<AuditEntry> unwritten_;
  bool flushing_ = false;
  bool failing_ = false;
  std::function<Records()> recollect_;
  Callback changed_;
  std::vector<Callback> other_repairs_;
  std::optional<std::string> problem_;
  Timer inspection_;
  Worker worker_;
  Worker systemd_worker_;
};

}  // namespace sublet::agent
