#include "strategies/cpu/suppression.h"
#include "strategies/cpu/cpu_choice.h"

namespace sublet::strategies {
namespace {

void lease(Plan& plan, const Target& target, Knob knob, const Value& value, const std::string& reason) {
  plan.writes.push_back({target, knob, value, reason, Lifetime::leased});
}

void set_own_limits_aside(Plan& plan, const Pod& pod) {
  const auto set_aside = [&](const Target& target, const Demand& lent) {
    if (lent.limits.cpu)
      lease(plan, target, Knob::cpu_limit, Unlimited{}, "the quota of the BestEffort cgroup replaces its own");
  };
  set_aside(Target::of(pod), pod.lent);
  for (const Container& container : pod.containers) set_aside(Target::of(pod, container), container.lent);
}

void hold_by_quota(Plan& plan, const Snapshot& snapshot, Millicores quota, const std::string& reason) {
  plan.batch_cpu = quota;
  lease(plan, Target::best_effort_group(), Knob::cpu_limit, quota, reason);
  for (const Pod* pod : snapshot.batch_pods()) {
    if (pod->qos_class == QosClass::best_effort) {
      set_own_limits_aside(plan, *pod);
      continue;
    }
    plan.prerecord.push_back({Target::of(*pod), Knob::cpu_limit});
    lease(plan, Target::of(*pod), Knob::cpu_limit, quota, reason);
  }
}

// On v1 a container cannot start with CPUs that its parent lacks, so there only containers are confined.
void confine(Plan& plan, const Snapshot& snapshot, const CpuSet& cpus, const std::string& reason) {
  const Target group = Target::best_effort_group();
  const bool by_parent = snapshot.node.kernel.free_cpusets;
  if (by_parent) {
    lease(plan, group, Knob::cpuset, Confinement{cpus}, reason);
  } else {
    plan.skips.push_back({group, Knob::cpuset,
                          "on cgroup v1 it would keep containers from starting: replaced by cpusets on the containers",
                          Skip::Kind::replaced});
  }
  for (const Pod& pod : snapshot.pods) {
    const bool in_group = pod.qos_class == QosClass::best_effort;
    if (!in_group && !pod.is_batch()) continue;
    if (pod.qos_class == QosClass::guaranteed) {
      plan.skips.push_back({Target::of(pod), Knob::cpuset, "the kubelet may give a Guaranteed pod CPUs of its own"});
    } else if (!by_parent) {
      const Confinement confinement{cpus, snapshot.node.cpu_layout->exclusive};
      for (const Container& part : pod.containers) {
        lease(plan, Target::of(pod, part), Knob::cpuset, confinement, reason);
      }
    } else if (!in_group) {
      lease(plan, Target::of(pod), Knob::cpuset, Confinement{cpus}, reason);
    }
  }
}

void hold_by_cpuset(Plan& plan, const Snapshot& snapshot, Millicores allowed, const std::string& reason) {
  const auto skip = [&](std::string why) {
    plan.skips.push_back({Target::best_effort_group(), Knob::cpuset, std::move(why)});
  };
  const std::int64_t count = allowed.count / kOneCpu.count;
  const std::optional<CpuLayout>& layout = snapshot.node.cpu_layout;
  if (!layout) {
    plan.batch_cpu = allowed;
    return skip(fmt::format("batch gets up to {} CPUs, and only the node itself can tell which: {}", count, reason));
  }
  if (layout->cpus.empty()) return skip("the kubelet's cgroups lack the cpuset controller, so batch is not suppressed");
  const CpuSet cpus = choose_cpus(layout->cpus, layout->exclusive | snapshot.node.withheld_cpus, count);
  if (cpus.empty()) return skip("every CPU is reserved or given out exclusively, so batch is not suppressed");
  plan.batch_cpu = kOneCpu * cpus.size();
  confine(plan, snapshot, cpus, reason);
}

}  // namespace

Plan Suppression::propose(const Round& round, State& state) const {
  const Snapshot& snapshot = round.snapshot;
  Plan plan;
  // For one round more, so that it is lifted in order: on v1 the pods' own limits would not fit beneath it.
  if (state.means == Means::quota && state.allowed)
    plan.prerecord.push_back({Target::best_effort_group(), Knob::cpu_limit});
  if (state.means != means) state = {means};
  if (means == Means::none) return plan;

  follow_load(state, snapshot, *this);
  if (!state.allowed) {
    plan.skips.push_back({Target::best_effort_group(), means == Means::quota ? Knob::cpu_limit : Knob::cpuset,
                          "the node's CPU use is not known, so batch is not suppressed"});
    return plan;
  }
  plan.needs = needs_of(state, snapshot.node.cpu_capacity);
  const std::string reason = fmt::format("to keep the node below {} busy, batch gets {} CPU", threshold, state.budget);
  (means == Means::quota ? hold_by_quota : hold_by_cpuset)(plan, snapshot, *state.allowed, reason);
  return plan;
}

void Suppression::describe(const Schema<Suppression>& spec) {
  using enum Means;
  const auto suppress =
      spec.in(Scope::cluster_node)
          .section("cpu.suppress",
                   "Keeps the whole node's CPU use below a threshold at all times, as Koordinator does. The BestEffort "
                   "cgroup gets `capacity * threshold - use of everything else`. With 10 cores, a threshold of 65% and "
                   "4 cores in use, it gets 2.5. That amount falls at once, and rises by a tenth of the node each "
                   "second. It also limits BestEffort pods that are not batch, so first give kube-proxy and the like a "
                   "CPU request. A batch pod that also has ordinary requests is not BestEffort, and gets the same "
                   "amount for itself, so such pods can together exceed the threshold. Two annotations on the Node can "
                   "keep more from batch. `node.koordinator.sh/reservation` is like `{\"resources\": {\"cpu\": \"2\", "
                   "\"memory\": \"4Gi\"}, \"reservedCPUs\": \"0-3\"}`, and also lowers what is lendable. "
                   "`node.koordinator.sh/system-qos-resource` is like `{\"cpuset\": \"0-1\"}`.");
  suppress.field("by", &Suppression::means, words<Means>({{"none", none}, {"quota", quota}, {"cpuset", cpuset}}),
                 "`quota` gives the cgroup a CPU quota, which replaces batch pods' own CPU limits. `cpuset` confines "
                 "it to at least 2 whole CPUs, avoiding those that the kubelet has assigned exclusively. On cgroup v1, "
                 "a cpuset reaches a container only once it is running, and never an init container.");
  suppress.field("threshold", &Suppression::threshold, percent(), "The share of the CPUs that the whole node may use.");
  suppress.field("minimum", &Suppression::minimum, percent(),
                 "The share of the CPUs that the cgroup always gets. Set it to 5% or so, because with no minimum a pod "
                 "can take very long to start.");
}

template StrategyHooks hooks_of<Suppression>();

}  // namespace sublet::strategies
