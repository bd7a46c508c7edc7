#include "cluster/api_evictor.h"

#include <algorithm>

#include "base/log.h"

namespace sublet::agent {
namespace {

using Answer = kube::EvictionOutcome::Kind;

constexpr std::size_t kMostInFlight = 4;
constexpr Duration kAfterRefusal = 10s;
constexpr Duration kAfterSilence = 2s;
constexpr int kErrorsThatRefuse = 3;
constexpr Duration kLongestWait = 1min;

}  // namespace

ApiEvictor::ApiEvictor(Loop& loop, kube::Client& client, kube::Events& events)
    : loop_(loop),
      events_(events),
      api_(loop.context().loop, client, events),
      retry_(loop.context().loop, [this] { loop_.round_at_once(); }) {}

bool ApiEvictor::apply(const Plan& plan, Instant now) {
  std::erase_if(ask_after_, [&](const auto& each) { return each.second <= now; });
  if (plan.eviction_is_near) api_.connect_ahead();
  bool began = false;
  for (const Eviction& eviction : plan.evictions) {
    ClusterPod& pod = *loop_.inventory().workloads.find<ClusterPod>(eviction.pod);
    if (eviction.urgent) {
      const std::string reason = loop_.evictor().kill(pod, eviction.reason);
      // Only an eviction tells the pod's Job that this was no failure of its own.
      if (!pod.was_killed() && !pod.pod().deleting) ask_after_.erase(pod.pod().uid);
      pod.note_kill(now);
      events_.record({"Pod", pod.pod().name, pod.pod().uid, true, "KilledForMemory", "Kill", reason});
      tell_of_end(pod, "KilledForMemory", "Kill", reason);
      began = true;
    }

    const std::string uid = pod.pod().uid;
    const bool goes_anyway =
        pod.pod().deleting && pod.pod().deletion_grace <= std::max<Duration>(eviction.grace_period, 1s);
    if (goes_anyway || in_flight_.contains(uid) || ask_after_.contains(uid)) continue;
    if (!eviction.urgent && in_flight_.size() >= kMostInFlight) continue;
    in_flight_.insert(uid);
    pod.note_request(EvictionRequest::sent);
    api_.evict(eviction, uid, std::bind_front(&ApiEvictor::conclude, this, uid, eviction));
    began = true;
  }
  return began;
}

// The pod's own events are hard to find once it has gone.
void ApiEvictor::tell_of_end(const ClusterPod& victim, const char* reason, const char* action, const std::string& why) {
  const Pod& pod = victim.pod();
  loop_.usage().note_eviction(pod.uid);
  if (victim.object().job.empty()) return;
  events_.record({"Job",
                  {pod.name.space, victim.object().job},
                  pod.owner,
                  true,
                  reason,
                  action,
                  fmt::format("pod {} on node {}: {}", pod.name.name, loop_.inventory().node_name, why)});
}

void ApiEvictor::conclude(const std::string& uid, const Eviction& eviction, const kube::EvictionOutcome& outcome) {
  in_flight_.erase(uid);
  ++outcomes_[outcome.kind];
  const std::string target = to_string(Target{Target::Kind::pod, eviction.pod});
  const Instant now = Clock::now();
  auto* pod = loop_.inventory().workloads.with_key<ClusterPod>(uid);
  const auto note = [&](EvictionRequest request, Duration wait, Duration remember) {
    ask_after_[uid] = now + wait;
    retry_.fire_within(wait);
    if (pod != nullptr) pod->note_request(request, now + remember);
  };

  if (outcome.kind == Answer::accepted || outcome.kind == Answer::gone) {
    if (outcome.kind == Answer::accepted) {
      loop_.state_worker().note({.action = "evict", .target = target, .reason = eviction.reason});
      ++evictions_[eviction.plugin];
      if (pod != nullptr && !pod->was_killed()) tell_of_end(*pod, "Evicted", "Evict", eviction.reason);
    }
    note(EvictionRequest::accepted, kLongestWait, 24h);
  } else {
    // A webhook that is down fails for one pod and not for the next.
    const bool keeps_failing = outcome.status != 0 && pod != nullptr && pod->note_error() >= kErrorsThatRefuse;
    const bool silent = outcome.kind == Answer::unanswered && !keeps_failing;
    const Duration least = silent ? kAfterSilence : kAfterRefusal;
    const Duration wait = std::clamp(outcome.retry_after.value_or(least), least, kLongestWait);
    log::warning("could not evict {}: {}", target, outcome.detail);
    note(silent ? EvictionRequest::unanswered : EvictionRequest::refused, wait, silent ? wait + kLongestWait : wait);
  }
  loop_.round_at_once();  // A refusal calls for the next victim.
}

}  // namespace sublet::agent
