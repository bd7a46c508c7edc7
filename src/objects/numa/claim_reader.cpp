#include "objects/numa/claim_reader.h"

#include <algorithm>

#include "base/quantity.h"
#include "objects/numa/sizes.h"

namespace sublet {
namespace {

// A missing request defaults to the limit, as in the API server.
numa::Claim::Part read_part(const Field& container, numa::Claim::Role role) {
  const Field resources = container["resources"];
  numa::Sizes sizes = read_sizes(resources["limits"]);
  for (auto& requested : read_sizes(resources["requests"])) {
    if (std::ranges::count(sizes, requested.first, &numa::Sizes::value_type::first) == 0)
      sizes.push_back(std::move(requested));
  }
  return {text_of(container["name"]), role, std::move(sizes), read_amounts(resources["limits"]).cpu.value_or(0_mcpu)};
}

}  // namespace

std::shared_ptr<const numa::Claim> read_numa_claim(const Field& object, const PodObject& pod) {
  using Role = numa::Claim::Role;
  const Field spec = object["spec"];
  if (pod.pod.qos_class != QosClass::guaranteed || read_amounts(spec["resources"]["requests"]) != Resources{} ||
      read_amounts(spec["resources"]["limits"]) != Resources{}) {
    return nullptr;
  }
  numa::Claim claim{.uid = pod.cgroup_uid,
                    .pod = pod.pod.name,
                    .created = object["metadata"]["creationTimestamp"].parsed(parse_rfc3339).value_or(0),
                    .has_started = !pod.running.empty() || pod.phase == "Running"};
  for (const Field& container : spec["initContainers"].items()) {
    claim.parts.push_back(
        read_part(container, container["restartPolicy"].text() == "Always" ? Role::sidecar : Role::init));
  }
  for (const Field& container : spec["containers"].items()) claim.parts.push_back(read_part(container, Role::app));

  bool has_later_started = pod.phase == "Running";
  for (std::size_t at = claim.parts.size(); at-- > 0;) {
    numa::Claim::Part& part = claim.parts[at];
    part.is_over = part.role == Role::init && has_later_started;
    has_later_started =
        has_later_started || std::ranges::count(pod.running, part.container, &RunningContainer::name) > 0;
  }
  return std::make_shared<const numa::Claim>(std::move(claim));
}

}  // namespace sublet
