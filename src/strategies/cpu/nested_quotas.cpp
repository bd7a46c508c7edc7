#include <algorithm>
#include <utility>

#include "strategies/cpu/nested_quotas.h"

namespace sublet::strategies {
namespace {

const Pod& no_pod() {
  static const Pod kNone;
  return kNone;
}

const Pod& pod_named(const Snapshot& snapshot, const PodName& name) {
  const Pod* pod = snapshot.find(name);
  return pod != nullptr ? *pod : no_pod();
}

// The pod whose quota this is. For any other target or knob, one with no containers.
const Pod& owner_of(const Snapshot& snapshot, const Target& target, Knob knob) {
  return target.kind == Target::Kind::pod && knob == Knob::cpu_limit ? pod_named(snapshot, target.pod) : no_pod();
}

bool is_cap(const Write& write) {
  return write.lifetime == Lifetime::leased && std::holds_alternative<Millicores>(write.value);
}

Target within(const Target& pod, const Container& container) {
  return {Target::Kind::container, pod.pod, container.name};
}

void extend(std::vector<KnobOf>& knobs, const Snapshot& snapshot) {
  for (const KnobOf& of : std::vector(knobs)) {
    for (const Container& container : owner_of(snapshot, of.target, of.knob).containers) {
      knobs.push_back({within(of.target, container), of.knob});
    }
  }
}

}  // namespace

void extend_to_containers(Plan& proposal, const Snapshot& snapshot) {
  extend(proposal.suspensions, snapshot);
  if (snapshot.node.kernel.free_quotas) return;
  extend(proposal.prerecord, snapshot);

  const auto is_affected = [&](const Write& write) {
    return is_cap(write) || owner_of(snapshot, write.target, write.knob).has_cpu_limit;
  };
  if (std::ranges::none_of(proposal.writes, is_affected)) return;
  for (Write& write : std::exchange(proposal.writes, {})) {
    const Pod& pod = owner_of(snapshot, write.target, write.knob);
    const std::vector<Container>& containers = pod.containers;
    // The runtime's write of a container's own quota would fail beneath a smaller one, and with it the start.
    const bool spares_the_pod = pod.has_cpu_limit;
    if (is_cap(write)) {
      for (const Container& container : containers) {
        const Millicores share = std::get<Millicores>(write.value) / (spares_the_pod ? std::ssize(containers) : 1);
        proposal.writes.push_back({within(write.target, container), write.knob, std::max(share, kLeastCpuLimit),
                                   write.reason, write.lifetime});
      }
    }
    if (spares_the_pod) {
      proposal.skips.push_back({write.target, write.knob,
                                "on cgroup v1 it could keep a container with a CPU limit from starting: "
                                "replaced by quotas on the containers",
                                Skip::Kind::replaced});
    } else {
      proposal.writes.push_back(std::move(write));
    }
  }
}

void fit_caps_to_group(Plan& proposals, const Snapshot& snapshot) {
  const auto of_group = std::ranges::find_if(proposals.writes, [](const Write& write) {
    return write.target == Target::best_effort_group() && write.knob == Knob::cpu_limit && is_cap(write);
  });
  if (snapshot.node.kernel.free_quotas || of_group == proposals.writes.end()) return;
  for (Write& write : proposals.writes) {
    if (!is_cap(write) || pod_named(snapshot, write.target.pod).qos_class != QosClass::best_effort) continue;
    write.value = std::min(write.value, of_group->value);
  }
}

}  // namespace sublet::strategies
