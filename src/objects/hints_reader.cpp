#include "objects/hints_reader.h"

#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"

namespace sublet {
namespace {

constexpr std::string_view kLevel = "katalyst.kubewharf.io/qos_level";
constexpr std::string_view kMemoryEnhancement = "katalyst.kubewharf.io/memory_enhancement";
constexpr std::string_view kEvictionPolicy = "koordinator.sh/eviction-policy";
constexpr std::string_view kEvictionPriority = "koordinator.sh/eviction-priority";
constexpr std::size_t kLongestAnnotation = 4096;

template <class T>
std::optional<T> look_up(const Tree& word, std::initializer_list<std::pair<std::string_view, T>> meanings) {
  const auto* found = std::ranges::find(meanings, word.text, &std::pair<std::string_view, T>::first);
  return found != meanings.end() ? std::optional(found->second) : std::nullopt;
}

std::int32_t number_in(const Tree& mark) {
  using Int32 = std::numeric_limits<std::int32_t>;
  const std::int64_t number = parse_integer(mark.text).value_or(0);
  return number >= Int32::min() && number <= Int32::max() ? static_cast<std::int32_t>(number) : 0;
}

Tree json_in(const Tree& annotation) {
  return annotation.text.size() <= kLongestAnnotation ? parse_json(annotation.text).value_or(Tree()) : Tree();
}

// A list that cannot be read allows no evictor.
std::optional<std::vector<std::string>> read_evictors(const Tree& annotation) {
  if (annotation.is_null()) return std::nullopt;
  std::vector<std::string> names;
  if (const Tree list = json_in(annotation); list.kind == Tree::Kind::list) {
    for (const Tree& name : list.children) names.push_back(name.text);
  }
  return names;
}

// A ratio that cannot be read tolerates anything.
std::optional<BasisPoints> read_overuse(const Tree& annotation) {
  if (annotation.is_null()) return std::nullopt;
  const Tree ratio = json_in(annotation)["rss_overuse_threshold"];
  if (ratio.is_null()) return std::nullopt;
  const Millicores thousandths = parse_kubernetes_cpu(ratio.text).value_or(Millicores{});
  return BasisPoints{thousandths > Millicores{} ? (thousandths * 10).count : std::numeric_limits<std::int64_t>::max()};
}

}  // namespace

PodHints read_hints(const Field& metadata) {
  using enum KoordinatorQos;
  const Tree& labels = metadata.tree()["labels"];
  const Tree& annotations = metadata.tree()["annotations"];
  const auto labelled =
      choose<PodClass>(metadata["labels"][kClassKey],
                       {{"service", PodClass::service}, {"batch", PodClass::batch}, {"system", PodClass::system}});
  return {
      .class_label = annotations[kClassKey].text == "service" ? PodClass::service : labelled,
      .qos_label = look_up<KoordinatorQos>(
          labels["koordinator.sh/qosClass"],
          {{"LSE", exclusive}, {"LSR", pinned}, {"LS", shared}, {"BE", batch}, {"SYSTEM", system}}),
      .qos_annotation = look_up<KoordinatorQos>(annotations[kLevel], {{"dedicated_cores", exclusive},
                                                                      {"shared_cores", shared},
                                                                      {"reclaimed_cores", batch},
                                                                      {"system_cores", system}}),
      .priority_label = look_up<KoordinatorPriority>(labels["koordinator.sh/priority-class"],
                                                     {{"koord-prod", KoordinatorPriority::prod},
                                                      {"koord-mid", KoordinatorPriority::mid},
                                                      {"koord-batch", KoordinatorPriority::batch},
                                                      {"koord-free", KoordinatorPriority::free}}),
      .opts_in = labels["koordinator.sh/eviction-enabled"].text == "true",
      .evictors = read_evictors(annotations[kEvictionPolicy]),
      .eviction_priority = number_in(annotations[kEvictionPriority]),
      .sub_priority = number_in(labels["koordinator.sh/priority"]),
      .tolerated_overuse = read_overuse(annotations[kMemoryEnhancement]),
  };
}

std::vector<FieldMask> hint_annotations() {
  return {{kClassKey}, {kLevel}, {kMemoryEnhancement}, {kEvictionPolicy}, {kEvictionPriority}};
}

}  // namespace sublet
