#include "agent/node/node_evictor.h"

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
constexpr Bytes kLargestSandbox = 4_MiB;

// A container can be too new for the pod's status, so this goes by the cgroups. It spares the sandbox and the
// runtime's monitors, without which the kubelet would not learn why the containers ended.
std::vector<std::shared_ptr<kernel::CgroupDir>> groups_to_kill(const std::shared_ptr<kernel::CgroupDir>& pod) {
  std::vector<std::shared_ptr<kernel::CgroupDir>> groups;
  for (const std::string& path : kernel::child_cgroups(pod->path())) {
    const auto dir = kernel::CgroupDir::open(path).value_or(nullptr);
    if (!dir || kernel::is_container_monitor(path)) continue;
    if (kernel::read_memory_use(*dir).value_or(kernel::MemoryUse{}).used > kLargestSandbox) groups.push_back(dir);
  }
  if (groups.empty()) groups.push_back(pod);
  return groups;
}

}  // namespace

NodeEvictor::NodeEvictor(EventLoop& loop, Clerk& clerk, kube::Client& client, kube::Events& events, NodePods& pods,
                         Callback answered)
    : clerk_(clerk),
      events_(events),
      pods_(pods),
      answered_(std::move(answered)),
      api_(loop, client, events),
      killer_(loop),
      retry_(loop, [this] { answered_(); }) {}

bool NodeEvictor::apply(const Plan& plan, Instant now) {
  std::erase_if(ask_after_, [&](const auto& each) { return each.second <= now; });
  if (plan.eviction_is_near) api_.connect_ahead();
  bool began = false;
  for (const Eviction& eviction : plan.evictions) {
    NodePod& pod = *pods_.find(eviction.pod);
    if (eviction.urgent) kill(pod, eviction, now);
    began = began || eviction.urgent;

    const std::string uid = pod.object().pod.uid;
    const bool goes_anyway =
        pod.object().pod.deleting && pod.object().pod.deletion_grace <= std::max<Duration>(eviction.grace_period, 1s);
    if (goes_anyway || in_flight_.contains(uid) || ask_after_.contains(uid)) continue;
    if (!eviction.urgent && in_flight_.size() >= kMostInFlight) continue;
    in_flight_.insert(uid);
    pod.note_request(EvictionRequest::sent);
    api_.evict(eviction, uid, std::bind_front(&NodeEvictor::conclude, this, uid, eviction));
    began = true;
  }
  return began;
}

void NodeEvictor::kill(NodePod& pod, const Eviction& eviction, Instant now) {
  std::string reason = eviction.reason;
  for (const auto& group : groups_to_kill(pod.site()->cgroup.in(kernel::Hierarchy::memory))) {
    const Result<> killed = killer_.kill(*group, group->processes());
    if (!killed) reason = fmt::format("{}; failed {}", eviction.reason, killed.error().message);
  }
  pod.note_kill(now);
  const Pod& victim = pod.object().pod;
  clerk_.note({.action = "kill", .target = to_string(Target::of(victim)), .reason = reason});
  events_.record({"Pod", victim.name, victim.uid, true, "KilledForMemory", "Kill", reason});
}

void NodeEvictor::conclude(const std::string& uid, const Eviction& eviction, const kube::EvictionOutcome& outcome) {
  in_flight_.erase(uid);
  ++outcomes_[outcome.kind];
  const std::string target = to_string(Target{Target::Kind::pod, eviction.pod});
  const Instant now = Clock::now();
  const auto note = [&](EvictionRequest request, Duration wait, Duration remember) {
    ask_after_[uid] = now + wait;
    retry_.fire_within(wait);
    if (NodePod* pod = pods_.find_by_uid(uid)) pod->note_request(request, now + remember);
  };

  if (outcome.kind == Answer::accepted || outcome.kind == Answer::gone) {
    if (outcome.kind == Answer::accepted) {
      clerk_.note({.action = "evict", .target = target, .reason = eviction.reason});
      ++evictions_[eviction.plugin];
    }
    note(EvictionRequest::accepted, kLongestWait, 24h);
  } else {
    // A webhook that is down fails for one pod and not for the next.
    NodePod* pod = pods_.find_by_uid(uid);
    const bool keeps_failing = outcome.status != 0 && pod != nullptr && pod->note_error() >= kErrorsThatRefuse;
    const bool silent = outcome.kind == Answer::unanswered && !keeps_failing;
    const Duration least = silent ? kAfterSilence : kAfterRefusal;
    const Duration wait = std::clamp(outcome.retry_after.value_or(least), least, kLongestWait);
    log::warning("could not evict {}: {}", target, outcome.detail);
    note(silent ? EvictionRequest::unanswered : EvictionRequest::refused, wait, silent ? wait + kLongestWait : wait);
  }
  answered_();
}

}  // namespace sublet::agent
