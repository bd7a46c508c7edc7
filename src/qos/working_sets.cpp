// Stock kernels age page cache only when memory is short, so cache that looks hot may be long dead. Within a service's
// request it is taken at its looks. Beyond that it is trusted for a while, and only as far as batch can spare it. More
// has to be shown, by the service reading again what it has lost.
#include <algorithm>
#include <utility>

#include "qos/memory_throttle.h"
#include "qos/strategies.h"
#include "qos/tuning.h"

namespace sublet::qos {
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
constexpr BasisPoints kAfterAJob = 75_pct;  // Refaults must have fallen to this before another goes.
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

Bytes presumed_cache(const Pod& pod, const Snapshot& snapshot, const Policy& policy) {
  const Usage& usage = pod.usage;
  const Bytes hot = std::min(usage.hot_cache, pod.reserved.memory.value_or(Bytes{}) - *usage.memory);
  Bytes shielded = usage.memory_min;
  // Working out a pod's settings is dear, and matters only where cache is left to protect.
  if (snapshot.node.kernel.memory_high && *usage.cache - hot >= 4_MiB) {
    const MemorySettings settings = memory_qos_of(pod, policy).settings;
    const BasisPoints share = settings.enabled == true ? std::max(settings.min, settings.low).value_or(0_pct) : 0_pct;
    shielded = std::max(shielded, share_of(amounts_of(pod).request, share));
  }
  return std::clamp(std::max(hot, shielded - *usage.memory), Bytes{}, *usage.cache);
}

class Claimant {
 public:
  // Every bound must already count what the pod is owed.
  Claimant(const Snapshot& snapshot, const MemoryPolicy& policy, const Pod& pod, CacheClaim& claim)
      : snapshot_(snapshot), policy_(policy), pod_(pod), claim_(claim), cache_(*pod.usage.cache) {}

