#include "model/plan.h"

#include <algorithm>
#include <tuple>

namespace sublet {
namespace {

template <class T>
void append(std::vector<T>& all, std::vector<T>& more) {
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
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
  return slows && write.lifetime == Lifetime::supervised && !is_unlimited(write) &&
         std::ranges::find(evictions, write.target.pod, &Eviction::pod) != evictions.end();
}

struct Contest {
  Write* standing = nullptr;
  Write* supervised = nullptr;

  void enter(Write& write) {
    Write*& best = write.lifetime == Lifetime::standing ? standing : supervised;
    if (!best || is_stronger(write.knob, write.value, best->value)) best = &write;
  }

  [[nodiscard]] Write& winner() const {
    if (!supervised) return *standing;
    if (!standing) return *supervised;
    if (!is_stronger(standing->knob, supervised->value, standing->value) && !is_unlimited(*supervised))
      return *standing;
    supervised->beneath = standing->value;
    return *supervised;
  }
};

}  // namespace

Plan merge(std::vector<Plan> proposals) {
  Plan merged;
  for (Plan& proposal : proposals) {
    merged.lendable.cpu += proposal.lendable.cpu;
    merged.lendable.memory += proposal.lendable.memory;
    if (proposal.lendable.at_most != Resources{}) merged.lendable.at_most = proposal.lendable.at_most;
    if (proposal.batch_cpu && (!merged.batch_cpu || proposal.batch_cpu < merged.batch_cpu)) {
      merged.batch_cpu = proposal.batch_cpu;
    }
    append(merged.rehearsals, proposal.rehearsals);
    append(merged.pressures, proposal.pressures);
    append(merged.pressed_by, proposal.pressed_by);
    append(merged.standby, proposal.standby);
    append(merged.waivers, proposal.waivers);
    append(merged.skips, proposal.skips);
    append(merged.reclaims, proposal.reclaims);
    append(merged.limits, proposal.limits);
    append(merged.probes, proposal.probes);
    append(merged.numa.territories, proposal.numa.territories);
    merged.is_stepping = merged.is_stepping || proposal.is_stepping;
    merged.eviction_is_near = merged.eviction_is_near || proposal.eviction_is_near;
    for (Eviction& eviction : proposal.evictions) merge_eviction(merged.evictions, std::move(eviction));
  }
  sort_unique(merged.standby);
  sort_unique(merged.waivers);
  sort_unique(merged.skips);

  std::vector<Write*> writes;
  for (Plan& proposal : proposals) {
    for (Write& write : proposal.writes) {
      if (!caps_a_victim(write, merged.evictions)) writes.push_back(&write);
    }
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
