#include "state/state_worker.h"

#include "base/log.h"

namespace sublet::agent {
namespace {

constexpr std::size_t kMostUnwritten = 4096;  // Past this, a stalled disk leaves entries in the log alone.
constexpr Duration kBetweenInspections = 2s;

}  // namespace

StateWorker::StateWorker(EventLoop& loop, StateStore& store, TargetNames names)
    : loop_(loop),
      store_(store),
      names_(names),
      inspection_(loop, [this] { inspect(); }),
      worker_(loop),
      systemd_worker_(loop) {
  tell(condition_of(store));
  if (const auto earlier = store.journal.latest_audit(kRecentEntries)) recent_.assign(earlier->begin(), earlier->end());
}

StateWorker::Condition StateWorker::condition_of(StateStore& store) {
  return {store.journal.fault(), std::exchange(store.repairs, {}), store.needs_a_restart};
}

void StateWorker::keep_repairing(std::function<Records()> recollect, Callback changed) {
  recollect_ = std::move(recollect);
  {
    const auto lock_journal = store_.lock_journal();
    tell(condition_of(store_));  // The start may have met a fault.
  }
  changed_ = std::move(changed);
  inspection_.fire_within(kBetweenInspections);
}

void StateWorker::inspect() {
  post(
      [others = other_repairs_](StateStore& store) {
        store.keep_folder();
        for (const Callback& repair : others) repair();
        store.journal.glance();
        return store.journal.fault().has_value();
      },
      [this](bool has_fault) {
        if (!has_fault) return inspection_.fire_within(kBetweenInspections);
        post(
            [living = recollect_()](StateStore& store) {
              store.repair(&living);
              return condition_of(store);
            },
            [this](const Condition& condition) {
              tell(condition);
              if (condition.needs_a_restart) loop_.stop();
              inspection_.fire_within(kBetweenInspections);
            });
      });
}

void StateWorker::tell(const Condition& condition) {
  for (const AuditEntry& repair : condition.repairs) {
    log::warning("the journal: {}", repair.reason);
    recent_.push_back(repair);
  }
  while (recent_.size() > kRecentEntries) recent_.pop_front();
  std::optional<std::string> problem;
  if (condition.fault) {
    problem = fmt::format("the journal cannot be written, so nothing new is changed or lent, and evictions go on: {}",
                          condition.fault->message);
  }
  if (std::exchange(problem_, problem) == problem) return;
  if (problem) log::error("{}", *problem);
  if (changed_) changed_();
}

void StateWorker::announce(const AuditEntry& entry) {
  log::info("{}", log_line(entry, names_));
  ++counts_[entry.action];
  recent_.push_back(entry);
  if (recent_.size() > kRecentEntries) recent_.pop_front();
}

std::int64_t StateWorker::count_of(const std::string& action) const {
  return counts_.contains(action) ? counts_.at(action) : 0;
}

void StateWorker::note(AuditEntry entry) {
  announce(entry);
  if (unwritten_.size() < kMostUnwritten) unwritten_.push_back(std::move(entry));
  flush();
}

void StateWorker::flush() {
  if (flushing_ || unwritten_.empty()) return;
  flushing_ = true;
  post([entries = std::exchange(unwritten_, {})](StateStore& store) { return store.journal.append(entries); },
       [this](const Result<>& written) {
         if (!written && !failing_) log::error("the audit trail is losing entries: {}", written.error().message);
         failing_ = !written;
         flushing_ = false;
         flush();
       });
}

void StateWorker::finish(const Records& living) {
  flushing_ = false;
  flush();
  systemd_worker_.finish();
  worker_.finish();
  store_.keep_folder();
  for (const Callback& repair : other_repairs_) repair();
  // Damage that no write has run into would otherwise show only when the caps are to be lifted.
  if (!store_.journal.fault()) std::ignore = store_.journal.verify();
  store_.repair(&living);
  if (store_.journal.is_stand_in()) std::ignore = store_.journal.take(living);
  changed_ = nullptr;
  tell(condition_of(store_));
}

}  // namespace sublet::agent
