#pragma once

#include "model/plan.h"
#include "model/settings/policy.h"

// The settings in force for one pod. Its annotation beats the plugins, which beat the node's policy.
namespace sublet::strategies {

template <class Settings>
struct Tuned {
  Settings settings;
  std::string source;
  bool is_cut = false;  // Its annotation asks for more than the policy allows.
};

// A pod's containers. A standalone workload, which has none, counts as one without a name.
class ContainersOf {
 public:
  explicit ContainersOf(const Pod& pod) : containers_(pod.containers) {
    if (containers_.empty()) whole_.push_back({"", pod.lent, pod.own, pod.usage});
  }
  [[nodiscard]] auto begin() const { return (whole_.empty() ? containers_ : whole_).begin(); }
  [[nodiscard]] auto end() const { return (whole_.empty() ? containers_ : whole_).end(); }

 private:
  const std::vector<Container>& containers_;
  std::vector<Container> whole_;
};

// Every field is given. A pod that can have no burst has the mode `none`.
Tuned<BurstSettings> burst_of(const Pod& pod, const Policy& policy);

// A pod that has no memory QoS is not `enabled`.
Tuned<MemorySettings> memory_qos_of(const Pod& pod, const Policy& policy);

// What the node's policy says for a class. All is empty while that is off.
MemorySettings memory_qos_of(MemoryClass of, const MemoryQosPolicy& policy);

// The policy, canary or annotation that is behind a knob of this pod, or with no pod of a group or the node.
std::string source_of(Knob knob, const Pod* pod, const Policy& policy);

}  // namespace sublet::strategies
