#include "model/pod.h"

#include "base/text.h"

namespace sublet {

std::string to_string(const PodName& pod) { return pod.space + '/' + pod.name; }

bool is_workload_name(std::string_view name) {
  return name.size() <= 63 && is_alphanumeric_or(name, "._-") && is_alphanumeric_or(name.substr(0, 1), "");
}

std::string_view to_string(PodClass pod_class) {
  switch (pod_class) {
    case PodClass::service: return "service";
    case PodClass::batch: return "batch";
    case PodClass::system: return "system";
  }
  return {};
}

std::optional<PodClass> parse_pod_class(std::string_view text) {
  for (const PodClass pod_class : {PodClass::service, PodClass::batch, PodClass::system}) {
    if (text == to_string(pod_class)) return pod_class;
  }
  return std::nullopt;
}

}  // namespace sublet
