#include "offline/replay.h"

#include <algorithm>
#include <deque>
#include <set>

#include "strategies/decide.h"

namespace sublet::offline {
namespace {

template <class Quantity>
using Resource = std::optional<Quantity> Resources::*;

template <class Quantity>
std::optional<std::int64_t> count_of(std::optional<Quantity> amount) {
  return amount ? std::optional(amount->count) : std::nullopt;
}

// What all but batch use. A pod that missed a sample adds its request, or nothing if `measured_only`. Without a
// request, or with no pod measured, the sum is unknown.
template <class Quantity>
std::optional<Quantity> use_at(const Trace& trace, const Trace::Step& step, Resource<Quantity> resource,
                               bool measured_only) {
  Quantity sum;
  bool measured = false;
  for (const Trace::Reading& reading : step.readings) {
    if (trace.workloads[reading.workload].pod_class == PodClass::batch) continue;
    const std::optional<Quantity>& use = reading.use.*resource;
    if (!use && !(reading.requests.*resource)) return std::nullopt;
    measured = measured || use;
    sum += use ? *use : measured_only ? Quantity{} : *(reading.requests.*resource);
  }
  return measured && step.capacity.*resource ? std::optional(sum) : std::nullopt;
}

template <class Quantity>
Timeline timeline_of(const Trace& trace, Resource<Quantity> resource, Duration job_length) {
  Timeline timeline{.room = Series(trace.steps.size())};
  for (const Trace::Step& step : trace.steps) {
    timeline.capacity.push_back(count_of(step.capacity.*resource));
    timeline.use.push_back(count_of(use_at(trace, step, resource, false)));
  }
  const auto time = [&](std::size_t step) { return trace.steps[step].unix_seconds; };
  const std::int64_t horizon = std::max(job_length, trace.period) / 1s;
  std::deque<std::size_t> peaks;  // Later steps that no nearer one matches, the farthest and highest first.
  for (std::size_t step = trace.steps.size(); step-- > 0;) {
    while (!peaks.empty() && time(peaks.front()) - time(step) > horizon) peaks.pop_front();
    if (!timeline.use[step]) continue;
    if (!peaks.empty() && trace.steps.back().unix_seconds - time(step) >= horizon) {
      timeline.room[step] = std::max<std::int64_t>(*timeline.capacity[step] - *timeline.use[peaks.front()], 0);
    }
    while (!peaks.empty() && timeline.use[peaks.back()] <= timeline.use[step]) peaks.pop_back();
    peaks.push_back(step);
  }
  return timeline;
}

Snapshot snapshot_at(const Trace& trace, const Trace::Step& step, Instant now, std::vector<Pod> batch) {
  Snapshot snapshot{.now = now, .cpu_sampled_at = now, .pods = std::move(batch), .period = trace.period};
  Node& node = snapshot.node;
  node.cpu_capacity = step.capacity.cpu.value_or(Millicores{});
  node.cpu_reserved = step.set_aside.cpu.value_or(Millicores{});
  node.cpu_used = use_at(trace, step, &Resources::cpu, true);
  node.memory = {{.capacity = step.capacity.memory.value_or(Bytes{}),
                  .reserved = step.set_aside.memory.value_or(Bytes{}),
                  .used = use_at(trace, step, &Resources::memory, true)}};

  // Batch gets no more CPU than is idle.
  Millicores wanted;
  for (const Pod& pod : snapshot.pods) wanted += pod.usage.cpu.value_or(Millicores{});
  const Millicores idle = at_least_zero(node.cpu_capacity - node.cpu_used.value_or(Millicores{}));
  for (Pod& pod : snapshot.pods) {
    if (pod.usage.cpu && wanted > idle)
      pod.usage.cpu = Millicores{scale(pod.usage.cpu->count, idle.count, wanted.count)};
    if (node.cpu_used) *node.cpu_used += pod.usage.cpu.value_or(Millicores{});
    if (auto& used = node.memory.front().used) *used += pod.usage.memory.value_or(Bytes{});
  }

  for (const Trace::Reading& reading : step.readings) {
    const Trace::Workload& workload = trace.workloads[reading.workload];
    if (workload.pod_class != PodClass::service) continue;
    snapshot.pods.push_back({.name = {"services", workload.name},
                             .uid = workload.name,
                             .reserved = reading.requests,
                             .usage = {.cpu = reading.use.cpu, .memory = reading.use.memory},
                             .qos_class = QosClass::burstable});
  }
  return snapshot;
}

template <class Quantity>
void record(Lending& lending, Quantity lendable, std::optional<Quantity> known, std::optional<Quantity> lent) {
  lending.lendable.push_back(known ? std::optional(lendable.count) : std::nullopt);
  lending.lent.push_back(known ? count_of(lent) : std::nullopt);
}

}  // namespace

Timelines timelines_of(const Trace& trace, Duration job_length) {
  return {timeline_of(trace, &Resources::cpu, job_length), timeline_of(trace, &Resources::memory, job_length)};
}

Replay replay(const Trace& trace, const Policy& policy, BatchSource batch, Duration job_length) {
  const std::optional<Policy> in_force = policy;
  Replay result;
  BatchLoad load(batch, job_length);
  strategies::Decision decision;
  std::set<std::pair<std::string, PodName>> seen;
  const auto tally = [&](const std::vector<Eviction>& evictions, std::map<std::string, std::int64_t>& counts) {
    std::int64_t fresh = 0;
    for (const Eviction& eviction : evictions) {
      if (!seen.emplace(eviction.plugin, eviction.pod).second) continue;
      ++counts[eviction.plugin];
      ++fresh;
    }
    return fresh;
  };
  for (const Trace::Step& step : trace.steps) {
    const Instant now(24h + 1s * (step.unix_seconds - trace.steps.front().unix_seconds));
    Snapshot snapshot = snapshot_at(trace, step, now, load.pods(trace, step, now));
    snapshot.node.kubelet = Kubelet{.offered = decision.plan.offer.amounts};
    decision = strategies::decide(snapshot, in_force, std::move(decision.state));
    const Plan& plan = decision.plan;
    const Resources lent = snapshot.borrowed();
    record(result.cpu, plan.lendable.cpu, snapshot.node.cpu_used, lent.cpu);
    record(result.memory, plan.lendable.memory, snapshot.node.memory.front().used, lent.memory);
    result.evicted.push_back(tally(plan.evictions, result.evictions));
    tally(plan.dry_run_evictions, result.dry_run_evictions);
    load.follow(plan, step, now);
  }
  result.finished_jobs = load.finished();
  return result;
}

}  // namespace sublet::offline
