#include "model/plan.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace sublet {
namespace {

template <class T>
void append(std::vector<T>& all, std::vector<T>& more) {
  if (all.empty()) return all.swap(more);
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

template <class T>
void keep_least(std::optional<T>& least, const std::optional<T>& other) {
  if (other && (!least || other < least)) least = other;
}

template <class T>
void sort_unique(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

void merge_eviction(std::vector<Eviction>& evictions, Eviction eviction) {
  const auto same = std::ranges::find(evictions, eviction.pod, &Eviction::pod);
  if (same == evictions.end()) {
    evictions.push_back(std::move(eviction));
  } else if (std::pair(!eviction.urgent, eviction.grace_period) < std::pair(!same->urgent, same->grace_period)) {
    *same = std::move(eviction);
  }
}

bool is_unlimited(const Write& write) { return std::holds_alternative<Unlimited>(write.value); }

bool caps_a_victim(const Write& write, const std::vector<Eviction>& evictions) {
  const bool slows = write.knob == Knob::cpu_limit || spec_of(write.knob).lane == Lane::disk;
  return slows && write.lifetime == Lifetime::leased && !is_unlimited(write) &&
         std::ranges::find(evictions, write.target.pod, &Eviction::pod) != evictions.end();
}

struct Contest {
  Write* persistent = nullptr;
  Write* leased = nullptr;

  void enter(Write& write) {
    Write*& best = write.lifetime == Lifetime::persistent ? persistent : leased;
    if (!best || is_stronger(write.knob, write.value, best->value)) best = &write;
  }

  [[nodiscard]] Write& winner() const {
    if (!leased) return *persistent;
    if (!persistent) return *leased;
    if (!is_stronger(persistent->knob, leased->value, persistent->value) && !is_unlimited(*leased)) return *persistent;
    leased->beneath = persistent->value;
    return *leased;
  }
};

}  // namespace

void Plan::add(Plan proposal) {
  lendable.cpu += proposal.lendable.cpu;
  lendable.memory += proposal.lendable.memory;
  if (proposal.lendable.at_most != Resources{}) lendable.at_most = proposal.lendable.at_most;
  if (proposal.offer != Offer{}) offer = proposal.offer;
  append(writes, proposal.writes);
  append(prerecord, proposal.prerecord);
  append(suspensions, proposal.suspensions);
  append(skips, proposal.skips);
  append(reclaims, proposal.reclaims);
  append(turns, proposal.turns);
  append(needs.probes, proposal.needs.probes);
  needs.sample_soon = needs.sample_soon || proposal.needs.sample_soon;
  needs.is_guarding = needs.is_guarding || proposal.needs.is_guarding;
  keep_least(needs.wait_rise, proposal.needs.wait_rise);
  if (proposal.needs.cpu_range) needs.cpu_range = proposal.needs.cpu_range;
  eviction_is_near = eviction_is_near || proposal.eviction_is_near;
  for (Eviction& eviction : proposal.evictions) merge_eviction(evictions, std::move(eviction));
  append(dry_run_evictions, proposal.dry_run_evictions);
  append(pressures, proposal.pressures);
  append(pressed_by, proposal.pressed_by);
  keep_least(batch_cpu, proposal.batch_cpu);
  keep_least(numa.most_lendable, proposal.numa.most_lendable);
  append(numa.groups, proposal.numa.groups);
  append(numa.unplaced, proposal.numa.unplaced);
  append(limits, proposal.limits);
}

Plan merge(Plan proposals) {
  std::vector<Write> proposed = std::exchange(proposals.writes, {});
  Plan merged = std::move(proposals);
  sort_unique(merged.prerecord);
  sort_unique(merged.suspensions);
  sort_unique(merged.skips);

  std::vector<Write*> writes;
  for (Write& write : proposed) {
    if (!caps_a_victim(write, merged.evictions)) writes.push_back(&write);
  }
  const auto knob_of = [](const Write* write) { return std::tie(write->target, write->knob); };
  std::ranges::stable_sort(writes, {}, knob_of);
  merged.writes.reserve(writes.size());
  for (auto next = writes.begin(); next != writes.end();) {
    Contest contest;
    for (const Write* first = *next; next != writes.end() && knob_of(*next) == knob_of(first); ++next)
      contest.enter(**next);
    merged.writes.push_back(std::move(contest.winner()));
  }
  return merged;
}

}  // namespace sublet
