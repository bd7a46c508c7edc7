#include "strategies/lending/known_services.h"

#include <algorithm>
#include <map>

#include "strategies/lending/forecast.h"

namespace sublet::strategies {
namespace {

bool is_same(const KnownService& service, const Pod& pod) {
  return service.uid == pod.uid && service.scope == pod.memory_scope;
}

bool is_up_to_date(const std::vector<KnownService>& services, const Snapshot& snapshot, const LendingPolicy& policy) {
  auto next = services.begin();
  for (const Pod& pod : snapshot.pods) {
    if (!is_kept_for(pod, policy)) continue;
    if (next == services.end() || !is_same(*next, pod)) return false;
    ++next;
  }
  return next == services.end();
}

// The typical use of those that have gone is taken off. What is left of their peaks cannot have been more than all the
// others at their highest together.
void forget(UseHistory& history, UseBaseline KnownService::* resource, MemoryScope scope,
            const std::vector<KnownService>& gone, const std::vector<KnownService>& staying) {
  const auto counts = [&](const KnownService& each) { return each.scope >= scope && (each.*resource).settled; };
  if (std::ranges::none_of(gone, counts)) return;
  double typical = 0;
  double highest = history.highest_system;
  for (const KnownService& each : gone) typical += counts(each) ? (each.*resource).typical : 0;
  double usual = 0;
  for (const KnownService& each : staying) {
    highest += counts(each) ? (each.*resource).highest : 0;
    usual += counts(each) ? (each.*resource).typical : 0;
  }
  shift(history, -typical);
  limit(history, highest, highest - usual);
}

void call_the_roll(LendingState& state, const Snapshot& snapshot, const LendingPolicy& policy) {
  std::multimap<std::string_view, const KnownService*> absent;
  for (const KnownService& service : state.services) absent.emplace(service.uid, &service);
  std::vector<KnownService> present;
  for (const Pod& pod : snapshot.pods) {
    if (!is_kept_for(pod, policy)) continue;
    const auto found = absent.find(pod.uid);
    const bool known = found != absent.end() && is_same(*found->second, pod);
    present.push_back(known ? *found->second : KnownService{pod.uid, pod.memory_scope});
    if (known) absent.erase(found);
  }
  std::vector<KnownService> gone;
  gone.reserve(absent.size());
  for (const auto& [uid, service] : absent) gone.push_back(*service);
  forget(state.cpu, &KnownService::cpu, MemoryScope::machine, gone, present);
  for (std::size_t scope = 0; scope < state.memory.size(); ++scope) {
    forget(state.memory[scope], &KnownService::memory, static_cast<MemoryScope>(scope), gone, present);
  }
  state.services = std::move(present);
}

// True in the round in which it has warmed up.
template <class Quantity>
bool settles(UseBaseline& baseline, std::optional<Quantity> use, Duration lasted, Duration warm_up) {
  if (!use) return false;
  learn(baseline, static_cast<double>(use->count), lasted);
  if (baseline.settled || baseline.measured_for < warm_up) return false;
  baseline.settled = true;
  return true;
}

}  // namespace

void follow_services(LendingState& state, const Snapshot& snapshot, const LendingPolicy& policy, Duration lasted) {
  if (!is_up_to_date(state.services, snapshot, policy)) call_the_roll(state, snapshot, policy);
  const Duration warm_up = snapshot.steady ? Duration{} : policy.warm_up;
  auto next = state.services.begin();
  for (const Pod& pod : snapshot.pods) {
    if (!is_kept_for(pod, policy)) continue;
    KnownService& service = *next++;
    if (settles(service.cpu, pod.usage.cpu, lasted, warm_up)) shift(state.cpu, service.cpu.typical);
    if (!settles(service.memory, pod.usage.working_set(), lasted, warm_up)) continue;
    for (std::size_t scope = 0; scope <= static_cast<std::size_t>(service.scope); ++scope) {
      shift(state.memory[scope], service.memory.typical);
    }
  }
}

}  // namespace sublet::strategies
