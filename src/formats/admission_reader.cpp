#include "formats/admission_reader.h"

#include "base/quantity.h"
#include "formats/selector_reader.h"

namespace sublet::formats {
namespace {

Labels read_marks_to_add(const Field& map, bool are_labels) {
  Labels marks;
  for (const auto& [key, value] : map.entries()) {
    if (const auto checked = parse_label_key(key); !checked) value.fault(checked.error().message);
    marks.emplace_back(key, (are_labels ? value.parsed(parse_label_value) : value.text()).value_or(""));
  }
  return marks;
}

Result<std::string> parse_name_or_none(std::string_view text) { return text.empty() ? "" : parse_object_name(text); }

}  // namespace

std::optional<AdmissionRule> read_admission_rule(const Field& spec) {
  using enum AdmissionRule::Onboard;
  const Field field = spec["admission"];
  const bool is_for_pods = spec["podSelector"] || spec["namespaces"];
  const bool is_for_nodes = spec["nodeSelector"] || spec["nodeNames"];
  const bool exempts = is_for_pods && !is_for_nodes && spec["exempt"].boolean() == true;
  if (!field && !exempts) return std::nullopt;
  if (!is_for_pods) field.fault("this is for some pods; add a podSelector or namespaces");
  if (is_for_nodes) field.fault("a new pod has no node yet; remove nodeSelector and nodeNames");
  field.allow_only({"onboard", "resourceNames", "cap", "percent", "namespaceSelector", "labels", "annotations",
                    "priorityClassName", "schedulerName"});
  const Field cap = field["cap"];
  cap.allow_only({"cpu", "memory"});
  if (cap && !spec["namespaces"]) cap.fault("this is for each of some namespaces; add namespaces");
  const auto onboard = choose<AdmissionRule::Onboard>(
      field["onboard"], {{"always", always}, {"never", never}, {"byPriorityBand", by_band}});
  return AdmissionRule{
      .namespaces = read_namespaces(spec["namespaces"]),
      .namespace_selector = read_selector(field["namespaceSelector"]),
      .pod_selector = read_selector(spec["podSelector"]),
      .share = field["percent"].parsed(parse_percent, 0_pct, 100_pct).value_or(100_pct),
      .onboard = exempts ? never : onboard,
      .as_reclaimed = choose<bool>(field["resourceNames"], {{"batch", false}, {"reclaimed", true}}),
      .labels = read_marks_to_add(field["labels"], true),
      .annotations = read_marks_to_add(field["annotations"], false),
      .priority_class = field["priorityClassName"].parsed(parse_name_or_none),
      .scheduler = field["schedulerName"].parsed(parse_object_name),
      .cap = {cap["cpu"].parsed(parse_cpu), cap["memory"].parsed(parse_memory)},
  };
}

}  // namespace sublet::formats