  void take_sample() {
    const Instant now = snapshot_.now;
    const bool refaults =
        pod_.usage.refaults >= kRefaultsThatCount && !pod_.is_at_own_limit() && now >= claim_.excused_until;
    if (refaults && (claim_.episode || is_crowded(kNearlyFull))) {
      if (!claim_.episode) claim_.episode = {.since = now, .grew_at = now, .cache_then = cache_};
      make_room(*claim_.episode);
    } else if (!claim_.episode) {
      follow_hot_cache();
    } else if (++claim_.episode->calm_samples >= kCalmSamples) {
      settle(claim_.owed);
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

  // What it would be owed if that brought the tightest limit to `fullness`.
  [[nodiscard]] Bytes owed_at(BasisPoints fullness) const {
    Bytes room{std::numeric_limits<std::int64_t>::max()};
    for (const MemoryBound& bound : snapshot_.node.memory) {
      if (pod_.lies_under(bound.scope) && bound.used)
        room = std::min(room, share_of(bound.capacity, fullness) - *bound.needed());
    }
    return std::max(claim_.owed, pod_.usage.working_cache) + room;
  }

  void follow_hot_cache() {
    if (!is_crowded(kNearlyFull)) claim_.doubted_at = snapshot_.now;
    if (snapshot_.now - claim_.doubted_at >= kBetweenDoubts) {
      claim_.doubted += claim_.granted / 8;
      settle(claim_.granted - claim_.granted / 8);
    }
    const Bytes hot = pod_.usage.hot_cache;
    claim_.doubted = std::min(claim_.doubted, hot);
    Bytes trusted = std::min(hot - claim_.doubted, owed_at(policy_.hold_at - kShortOfAStep));
    for (const MemoryBound& bound : snapshot_.node.memory) {
      const Bytes of_others = bound.working_cache - std::max(claim_.owed, pod_.usage.working_cache);
      if (pod_.lies_under(bound.scope)) trusted = std::min(trusted, share_of(bound.capacity, kMostOnTrust) - of_others);
    }
    if (snapshot_.now >= claim_.excused_until) claim_.granted = std::max(claim_.granted, trusted);
    claim_.owed = claim_.granted = std::min(claim_.granted, cache_);
  }

  // What it is owed counts as use, so each of the policy's steps takes from batch in turn: its cache, its growth, a
  // job.
  void make_room(CacheClaim::Episode& episode) {
    const Bytes refaults = *pod_.usage.refaults;
    episode.calm_samples = 0;
    claim_.doubted = {};
    episode.refaults = std::max(episode.refaults, refaults);
    if (cache_ - episode.cache_then >= refaults / 2) {
      episode.grew_at = snapshot_.now;
      episode.cache_then = cache_;
    }
    const Duration stuck_for = snapshot_.now - episode.grew_at;
    if (stuck_for >= kBeforeGivingUp) return give_up();

    const Bytes wanted =
        cache_ + std::max(refaults * kSecondsOfRoom, share_of(snapshot_.node.memory.back().capacity, kLeastRoom));
    const BasisPoints step = stuck_for < kBeforeHolding ? policy_.hold_at : policy_.evict_at;
    claim_.owed = std::max(claim_.owed, std::min(wanted, owed_at(step - kShortOfAStep)));

    const bool is_grave = std::max(pod_.usage.memory_stall, pod_.usage.io_stall).value_or(100_pct) >= kStallWorthAJob;
    const bool last_job_helped = !episode.refaults_at_job || refaults <= share_of(*episode.refaults_at_job, kAfterAJob);
    if (stuck_for < kBeforeAJob || !is_grave || !last_job_helped || !is_crowded(kFull)) return;
    claim_.owed = std::max(claim_.owed, owed_at(policy_.evict_at + kLeastRoom));
    episode.refaults_at_job = refaults;
  }

  void give_up() {
    claim_.excuse = std::clamp<Duration>(claim_.excuse * 2, kFirstExcuse, kLongestExcuse);
    claim_.excused_until = snapshot_.now + claim_.excuse;
    settle(claim_.granted);
  }

  void settle(Bytes granted) {
    claim_.owed = claim_.granted = std::min(granted, cache_);
    claim_.doubted_at = snapshot_.now;
    claim_.episode.reset();
  }

  const Snapshot& snapshot_;
  const MemoryPolicy& policy_;
  const Pod& pod_;
  CacheClaim& claim_;
  Bytes cache_;
};

bool has_working_set(const Pod& pod) { return !pod.is_batch() && pod.usage.memory && pod.usage.cache; }

void add_to_bounds(Snapshot& snapshot, const Pod& pod, Bytes cache) {
  for (MemoryBound& bound : snapshot.node.memory) {
    if (pod.lies_under(bound.scope)) bound.working_cache += cache;
  }
}

void follow_claims(Snapshot& snapshot, const MemoryPolicy& policy, WorkingSetState& state) {
  std::map<std::string, CacheClaim> present;
  for (const Pod& pod : snapshot.pods) {
    const auto known = state.claims.find(pod.uid);
    const Usage& usage = pod.usage;
    const bool has_cause =
        usage.refaults >= kRefaultsThatCount || usage.hot_cache - usage.working_cache >= kWorthAClaim;
    if (!has_working_set(pod) || (known == state.claims.end() && !has_cause)) continue;
    CacheClaim& claim = present[pod.uid] =
        known != state.claims.end() ? known->second : CacheClaim{.doubted_at = snapshot.now};
    const Bytes before = std::max(claim.owed, pod.usage.working_cache);
    Claimant(snapshot, policy, pod, claim).take_sample();
    add_to_bounds(snapshot, pod, std::max(claim.owed, pod.usage.working_cache) - before);
  }
  state.claims = std::move(present);
}

}  // namespace

void count_working_sets(Snapshot& snapshot, const Policy& policy, WorkingSetState& state) {
  if (!policy.memory.working_sets || !policy.memory.enabled) state = {};
  if (!policy.memory.working_sets) return;
  const auto claim_of = [&](const Pod& pod) {
    const auto found = state.claims.find(pod.uid);
    return found != state.claims.end() ? found->second : CacheClaim{};
  };
  for (Pod& pod : snapshot.pods) {
    if (!has_working_set(pod)) continue;
    pod.usage.working_cache = presumed_cache(pod, snapshot, policy);
    add_to_bounds(snapshot, pod, std::max(pod.usage.working_cache, claim_of(pod).owed));
  }
  if (policy.memory.enabled && std::exchange(state.sampled_at, snapshot.cpu_sampled_at) != snapshot.cpu_sampled_at) {
    follow_claims(snapshot, policy.memory, state);
  }
  // Room that has yet to help stays out of the forecast, which would remember it for long.
  for (Pod& pod : snapshot.pods) pod.usage.working_cache = std::max(pod.usage.working_cache, claim_of(pod).granted);
}

}  // namespace sublet::qos
