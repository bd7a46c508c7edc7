#include "agent/clerk.h"

#include "base/log.h"

namespace sublet::agent {
namespace {

constexpr std::size_t kMostUnwritten = 4096;  // Past this, a stalled disk leaves entries in the log alone.

}  // namespace

Clerk::Clerk(EventLoop& loop, Books& books) : books_(books), worker_(loop) {
  if (const auto earlier = books.journal.latest_audit(kRecentEntries)) recent_.assign(earlier->begin(), earlier->end());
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

void Clerk::finish() {
  flushing_ = false;
  flush();
  worker_.finish();
}

}  // namespace sublet::agent
