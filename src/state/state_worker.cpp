#include "state/state_worker.h"

#include "base/log.h"

namespace sublet::agent {
namespace {

constexpr std::size_t kMostUnwritten = 4096;  // Past this, a stalled disk leaves entries in the log alone.
constexpr Duration kBetweenInspections = 2s;

}  // namespace

Clerk::Clerk(EventLoop& loop, Books& books)
    : loop_(loop), books_(books), inspection_(loop, [this] { inspect(); }), worker_(loop), systemd_worker_(loop) {
  tell(condition_of(books));
  if (const auto earlier = books.journal.latest_audit(kRecentEntries)) recent_.assign(earlier->begin(), earlier->end());
}

Clerk::Condition Clerk::condition_of(Books& books) {
  return {books.journal.fault(), std::exchange(books.mends, {}), books.needs_a_restart};
}

void Clerk::keep_mending(std::function<Records()> recollect, Callback changed) {
  recollect_ = std::move(recollect);
  {
    const auto turn = books_.turn();
    tell(condition_of(books_));  // The start may have met a fault.
  }
  changed_ = std::move(changed);
  inspection_.fire_within(kBetweenInspections);
}

void Clerk::inspect() {
  post(
      [others = other_mends_](Books& books) {
        books.keep_folder();
        for (const Callback& mend : others) mend();
        books.journal.glance();
        return books.journal.fault().has_value();
      },
      [this](bool has_fault) {
        if (!has_fault) return inspection_.fire_within(kBetweenInspections);
        post(
            [living = recollect_()](Books& books) {
              books.mend(&living);
              return condition_of(books);
            },
            [this](const Condition& condition) {
              tell(condition);
              if (condition.needs_a_restart) loop_.stop();
              inspection_.fire_within(kBetweenInspections);
            });
      });
}

void Clerk::tell(const Condition& condition) {
  for (const AuditEntry& mend : condition.mends) {
    log::warning("the journal: {}", mend.reason);
    recent_.push_back(mend);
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

void Clerk::announce(const AuditEntry& entry) {
  log::info("{}", to_string(entry));
  ++counts_[entry.action];
  recent_.push_back(entry);
  if (recent_.size() > kRecentEntries) recent_.pop_front();
}

std::int64_t Clerk::count_of(const std::string& action) const {
  return counts_.contains(action) ? counts_.at(action) : 0;
}

void Clerk::note(AuditEntry entry) {
  announce(entry);
  if (unwritten_.size() < kMostUnwritten) unwritten_.push_back(std::move(entry));
  flush();
}

void Clerk::flush() {
  if (flushing_ || unwritten_.empty()) return;
  flushing_ = true;
  post([entries = std::exchange(unwritten_, {})](Books& books) { return books.journal.append(entries); },
       [this](const Result<>& written) {
         if (!written && !failing_) log::error("the audit trail is losing entries: {}", written.error().message);
         failing_ = !written;
         flushing_ = false;
         flush();
       });
}

void Clerk::finish(const Records& living) {
  flushing_ = false;
  flush();
  systemd_worker_.finish();
  worker_.finish();
  books_.keep_folder();
  for (const Callback& mend : other_mends_) mend();
  // Damage that no write has run into would otherwise show only when the caps are to be lifted.
  if (!books_.journal.fault()) std::ignore = books_.journal.verify();
  books_.mend(&living);
  if (books_.journal.is_stand_in()) std::ignore = books_.journal.take(living);
  changed_ = nullptr;
  tell(condition_of(books_));
}

}  // namespace sublet::agent
