#include <algorithm>

#include "strategies/strategy.h"

namespace sublet::strategies {
namespace {

constexpr Duration kBeforeOthersPass = 1min;
// The kernel keeps a few pages for jobs that have ended, so not quite all is ever lendable again.
constexpr BasisPoints kLeftByEndedJobs = 1_pct;

// With nothing else on the host.
Bytes most_ever_lendable(const Node& node, const LendingRules<Bytes>& rules) {
  Bytes most{std::numeric_limits<std::int64_t>::max()};
  for (const MemoryBound& bound : node.memory) {
    const Bytes capacity = bound.usable();
    most = std::min(
        {most, capacity - share_of(capacity, rules.margin) - rules.reserve, share_of(capacity, rules.ceiling)});
  }
  return at_least_zero(most);
}

// A job may yet grow to its limit.
Bytes held_by(const Pod& pod) {
  const Bytes used = pod.usage.memory.value_or(Bytes{});
  const bool may_grow = pod.ending == Ending::no || pod.ending == Ending::terminating;
  return may_grow ? std::max(used, pod.lent.limits.memory.value_or(Bytes{})) : used;
}

}  // namespace

// Starts a host's waiting jobs in their order, each once its memory is lendable. None may pass another, or a large one
// would never start, unless that one has long been too large to start even with no batch running.
struct JobQueue {
  static Plan propose(const Round& round) {
    const Snapshot& snapshot = round.snapshot;
    if (snapshot.queue.empty()) return {};
    const Plan& earlier = round.earlier;
    // Where nothing is worked out to be lendable, there is nothing to wait for.
    const bool is_in_force = earlier.needs.is_guarding && round.policy.lending.enabled && !round.policy.drain;
    const bool is_taking_back = !earlier.evictions.empty() || std::ranges::any_of(earlier.pressures, &Pressure::acts);
    const Bytes most = most_ever_lendable(snapshot.node, round.policy.lending.memory);
    const Bytes room = earlier.lendable.memory + share_of(earlier.lendable.memory, kLeftByEndedJobs);
    Bytes held;
    for (const Pod* pod : snapshot.batch_pods()) held += held_by(*pod);
    for (const QueuedJob& job : snapshot.queue) held += job.is_starting ? job.memory : Bytes{};

    Plan plan;
    std::int64_t ahead = 0;
    for (const QueuedJob& job : snapshot.queue) {
      if (job.is_starting) continue;
      if (is_in_force && job.memory > most) {
        plan.turns.push_back(
            {job.uid, Turn::Kind::never,
             fmt::format("it asks for {} of memory, and this host can lend at most {}", job.memory, most)});
      } else if (!is_in_force || (ahead == 0 && !is_taking_back && held + job.memory <= room)) {
        plan.turns.push_back({job.uid, Turn::Kind::now});
        held += job.memory;
      } else if (job.memory > room && job.waited >= kBeforeOthersPass) {
        plan.turns.push_back(
            {job.uid, Turn::Kind::later,
             fmt::format("only {} is lendable in all, so other jobs go past it", earlier.lendable.memory)});
      } else {
        plan.turns.push_back({job.uid, Turn::Kind::later,
                              ahead > 0        ? counted(ahead, "job") + (ahead == 1 ? " is" : " are") + " ahead of it"
                              : is_taking_back ? "memory is being taken back"
                                               : fmt::format("{} is lendable, and running batch has or may take {}",
                                                             earlier.lendable.memory, held)});
        ++ahead;
      }
    }
    return plan;
  }
};

template StrategyHooks hooks_of<JobQueue>();

}  // namespace sublet::strategies
