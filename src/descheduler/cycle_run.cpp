#include "descheduler/cycle_run.h"

#include <algorithm>

#include "base/log.h"

namespace sublet::descheduler {
namespace {

constexpr int kMostTimesThrottled = 3;
constexpr Duration kLongestThrottle = 30s;
constexpr Duration kEvictionTimeout = 35s;  // Admission webhooks may take 30.
constexpr int kMostUnanswered = 3;
constexpr std::size_t kMostReplans = 50;

// A cycle can last many minutes, in which someone may protect a pod or repair a node.
std::optional<std::string> change_since_plan(const Victim& victim, const cluster::Snapshot& snapshot,
                                             const ObjectStore& objects) {
  if (!objects.still_holds(*victim.pod)) return "it has changed or gone since the cycle was planned";
  for (const cluster::Node* node : {cluster::find(snapshot.nodes, "", victim.pod->node), victim.destination}) {
    if (node != nullptr && !objects.still_holds(*node))
      return fmt::format("{} has changed or gone since the cycle was planned", node->name);
  }
  return std::nullopt;
}

}  // namespace

CycleRun::CycleRun(Services& services, cluster::Snapshot snapshot, std::optional<PodName> explain, Callback done)
    : services_(services),
      snapshot_(std::move(snapshot)),
      input_{
          .snapshot = snapshot_, .policy = services.policy, .memory = services.memory, .explain = std::move(explain)},
      done_(std::move(done)),
      timer_(services.loop, [this] { advance(); }) {
  CycleInput timed = input_;
  timed.after_strategy = [&, lap = Clock::now()](const auto& profile, const auto& strategy) mutable {
    const Instant before = std::exchange(lap, Clock::now());
    services.metrics.time_strategy(profile, strategy, lap - before);
  };
  plan = plan_cycle(timed);
  timer_.fire_within(0s);
}

void CycleRun::advance() {
  if (!plan || services_.policy.running.dry_run || next_ == plan->victims.size() || cut_short) return finish();
  cut_short = services_.impediment();
  if (cut_short) return finish();
  const Victim& victim = plan->victims[next_];
  if (auto change = change_since_plan(victim, snapshot_, services_.cache.objects)) {
    pass_over(victim, Check::change, std::move(*change));
    return timer_.fire_within(0s);
  }
  if (!services_.rate.take(Clock::now())) return timer_.fire_within(services_.rate.next_token() - Clock::now());
  services_.evictor.request({victim.pod->full_name(), victim.pod->uid, services_.policy.grace_period_seconds,
                             fmt::format("{}: {}", victim.strategy->name, victim.reason), false, kEvictionTimeout},
                            guard_.wrap([this](const kube::EvictionOutcome& outcome) { conclude(outcome); }));
}

void CycleRun::conclude(const kube::EvictionOutcome& outcome) {
  using Kind = kube::EvictionOutcome::Kind;
  const Victim victim = plan->victims[next_];
  const bool is_throttled = outcome.kind == Kind::unanswered && outcome.status == 429 && outcome.retry_after;
  if (is_throttled && ++throttled_ <= kMostTimesThrottled)
    return timer_.fire_within(std::min(*outcome.retry_after, kLongestThrottle));
  throttled_ = 0;
  const bool is_unclear = outcome.kind == Kind::unanswered && outcome.status != 409 && outcome.status != 429;
  unanswered_ = is_unclear ? unanswered_ + 1 : 0;
  timer_.fire_within(0s);

  if (outcome.kind == Kind::accepted) {
    services_.cache.objects.mark_evicted(*victim.pod);
    accept(victim, "success");
  } else if (outcome.kind == Kind::gone) {
    ++next_;  // The plan holds just as well.
  } else if (services_.policy.evicts_in_background && victim.pod->spec->annotations.request_evict_only &&
             outcome.status == 429 && outcome.detail.contains("Eviction triggered evacuation")) {
    evacuating_.push_back(victim.pod->uid);
    accept(victim, "background");
  } else if (is_throttled || outcome.status == 401) {
    services_.metrics.count(victim, "error");
    cut_short = fmt::format("the eviction of {} failed: {}", to_string(victim.pod->full_name()), outcome.detail);
  } else if (is_unclear) {
    take_unclear_answer(victim, outcome);
  } else {
    // A webhook's denial has the same status.
    if (outcome.status == 403 && outcome.detail.contains("cannot create resource"))
      failures.insert("no permission to create pods/eviction for some pods");
    take_refusal(victim, outcome.detail);
  }
}

// The pod may have been evicted all the same, so no other takes its place.
void CycleRun::take_unclear_answer(const Victim& victim, const kube::EvictionOutcome& outcome) {
  ++next_;
  services_.metrics.count(victim, "error");
  failures.insert(
      fmt::format("the eviction of {} got no clear answer: {}", to_string(victim.pod->full_name()), outcome.detail));
  if (unanswered_ == kMostUnanswered) cut_short = fmt::format("{} evictions in a row got no clear answer", unanswered_);
}

void CycleRun::take_refusal(const Victim& victim, const std::string& why) {
  log::warning("{} was not evicted: {}", to_string(victim.pod->full_name()), why);
  services_.metrics.count(victim, "error");
  if (input_.refusals.size() == kMostReplans) return pass_over(victim, Check::refusal, why);
  input_.refusals[victim.pod] = why;
  plan = plan_cycle(input_);
}

// The rest of the plan stands, as if the pod had gone.
void CycleRun::pass_over(const Victim& victim, Check check, std::string why) {
  ++next_;
  passed_over_.push_back({{victim.pod, victim.profile, victim.strategy, std::move(why)}, check});
}

void CycleRun::accept(const Victim& victim, std::string_view result) {
  ++next_;
  evicted_.push_back(victim);
  services_.metrics.count(victim, result);
  log::info("evicted {} from {} by {}: {}", to_string(victim.pod->full_name()), victim.pod->node, victim.strategy->name,
            victim.reason);
  services_.events.record({"Pod", victim.pod->full_name(), victim.pod->uid, false, victim.strategy->name, "Descheduled",
                           fmt::format("evicted from {}: {}", victim.pod->node, victim.reason)});
}

void CycleRun::finish() {
  if (!plan) return services_.loop.post(done_);
  plan->kept.insert(plan->kept.end(), passed_over_.begin(), passed_over_.end());
  std::ranges::sort(plan->kept, {}, [](const auto& kept) { return std::tie(kept.pod->space, kept.pod->name); });
  services_.metrics.count_kept(*plan);
  services_.memory = std::move(plan->memory);
  if (services_.policy.running.dry_run) {
    for (const Victim& victim : plan->victims) services_.metrics.count(victim, "success");
    return services_.loop.post(done_);
  }
  plan->victims = std::move(evicted_);
  services_.memory.note(plan->victims, snapshot_.now);
  for (const std::string& uid : evacuating_) services_.memory.evacuating[uid] = snapshot_.now;
  for (const Kept& kept : plan->kept) {
    const bool is_failure =
        kept.check >= Check::budget || (kept.check >= Check::cycle_limit && kept.check <= Check::namespace_limit);
    if (!is_failure || !services_.policy.announces_failures) continue;
    services_.events.record({"Pod", kept.pod->full_name(), kept.pod->uid, true, "EvictionFailed", "Descheduled",
                             fmt::format("{}: {}", kept.strategy->name, kept.reason)});
  }
  services_.loop.post(done_);
}

}  // namespace sublet::descheduler
