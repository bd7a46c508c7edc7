#include "model/target.h"

namespace sublet {

std::vector<Target> groups_above(const Pod& pod) {
  std::vector<Target> groups;
  if (pod.in_best_effort_group()) groups.push_back(Target::best_effort_group());
  if (pod.qos_class == QosClass::burstable || pod.in_service_group) groups.push_back(Target::burstable_group());
  if (pod.qos_class || pod.in_batch_group || pod.memory_scope == MemoryScope::pool) {
    groups.push_back(Target::root_group());
  }
  return groups;
}

std::string to_string(const Target& target) {
  switch (target.kind) {
    case Target::Kind::node: return "node";
    case Target::Kind::root_group: return "qos/guaranteed";
    case Target::Kind::burstable_group: return "qos/burstable";
    case Target::Kind::best_effort_group: return "qos/besteffort";
    case Target::Kind::pod: return fmt::format("pod/{}", to_string(target.pod));
    case Target::Kind::container: return fmt::format("container/{}/{}", to_string(target.pod), target.container);
  }
  return {};
}

std::string for_people(std::string_view target, TargetNames names) {
  constexpr std::pair<std::string_view, std::string_view> kOnPlainHost[] = {{"node", "host"},
                                                                            {"qos/guaranteed", "pool"},
                                                                            {"qos/burstable", "pool/services"},
                                                                            {"qos/besteffort", "pool/batch"},
                                                                            {"pod/", ""}};
  for (const auto& [prefix, plain] : kOnPlainHost) {
    if (names == TargetNames::plain_host && target.starts_with(prefix)) {
      return std::string(plain).append(target.substr(prefix.size()));
    }
  }
  return std::string(target);
}

}  // namespace sublet
