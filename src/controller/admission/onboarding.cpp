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
using Fit = Room::Fit;

constexpr std::int64_t kMostEvictions = 3;
constexpr std::int64_t kMostDoublings = 6;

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

bool has_a_say(const AdmissionRule& rule) {
  return changes_pods(rule) || rule.onboard || rule.name_set || rule.priority_class || rule.when_full ||
         rule.overflow_after || rule.takes_ownerless || rule.default_request != Resources{};
}

void lay_over(AdmissionRule& all, const AdmissionRule& rule) {
  all.policy = all.policy.empty() ? rule.policy : fmt::format("{},{}", rule.policy, all.policy);
  if (rule.onboard) all.onboard = rule.onboard;
  if (rule.name_set) all.name_set = rule.name_set;
  if (rule.priority_class) all.priority_class = rule.priority_class;
  if (rule.scheduler) all.scheduler = rule.scheduler;
  if (rule.when_full) all.when_full = rule.when_full;
  if (rule.overflow_after) all.overflow_after = rule.overflow_after;
  if (rule.takes_ownerless) all.takes_ownerless = rule.takes_ownerless;
  if (rule.default_request.cpu) all.default_request.cpu = rule.default_request.cpu;
  if (rule.default_request.memory) all.default_request.memory = rule.default_request.memory;
  std::ranges::copy(rule.labels, std::back_inserter(all.labels));
  std::ranges::copy(rule.annotations, std::back_inserter(all.annotations));
}

void annotate(Edit& edit, std::string_view key, const std::string& value) {
  edit.set({"metadata", "annotations", std::string(key)}, value);
}

