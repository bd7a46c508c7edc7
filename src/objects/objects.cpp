#include "objects/objects.h"

#include "base/text.h"

namespace sublet {
namespace {

// To pass over a "pod" as if it were some other kind would give a plausible but wrong answer.
bool is_well_spelt(const std::string& kind, const Field& written, std::string_view usual_kind) {
  constexpr const char* kUsual[] = {
      "List",       "Node",          "Pod",        "Namespace",           "NodeMetrics",
      "PodMetrics", "PriorityClass", "NodeReport", "PodDisruptionBudget", "PersistentVolumeClaim"};
  for (const char* usual : kUsual) {
    if (same_but_for_case(kind, usual)) return kind == usual || written.one_of({usual});
  }
  if (is_alphanumeric_or(kind, "-")) return true;
  written.fault(fmt::format("{} is not a kind; write it like {}", quote(kind), quote(usual_kind)));
  return false;
}

// The API server leaves the kind out of the items of a typed list, such as a PodList.
void collect(std::vector<Object>& objects, const Field& field, std::string_view implied_kind,
             std::string_view usual_kind) {
  constexpr std::string_view kList = "List";
  const Field written =
      implied_kind.empty() ? field["kind"].required(fmt::format("kind: {}", usual_kind)) : field["kind"];
  const std::string kind = written.text().value_or(std::string(implied_kind));
  if (kind.ends_with(kList)) {
    if (const Field more = field["metadata"]["continue"]; !more.tree().text.empty()) {
      more.fault("this is one page of a longer list; give the whole list");
    }
    const std::string item_kind = kind.substr(0, kind.size() - kList.size());
    for (const Field& item : field["items"].items()) collect(objects, item.as_root(), item_kind, usual_kind);
  } else if (!kind.empty() && is_well_spelt(kind, written, usual_kind)) {
    objects.push_back({kind, field});
  }
}

}  // namespace

std::vector<Object> objects_in(const std::vector<Tree>& documents, std::string_view file, Faults& faults,
                               std::string_view usual_kind) {
  std::vector<Object> objects;
  for (const Tree& document : documents) collect(objects, Field(document, file, faults), "", usual_kind);
  return objects;
}

std::vector<Object> objects_in(const Field& field, std::string_view implied_kind) {
  std::vector<Object> objects;
  collect(objects, field, implied_kind, "Pod");
  return objects;
}

}  // namespace sublet
