#include "controller/admission/onboarding.h"

#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"
#include "controller/admission/edit.h"
#include "controller/admission/obstacles.h"
#include "objects/pod_reader.h"

namespace sublet::controller {
namespace {

using Onboard = AdmissionRule::Onboard;
using Outcome = Onboarded::Outcome;

// The name is made up after mutation, and nothing here depends on it.
Result<Pod> read_newborn(Tree object) {
  object.at("metadata").set("name", "new");
  Faults faults;
  Pod pod = read_pod(Field(object, "pod", faults)).pod;
  RETURN_IF_FAILED(faults.result());
  return pod;
}

bool selects(const AdmissionRule& rule, const Labels& labels, const Surroundings& surroundings) {
  const auto& of_namespace = surroundings.namespace_labels;
  return (rule.namespaces.empty() || std::ranges::count(rule.namespaces, surroundings.space) > 0) &&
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
  if (rule.as_reclaimed) all.as_reclaimed = rule.as_reclaimed;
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
bool names_a_priority_class(const Tree& pod, const Surroundings& surroundings) {
  const std::string& name = pod["spec"]["priorityClassName"].text;
  if (name.empty()) return false;
  const PriorityClass* found = surroundings.priority_class(name);
  return found == nullptr || !found->is_global_default ||
         std::ranges::any_of(pod["metadata"]["managedFields"].children, [](const Tree& manager) {
           return manager["fieldsV1"]["f:spec"].find("f:priorityClassName") != nullptr;
         });
}

// When memory is short, the kubelet goes by priority, and at the same one it would evict a large service first.
void lower_priority(Edit& edit, const Tree& pod, const Surroundings& surroundings) {
  const PriorityClass* batch = surroundings.priority_class(kBatchPriorityClass);
  if (batch == nullptr || names_a_priority_class(pod, surroundings)) return;
  if (batch->value < pod["spec"]["priority"].integer().value_or(0)) set_priority(edit, kBatchPriorityClass, *batch);
}

Result<> mark(Edit& edit, const AdmissionRule& rule, const Surroundings& surroundings) {
  for (const auto& [key, value] : rule.labels) edit.set({"metadata", "labels", key}, value);
  for (const auto& [key, value] : rule.annotations) edit.set({"metadata", "annotations", key}, value);
  edit.set({"metadata", "annotations", std::string(kAdmittedBy)}, rule.policy);
  if (rule.scheduler) edit.set({"spec", "schedulerName"}, *rule.scheduler);
  if (rule.priority_class.value_or("").empty()) return {};
  const PriorityClass* found = surroundings.priority_class(*rule.priority_class);
  if (found == nullptr) return fail("there is no PriorityClass {}", quote(*rule.priority_class));
  set_priority(edit, *rule.priority_class, *found);
  return {};
}

struct Names {
  std::string ordinary;
  std::string_view batch;
  std::string_view reclaimed;
};

// Katalyst's names take only whole numbers, and the API server writes 1.1Gi in thousandths of a byte.
std::string as_lent(const Names& names, const std::string& text) {
  if (names.ordinary == "cpu") return std::to_string(parse_kubernetes_cpu(text).value_or(Millicores{}).count);
  return text.ends_with('m') ? std::to_string(parse_kubernetes_memory(text).value_or(Bytes{}).count) : text;
}

// A quota wants the ordinary name to be there, and a LimitRange would put its default back. A zero answers both, and
// to the scheduler and the kubelet it is nothing.
void convert(Edit& edit, const Edit::Path& resources, const Tree& given, const Names& names, bool as_reclaimed,
             bool leaves_zero) {
  const bool borrows = std::ranges::any_of(given.children, [&](const Tree& list) {
    return !list[names.batch].is_null() || !list[names.reclaimed].is_null();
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
    if (const std::string amount = as_reclaimed ? most : asked(list); !borrows && !amount.empty()) {
      edit.set(path_of(as_reclaimed ? names.reclaimed : names.batch), as_lent(names, amount));
    }
    if (asked(list).empty()) continue;
    leaves_zero ? edit.set(path_of(names.ordinary), "0") : edit.remove(path_of(names.ordinary));
  }
}

void convert_containers(Edit& edit, const Tree& pod, bool as_reclaimed, const Surroundings& surroundings) {
  const bool leaves_zero = surroundings.has_quota || !surroundings.limit_ranges.empty();
  for (const char* kind : {"initContainers", "containers"}) {
    for (int number = 0; const Tree& container : pod["spec"][kind].children) {
      const Edit::Path resources{"spec", kind, std::to_string(number++), "resources"};
      if (obstacle_in_container(container)) continue;
      for (const Names& names :
           {Names{"cpu", kBatchCpu, kReclaimedCpu}, Names{"memory", kBatchMemory, kReclaimedMemory}}) {
        convert(edit, resources, container["resources"], names, as_reclaimed, leaves_zero);
      }
    }
  }
}

// Another webhook may have added a container since the first call.
Onboarded onboard_again(const Tree& object, const AdmissionRule& all, const Surroundings& surroundings) {
  const auto pod = read_newborn(object);
  if (!pod || !pod->borrows() || all.onboard.value_or(Onboard::never) == Onboard::never) return {};
  if (all.onboard == Onboard::by_koordinator_priority && koordinator_priority_of(*pod) != KoordinatorPriority::batch)
    return {};
  for (const Tree& range : surroundings.limit_ranges) {
    if (obstacle_in_range(range, object["spec"], *pod)) return {};
  }
  Edit edit(object);
  convert_containers(edit, object, all.as_reclaimed.value_or(false), surroundings);
  return {.patch = edit.patch()};
}

Onboarded onboard_anew(const Tree& object, const AdmissionRule& all, const Surroundings& surroundings) {
  const auto given = read_newborn(object);
  if (!given) {
    return leave_alone(object, fmt::format("it cannot be read: {}", first_line(given.error().message)));
  }
  if (given->is_static || given->priority >= kSystemCriticalPriority) return {};
  Edit edit(object);
  if (const Result<> marked = mark(edit, all, surroundings); !marked) {
    return leave_alone(object, marked.error().message);
  }

  const Pod marked = read_newborn(edit.object()).value_or(*given);
  if (all.onboard == Onboard::by_koordinator_priority && koordinator_priority_of(marked) == KoordinatorPriority::mid) {
    return leave_alone(object, "it is in Koordinator's mid band, whose resources are not lent");
  }
  if (all.onboard != Onboard::always && (all.onboard != Onboard::by_koordinator_priority ||
                                         koordinator_priority_of(marked) != KoordinatorPriority::batch)) {
    return {Outcome::marked, edit.patch()};
  }
  if (const auto obstacle = obstacle_in_pod(object, *given, surroundings)) return leave_alone(object, *obstacle);
  if (all.onboard == Onboard::always) edit.set({"metadata", "labels", "sublet.io/class"}, "batch");
  if (!all.priority_class) lower_priority(edit, object, surroundings);
  convert_containers(edit, object, all.as_reclaimed.value_or(false), surroundings);
  return {Outcome::onboarded, edit.patch()};
}

}  // namespace

Onboarded onboard(const Tree& pod, std::span<const AdmissionRule> rules, const Surroundings& surroundings) {
  const Tree& annotations = pod["metadata"]["annotations"];
  if (!annotations[kLeftAlone].is_null()) return {};
  const bool is_again = !annotations[kAdmittedBy].is_null();
  Labels labels;
  for (const Tree& label : pod["metadata"]["labels"].children) labels.emplace_back(label.key, label.text);

  AdmissionRule all;
  const AdmissionRule* missed = nullptr;
  for (const AdmissionRule& rule : rules) {
    const bool has_a_say = changes_pods(rule) || rule.onboard || rule.as_reclaimed || rule.priority_class;
    if (!has_a_say || !selects(rule, labels, surroundings)) continue;
    if (is_again || surroundings.draw < rule.share) {
      lay_over(all, rule);
    } else {
      missed = &rule;
    }
  }
  if (is_again) return onboard_again(pod, all, surroundings);
  if (changes_pods(all)) return onboard_anew(pod, all, surroundings);
  // The note keeps a second call from drawing again.
  if (missed != nullptr) {
    return leave_alone(pod, fmt::format("it is not among the {} that {} takes", missed->share, missed->policy));
  }
  return {};
}

}  // namespace sublet::controller
