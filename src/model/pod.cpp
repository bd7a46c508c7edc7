#include "model/pod.h"

#include <algorithm>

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

bool Pod::borrows_as_batch() const {
  return lent.requests.cpu > reclaimed.cpu.value_or(Millicores{}) ||
         lent.requests.memory > reclaimed.memory.value_or(Bytes{});
}

bool Pod::borrows_as_reclaimed() const { return reclaimed.cpu > Millicores{} || reclaimed.memory > Bytes{}; }

bool Pod::is_at_own_limit() const {
  const auto fills = [](const Usage& of, std::optional<Bytes> limit) {
    return limit && of.memory.value_or(Bytes{}) + of.cache.value_or(Bytes{}) >= share_of(*limit, 95_pct);
  };
  return fills(usage, limits.memory) || std::ranges::any_of(containers, [&](const Container& each) {
           return fills(each.usage, each.own.limits.memory);
         });
}

bool Pod::may_be_batch() const {
  return is_batch() || borrows() || marks.class_label == PodClass::batch || marks.tier_label == Tier::batch ||
         marks.tier_annotation == Tier::batch;
}

PodClass classify(const Pod& pod, const ClassSources& sources) {
  if (sources.request && pod.borrows()) return PodClass::batch;
  if (sources.class_label && pod.marks.class_label) return *pod.marks.class_label;
  std::optional<Tier> tier = sources.tier_label ? pod.marks.tier_label : std::nullopt;
  if (!tier && sources.tier_annotation) tier = pod.marks.tier_annotation;
  if (tier == Tier::batch) return PodClass::batch;
  return tier == Tier::system || pod.priority >= kSystemCriticalPriority ? PodClass::system : PodClass::service;
}

Band band_of(const Pod& pod) {
  if (pod.marks.band_label) return *pod.marks.band_label;
  switch (pod.priority / 1000) {
    case 9: return Band::prod;
    case 7: return Band::mid;
    case 5: return Band::batch;
    case 3: return Band::free;
    default: break;
  }
  const bool lowest =
      pod.marks.tier_label ? pod.marks.tier_label == Tier::batch : pod.qos_class == QosClass::best_effort;
  return lowest ? Band::batch : Band::prod;
}

}  // namespace sublet
