#include "controller/admission/unjudged_log.h"

#include <utility>

#include "base/log.h"

namespace sublet::controller {
namespace {

constexpr Duration kBetweenLines = 10s;

}  // namespace

UnjudgedLog::~UnjudgedLog() { log_those_due(Clock::now() + kBetweenLines); }

void UnjudgedLog::note(std::string_view kind, std::string why) {
  Unlogged& unlogged = kinds_[kind];
  ++unlogged.count;
  unlogged.why = std::move(why);
}

void UnjudgedLog::tend() { log_those_due(Clock::now()); }

void UnjudgedLog::log_those_due(Instant now) {
  for (auto& [kind, unlogged] : kinds_) {
    if (unlogged.count == 0 || now < unlogged.quiet_until) continue;
    log::warning("the webhook did not judge {} request(s) ({}): {}", std::exchange(unlogged.count, 0), kind,
                 unlogged.why);
    unlogged.quiet_until = now + kBetweenLines;
  }
}

}  // namespace sublet::controller
