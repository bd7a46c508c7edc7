// Stock kernels age page cache only when memory is short, so cache that looks hot may be long dead. Within a service's
// request it is taken at its looks. Beyond that it is trusted for a while, and only as far as batch can spare it. More
// has to be shown, by the service reading again what it has lost.
#include <algorithm>
#include <utility>

#include "strategies/memory/memory_throttle.h"
#include "strategies/memory/working_sets.h"
#include "strategies/tuning/tuning.h"

namespace sublet::strategies {
namespace {

constexpr Bytes kRefaultsThatCount = 256_KiB;  // In a second.
constexpr std::int64_t kSecondsOfRoom = 2;
constexpr int kCalmSamples = 3;
constexpr BasisPoints kNearlyFull = 90_pct;
constexpr BasisPoints kFull = 97_pct;
constexpr BasisPoints kBatchThatCounts = 1_pct;  // Of capacity, as are the next two.
constexpr BasisPoints kLeastRoom = 1_pct;
constexpr BasisPoints kShortOfAStep = 3_pct;
constexpr BasisPoints kStallWorthAJob = 5_pct;
constexpr Bytes kRefaultsWorthAJob = 16_MiB;  // In a second, where the kernel reports no stalls.
constexpr BasisPoints kAfterAJob = 75_pct;    // Refaults must have fallen to this before another goes.
// These count from when its cache last grew.
constexpr Duration kBeforeHolding = 5s;
constexpr Duration kBeforeAJob = 15s;
constexpr Duration kBeforeGivingUp = 30s;
constexpr Duration kFirstExcuse = 10min;
constexpr Duration kLongestExcuse = 8h;
// While batch wants the room, a claim shrinks by an eighth so often. Refaults bring back what is still needed.
constexpr Duration kBetweenDoubts = 30min;
constexpr BasisPoints kMostOnTrust = 50_pct;  // Of capacity, for all services together.
constexpr Bytes kWorthAClaim = 16_MiB;

Bytes unused_request(const Pod& pod) { return pod.reserved.memory.value_or(Bytes{}) - *pod.usage.memory; }

Bytes presumed_cache(const Pod& pod, const Snapshot& snapshot, const Policy& policy) {
  const Usage& usage = pod.usage;
  const Bytes hot = std::min(usage.hot_cache, unused_request(pod));
  Bytes shielded = usage.memory_min;
  // Working out a pod's settings is dear, and matters only where cache is left to protect.
  if (snapshot.node.kernel.memory_high && *usage.cache - hot >= 4_MiB) {
    const MemorySettings settings = memory_qos_of(pod, policy).settings;
    const BasisPoints share = settings.enabled == true ? std::max(settings.min, settings.low).value_or(0_pct) : 0_pct;
    shielded = std::max(shielded, share_of(amounts_of(pod).request, share));
  }
  return std::clamp(std::max(hot, shielded - *usage.memory), Bytes{}, *usage.cache);
}

// How much more the services under the pod's tightest limit could need before it was so full.
Bytes room_until(BasisPoints fullness, const Node& node, const Pod& pod) {
  Bytes room{std::numeric_limits<std::int64_t>::max()};
  for (const MemoryBound& bound : node.memory) {
    if (pod.lies_under(bound.scope) && bound.used)
      room = std::min(room, share_of(bound.usable(), fullness) - *bound.needed());
  }
  return room;
}

// One sample of a service whose working cache is so far only what is presumed. Every bound already counts what it is
// owed.
class Claimant {
 public:
  Claimant(const Snapshot& snapshot, const MemoryPolicy& policy, const Pod& pod, CacheClaim& claim)
      : snapshot_(snapshot),
        policy_(policy),
        pod_(pod),
        claim_(claim),
        cache_(*pod.usage.cache),
        counted_(claim.owed) {}

  void take_sample(Duration lasted) {
    const Instant now = snapshot_.now;
    const bool refaults = pod_.usage.refaults >= kRefaultsThatCount && now >= claim_.excused_until;
    if (pod_.is_at_own_limit()) {
      settle(claim_.proven);
    } else if (refaults && (claim_.episode || is_crowded(kNearlyFull))) {
      if (!claim_.episode) claim_.episode = {.since = now, .grew_at = now, .cache_then = cache_};
      make_room(*claim_.episode, lasted);
    } else if (!claim_.episode) {
      doubt();
    } else if (++claim_.episode->calm_samples >= kCalmSamples) {
      settle(std::min(claim_.owed, claim_.proven + claim_.episode->reread));
    }
  }