Onboarded leave_alone(const Tree& pod, const std::string& reason) {
  Edit edit(pod);
  annotate(edit, kLeftAlone, reason);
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
  for (const auto& [key, value] : rule.annotations) annotate(edit, key, value);
  annotate(edit, kAdmittedBy, rule.policy);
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

// Otherwise the pod would fit on any node, and count toward no cap. Under Katalyst's names a request is a limit too.
void request_the_unstated(Edit& edit, const AdmissionRule& all) {
  if (all.name_set == NameSet::reclaimed) return;
  const Amounts stated = read_ask(edit.object()).amounts;
  const auto request = [&](std::string_view name, const std::string& amount) {
    edit.set({"spec", "containers", "0", "resources", "requests", std::string(name)}, amount);
  };
  const auto& [cpu, memory] = kLentResources[NameSet::batch];
  // A request may not exceed a limit, so a limit alone stands for both, as it does once the API server has read it.
  const Tree limits = edit.object()["spec"]["containers"].children.front()["resources"]["limits"];
  if (stated.cpu == Millicores{} && limits[cpu].is_null()) {
    request(cpu, std::to_string(all.default_request.cpu.value_or(AdmissionRule::kDefaultCpu).count));
  }
  if (stated.memory == Bytes{} && limits[memory].is_null()) {
    request(memory, exactly(all.default_request.memory.value_or(AdmissionRule::kDefaultMemory)));
  }
}

std::optional<std::string> why_it_overflows(const Ask& ask, Fit fit, bool waits, const AdmissionContext& context) {
  const Predecessor before = context.predecessor.value_or(Predecessor{});
  if (fit == Fit::no_lender) return "no node lends that it could run on, so it would stay Pending";
  if (before.next == RunsOn::batch) return std::nullopt;
  if (before.next == RunsOn::ordinary) return "the pod that it replaces waited too long for batch resources";
  if (before.evictions >= kMostEvictions) return fmt::format("its work has been evicted {} times", before.evictions);
  if (fit == Fit::fits || waits) return std::nullopt;
  if (fit == Fit::over_share) return "its namespace has more than its share of the batch resources, which are short";
  return fmt::format("no node that it could run on has {} and {} left to lend", with_resource(ask.amounts.cpu),
                     with_resource(ask.amounts.memory));
}

// A gate would get in the way of another scheduler's own queue, and of preemption.
bool can_be_queued(const Tree& spec) {
  const std::string& scheduler = spec["schedulerName"].text;
  return (scheduler.empty() || scheduler == "default-scheduler") && spec["priority"].integer().value_or(0) <= 0;
}

// `converted` has made the pod batch. It stays so only if there is room, or if it is to wait.
Onboarded place(const Tree& object, Edit converted, const AdmissionRule& all, const AdmissionContext& context) {
  const Ask ask = read_ask(converted.object());
  const Fit fit = context.fit(ask);
  const bool waits = all.when_full == AdmissionRule::WhenFull::wait;
  const auto why = why_it_overflows(ask, fit, waits, context);
  Edit edit = why ? Edit(object) : std::move(converted);
  // A pod that no node will take, for a reason that we do not see, goes to and fro ever more seldom.
  const std::int64_t doublings =
      why && context.predecessor ? std::min(context.predecessor->returns, kMostDoublings) : 0;
  const Duration patience = all.overflow_after.value_or(AdmissionRule::kOverflowAfter) * (1 << doublings);
  const bool has_deadline = read_owner(object).replaces_pods && (why || !waits);
  annotate(edit, kOverflowAfter, has_deadline ? fmt::format("{}s", patience / 1s) : "never");
  if (const auto& before = context.predecessor) {
    annotate(edit, kReplaces, before->name);
    annotate(edit, kEvictions, std::to_string(before->evictions));
    if (before->returns > 0) annotate(edit, kReturns, std::to_string(before->returns));
  }
  if (why) {
    annotate(edit, kLeftAlone, *why);
    annotate(edit, kWouldRequest, to_annotation(ask));
    // Or labels from its template would have it evicted for ever.
    if (context.predecessor && context.predecessor->evictions >= kMostEvictions) annotate(edit, kClassKey, "service");
    return {Outcome::overflowed, edit.patch(), *why};
  }
  if (!waits || (fit == Fit::fits && !context.has_queue) || !can_be_queued(edit.object()["spec"])) {
    return {Outcome::onboarded, edit.patch(), "", ask};
  }
  Tree gates = list_of(object["spec"]["schedulingGates"].children);
  gates.push(Tree::map({{"name", kQueueGate}}));
  edit.set({"spec", "schedulingGates"}, gates);
  return {Outcome::queued, edit.patch()};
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
  if (!given->borrows()) {
    if (const auto why = why_eviction_would_lose_work(object, all)) return leave_alone(object, *why);
  }
  if (all.onboard == Onboard::always) edit.set({"metadata", "labels", std::string(kClassKey)}, "batch");
  if (!all.priority_class) lower_priority(edit, object, context);
  convert_containers(edit, object, all.name_set.value_or(NameSet::batch), context);
  request_the_unstated(edit, all);
  const Ask ask = read_ask(edit.object());
  if (ask.amounts == Amounts{}) return leave_alone(object, "it requests nothing, so it would count toward no cap");
  // With batch resources of its own it has nowhere to overflow to.
  if (given->borrows()) return {Outcome::onboarded, edit.patch(), "", ask};
  return place(object, std::move(edit), all, context);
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
    if (!has_a_say(rule) || !selects(rule, labels, context)) continue;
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

bool may_become_batch(const Tree& pod, std::span<const AdmissionRule> rules, const AdmissionContext& context) {
  // The API server has yet to work out the priority of a template's class.
  Tree made = pod;
  if (const PriorityClass* named = context.priority_class(pod["spec"]["priorityClassName"].text)) {
    made.at("spec").set("priority", named->value);
  }
  const auto given = read_new_pod(made);
  const Outcome outcome = onboard(made, rules, context).outcome;
  return (given && given->may_be_batch()) || outcome == Outcome::onboarded || outcome == Outcome::queued;
}

}  // namespace sublet::controller
