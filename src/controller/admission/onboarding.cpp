#include "controller/admission/onboarding.h"

#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"
#include "controller/admission/edit.h"
#include "controller/admission/eligibility.h"
#include "objects/pod_reader.h"

namespace sublet::controller {
namespace {

using Onboard = AdmissionRule::Onboard;
using Outcome = Onboarded::Outcome;

// The name is made up after mutation, and nothing here depends on it.
Result<Pod> read_new_pod(Tree object) {
  object.at("metadata").set("name", "new");
  Faults faults;
  Pod pod = read_pod(Field(object, "pod", faults)).pod;
  RETURN_IF_FAILED(faults.result());
  return pod;
}

bool selects(const AdmissionRule& rule, const Labels& labels, const AdmissionContext& context) {
  const auto& of_namespace = context.namespace_labels;
  return (rule.namespaces.empty() || std::ranges::count(rule.namespaces, context.space) > 0) &&
         (of_namespace ? rule.namespace_selector.matches(*of_namespace)
                       : rule.namespace_selector.requirements.empty()) &&
         rule.pod_selector.matches(labels);
}

bool changes_pods(const AdmissionRule& rule) {
  return rule.onboard.value_or(Onboard::never) != Onboard::never || !rule.labels.empty() || !rule.annotations.empty() ||
         !rule.priority_class.value_or("").empty() || rule.scheduler;
}

void lay_over(AdmissionRule& all, const AdmissionRule& rule) {
  all.policy = all.policy.empty() ? rule.policy : fmt::format("{},{}", rule.policy, all.policy);
  if (rule.onboard) all.onboard = rule.onboard;
  if (rule.name_set) all.name_set = rule.name_set;
  if (rule.priority_class) all.priority_class = rule.priority_class;
  if (rule.scheduler) all.scheduler = rule.scheduler;
  std::ranges::copy(rule.labels, std::back_inserter(all.labels));
  std::ranges::copy(rule.annotations, std::back_inserter(all.annotations));
}

Onboarded leave_alone(const Tree& pod, const std::string& reason) {
  Edit edit(pod);
  edit.set({"metadata", "annotations", std::string(kLeftAlone)}, reason);
  return {Outcome::left_alone, edit.patch(), reason};
}

// The API server has already filled these in from the old class, and checks them against the new.
void set_priority(Edit& edit, const std::string& name, const PriorityClass& given) {
  edit.set({"spec", "priorityClassName"}, name);
  edit.set({"spec", "priority"}, given.value);
  edit.set({"spec", "preemptionPolicy"}, given.preemption);
}

// The API server writes the global default's name into a pod that has none. Only managedFields tells the two apart.
bool names_a_priority_class(const Tree& pod, const AdmissionContext& context) {
  const std::string& name = pod["spec"]["priorityClassName"].text;
  if (name.empty()) return false;
  const PriorityClass* found = context.priority_class(name);
  return found == nullptr || !found->is_global_default ||
         std::ranges::any_of(pod["metadata"]["managedFields"].children, [](const Tree& manager) {
           return manager["fieldsV1"]["f:spec"].find("f:priorityClassName") != nullptr;
         });
}

// When memory is short, the kubelet goes by priority, and at the same one it would evict a large service first.
void lower_priority(Edit& edit, const Tree& pod, const AdmissionContext& context) {
  const PriorityClass* batch = context.priority_class(kBatchPriorityClass);
  if (batch == nullptr || names_a_priority_class(pod, context)) return;
  if (batch->value < pod["spec"]["priority"].integer().value_or(0)) set_priority(edit, kBatchPriorityClass, *batch);
}

Result<> mark(Edit& edit, const AdmissionRule& rule, const AdmissionContext& context) {
  for (const auto& [key, value] : rule.labels) edit.set({"metadata", "labels", key}, value);
  for (const auto& [key, value] : rule.annotations) edit.set({"metadata", "annotations", key}, value);
  edit.set({"metadata", "annotations", std::string(kAdmittedBy)}, rule.policy);
  if (rule.scheduler) edit.set({"spec", "schedulerName"}, *rule.scheduler);
  if (rule.priority_class.value_or("").empty()) return {};
  const PriorityClass* found = context.priority_class(*rule.priority_class);
  if (found == nullptr) return fail("there is no PriorityClass {}", quote(*rule.priority_class));
  set_priority(edit, *rule.priority_class, *found);
  return {};
}

struct Names {
  std::string ordinary;
  std::string_view ResourceNames::* lent;
};

// Katalyst's names take only whole numbers, and the API server writes 1.1Gi in thousandths of a byte.
std::string as_lent(const Names& names, const std::string& text) {
  if (names.ordinary == "cpu") return std::to_string(parse_kubernetes_cpu(text).value_or(Millicores{}).count);
  return text.ends_with('m') ? std::to_string(parse_kubernetes_memory(text).value_or(Bytes{}).count) : text;
}

// A quota wants the ordinary name to be there, and a LimitRange would put its default back. A zero answers both, and
// to the scheduler and the kubelet it is nothing.
void convert(Edit& edit, const Edit::Path& resources, const Tree& given, const Names& names, NameSet name_set,
             bool leaves_zero) {
  const bool borrows = std::ranges::any_of(given.children, [&](const Tree& list) {
    return std::ranges::any_of(kLentResources.all, [&](const auto& lent) { return !list[lent.*names.lent].is_null(); });
  });
  const auto asked = [&](const char* list) {
    const std::string& text = given[list][names.ordinary].text;
    return text == "0" ? "" : text;
  };
  const std::string most = asked("limits").empty() ? asked("requests") : asked("limits");
  for (const char* list : {"requests", "limits"}) {
    const auto path_of = [&](std::string_view name) {
      Edit::Path path = resources;
      path.insert(path.end(), {list, std::string(name)});
      return path;
    };
    // Under Katalyst's names a request must equal its limit.
    if (const std::string amount = name_set == NameSet::reclaimed ? most : asked(list); !borrows && !amount.empty()) {
      edit.set(path_of(kLentResources[name_set].*names.lent), as_lent(names, amount));
    }
    if (asked(list).empty()) continue;
    leaves_zero ? edit.set(path_of(names.ordinary), "0") : edit.remove(path_of(names.ordinary));
  }
}

void convert_containers(Edit& edit, const Tree& pod, NameSet name_set, const AdmissionContext& context) {
  const bool leaves_zero = context.has_quota || !context.limit_ranges.empty();
  for (const char* kind : {"initContainers", "containers"}) {
    for (int number = 0; const Tree& container : pod["spec"][kind].children) {
      const Edit::Path resources{"spec", kind, std::to_string(number++), "resources"};
      if (why_container_cannot_borrow(container)) continue;
      for (const Names& names : {Names{"cpu", &ResourceNames::cpu}, Names{"memory", &ResourceNames::memory}}) {
        convert(edit, resources, container["resources"], names, name_set, leaves_zero);
      }
    }
  }
}

// Another webhook may have added a container since the first call.
Onboarded onboard_again(const Tree& object, const AdmissionRule& all, const AdmissionContext& context) {
  const auto pod = read_new_pod(object);
  if (!pod || !pod->borrows() || all.onboard.value_or(Onboard::never) == Onboard::never) return {};
  if (all.onboard == Onboard::by_koordinator_priority && koordinator_priority_of(*pod) != KoordinatorPriority::batch)
    return {};
  for (const Tree& range : context.limit_ranges) {
    if (why_range_forbids_borrowing(range, object["spec"], *pod)) return {};
  }
  Edit edit(object);
  convert_containers(edit, object, all.name_set.value_or(NameSet::batch), context);
  return {.patch = edit.patch()};
}

Onboarded onboard_anew(const Tree& object, const AdmissionRule& all, const AdmissionContext& context) {
  const auto given = read_new_pod(object);
  if (!given) {
    return leave_alone(object, fmt::format("it cannot be read: {}", first_line(given.error().message)));
  }
  if (given->is_static || given->priority >= kSystemCriticalPriority) return {};
  Edit edit(object);
  if (const Result<> marked = mark(edit, all, context); !marked) {
    return leave_alone(object, marked.error().message);
  }

  const Pod marked = read_new_pod(edit.object()).value_or(*given);
  if (all.onboard == Onboard::by_koordinator_priority && koordinator_priority_of(marked) == KoordinatorPriority::mid) {
    return leave_alone(object, "it is in Koordinator's mid band, whose resources are not lent");
  }
  if (all.onboard != Onboard::always && (all.onboard != Onboard::by_koordinator_priority ||
                                         koordinator_priority_of(marked) != KoordinatorPriority::batch)) {
    return {Outcome::marked, edit.patch()};
  }
  if (const auto why = why_pod_cannot_borrow(object, *given, context)) return leave_alone(object, *why);
  if (all.onboard == Onboard::always) edit.set({"metadata", "labels", "sublet.io/class"}, "batch");
  if (!all.priority_class) lower_priority(edit, object, context);
  convert_containers(edit, object, all.name_set.value_or(NameSet::batch), context);
  return {Outcome::onboarded, edit.patch()};
}

}  // namespace

Onboarded onboard(const Tree& pod, std::span<const AdmissionRule> rules, const AdmissionContext& context) {
  const Tree& annotations = pod["metadata"]["annotations"];
  if (!annotations[kLeftAlone].is_null()) return {};
  const bool is_again = !annotations[kAdmittedBy].is_null();
  Labels labels;
  for (const Tree& label : pod["metadata"]["labels"].children) labels.emplace_back(label.key, label.text);

  AdmissionRule all;
  const AdmissionRule* missed = nullptr;
  for (const AdmissionRule& rule : rules) {
    const bool has_a_say = changes_pods(rule) || rule.onboard || rule.name_set || rule.priority_class;
    if (!has_a_say || !selects(rule, labels, context)) continue;
    if (is_again || context.draw < rule.share) {
      lay_over(all, rule);
    } else {
      missed = &rule;
    }
  }
  if (is_again) return onboard_again(pod, all, context);
  if (changes_pods(all)) return onboard_anew(pod, all, context);
  // The note keeps a second call from drawing again.
  if (missed != nullptr) {
    return leave_alone(pod, fmt::format("it is not among the {} that {} takes", missed->share, missed->policy));
  }
  return {};
}

}  // namespace sublet::controller