 private:
  // Some limit above it is so full, and batch has a part in that.
  [[nodiscard]] bool is_crowded(BasisPoints fullness) const {
    return std::ranges::any_of(snapshot_.node.memory, [&](const MemoryBound& bound) {
      if (!pod_.lies_under(bound.scope) || !bound.used || !bound.cache) return false;
      if (*bound.used + *bound.cache < share_of(bound.capacity, fullness)) return false;
      Bytes of_batch;
      for (const Pod* pod : snapshot_.batch_pods(bound.scope)) {
        of_batch += pod->usage.memory.value_or(Bytes{}) + pod->usage.cache.value_or(Bytes{});
      }
      return of_batch >= share_of(bound.capacity, kBatchThatCounts);
    });
  }

  [[nodiscard]] Bytes owed_at(BasisPoints fullness) const {
    return counted_ + room_until(fullness, snapshot_.node, pod_);
  }
  [[nodiscard]] Bytes within_cache(Bytes amount) const { return std::min(amount, cache_ - pod_.usage.working_cache); }

  void doubt() {
    const Bytes unrequested = at_least_zero(pod_.usage.hot_cache - pod_.usage.working_cache);
    claim_.doubted = std::min(claim_.doubted, unrequested);
    if (!is_crowded(kNearlyFull)) claim_.doubted_at = snapshot_.now;
    if (snapshot_.now - claim_.doubted_at < kBetweenDoubts) return settle(claim_.proven);
    claim_.doubted_at = snapshot_.now;
    claim_.doubted += (unrequested - claim_.doubted) / 8;
    settle(claim_.proven - claim_.proven / 8);
  }

  // What it is owed counts as use, so the policy's steps take from batch in turn: its cache, its growth, and a job.
  void make_room(CacheClaim::Episode& episode, Duration lasted) {
    const Bytes refaults = *pod_.usage.refaults;
    episode.calm_samples = 0;
    episode.reread += Bytes{scale(refaults.count, lasted / 1ms, 1000)};
    episode.refaults = std::max(episode.refaults, refaults);
    if (cache_ - episode.cache_then >= refaults / 2) {
      episode.grew_at = snapshot_.now;
      episode.cache_then = cache_;
    }
    const Duration stuck_for = snapshot_.now - episode.grew_at;
    if (stuck_for >= kBeforeGivingUp) return give_up();

    const Bytes room = std::max(refaults * kSecondsOfRoom, share_of(snapshot_.node.memory.back().capacity, kLeastRoom));
    const Bytes wanted = within_cache(claim_.proven + episode.reread) + room;
    const BasisPoints step = stuck_for < kBeforeHolding ? policy_.hold_at : policy_.evict_at;
    claim_.owed = std::max(claim_.owed, std::min(wanted, owed_at(step - kShortOfAStep)));

    const std::optional<BasisPoints> stall = std::max(pod_.usage.memory_stall, pod_.usage.io_stall);
    const bool is_grave = stall ? stall >= kStallWorthAJob : refaults >= kRefaultsWorthAJob;
    const bool last_job_helped = !episode.refaults_at_job || refaults <= share_of(*episode.refaults_at_job, kAfterAJob);
    const Bytes for_a_job = owed_at(policy_.evict_at + kLeastRoom);
    if (stuck_for < kBeforeAJob || !is_grave || !last_job_helped || wanted < for_a_job || !is_crowded(kFull)) return;
    claim_.owed = std::max(claim_.owed, for_a_job);
    episode.refaults_at_job = refaults;
  }

  void give_up() {
    claim_.excuse = std::clamp<Duration>(claim_.excuse * 2, kFirstExcuse, kLongestExcuse);
    claim_.excused_until = snapshot_.now + claim_.excuse;
    settle(claim_.proven);
  }

