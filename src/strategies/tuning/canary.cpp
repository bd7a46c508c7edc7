#include "strategies/tuning/canary.h"

#include "model/draw.h"

namespace sublet::strategies {

std::vector<Advice> advice_of_canaries(const Pod& pod, const Policy& policy) {
  std::vector<Advice> advice;
  for (const Canary& canary : policy.canaries) {
    if (selects(canary.namespaces, canary.selector, pod) &&
        place_of(fmt::format("{}/{}", canary.name, to_string(pod.name))) < canary.share) {
      advice.push_back({"canary " + canary.name, canary.burst, canary.memory});
    }
  }
  return advice;
}

}  // namespace sublet::strategies