  void settle(Bytes proven) {
    claim_.owed = claim_.proven = within_cache(proven);
    claim_.episode.reset();
  }

  const Snapshot& snapshot_;
  const MemoryPolicy& policy_;
  const Pod& pod_;
  CacheClaim& claim_;
  Bytes cache_;
  Bytes counted_;
};

bool has_working_set(const Pod& pod) { return !pod.is_batch() && pod.usage.memory && pod.usage.cache; }

void add_to_bounds(Snapshot& snapshot, const Pod& pod, Bytes cache,
                   Bytes MemoryBound::* part = &MemoryBound::working_cache) {
  for (MemoryBound& bound : snapshot.node.memory) {
    if (pod.lies_under(bound.scope)) bound.*part += cache;
  }
}

void follow_claims(Snapshot& snapshot, const MemoryPolicy& policy, WorkingSetState& state, Duration lasted) {
  std::map<std::string, CacheClaim> present;
  for (const Pod& pod : snapshot.pods) {
    const auto known = state.claims.find(pod.uid);
    const Usage& usage = pod.usage;
    const bool has_cause =
        usage.refaults >= kRefaultsThatCount || usage.hot_cache - usage.working_cache >= kWorthAClaim;
    if (!has_working_set(pod) || (known == state.claims.end() && !has_cause)) continue;
    CacheClaim& claim = present[pod.uid] =
        known != state.claims.end() ? known->second : CacheClaim{.doubted_at = snapshot.now};
    const Bytes before = claim.owed;
    Claimant(snapshot, policy, pod, claim).take_sample(lasted);
    add_to_bounds(snapshot, pod, claim.owed - before);
  }
  state.claims = std::move(present);
}

// It is worked out afresh in each round, and gives way as batch grows, so it never costs a job.
Bytes trusted_cache(const Pod& pod, const CacheClaim& claim, const Node& node, const MemoryPolicy& policy) {
  const Usage& usage = pod.usage;
  Bytes trusted = std::min({usage.hot_cache - usage.working_cache - claim.doubted,
                            *usage.cache - usage.working_cache - claim.proven,
                            room_until(policy.hold_at - kShortOfAStep, node, pod)});
  for (const MemoryBound& bound : node.memory) {
    const Bytes most = std::max(share_of(bound.capacity, kMostOnTrust) - bound.working_cache,
                                unused_request(pod) - usage.working_cache);
    if (pod.lies_under(bound.scope)) trusted = std::min(trusted, most);
  }
  return at_least_zero(trusted);
}

}  // namespace

void count_working_sets(Snapshot& snapshot, const Policy& policy, WorkingSetState& state) {
  if (!policy.memory.working_sets) {
    state = {};
    return;
  }
  for (Pod& pod : snapshot.pods) {
    if (!has_working_set(pod)) continue;
    pod.usage.working_cache = presumed_cache(pod, snapshot, policy);
    if (!snapshot.node.kernel.counts_second_reads) {
      pod.usage.hot_cache = std::max(pod.usage.hot_cache, std::min(*pod.usage.cache, unused_request(pod)));
    }
    const auto claim = state.claims.find(pod.uid);
    add_to_bounds(snapshot, pod, pod.usage.working_cache, &MemoryBound::requested_cache);
    add_to_bounds(snapshot, pod,
                  pod.usage.working_cache + (claim != state.claims.end() ? claim->second.owed : Bytes{}));
  }
  if (const Instant before = std::exchange(state.sampled_at, snapshot.cpu_sampled_at); before != state.sampled_at) {
    follow_claims(snapshot, policy.memory, state, std::min(state.sampled_at - before, snapshot.period));
  }
  for (Pod& pod : snapshot.pods) {
    const auto claim = state.claims.find(pod.uid);
    if (claim == state.claims.end() || !has_working_set(pod)) continue;
    const Bytes trusted = trusted_cache(pod, claim->second, snapshot.node, policy.memory);
    add_to_bounds(snapshot, pod, trusted);
    // Room that has yet to help stays out of the forecast, which would remember it for long.
    pod.usage.trusted_cache = trusted;
    pod.usage.working_cache += claim->second.proven + trusted;
  }
}

}  // namespace sublet::strategies
