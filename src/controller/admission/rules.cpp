#include "controller/admission/rules.h"

#include <algorithm>

#include "base/log.h"
#include "base/quantity.h"
#include "objects/selector_reader.h"

namespace sublet::controller {
namespace {

Labels labels_of(const Tree& object, const Labels*) {
  Faults none;
  return read_labels({object, "", none});
}

PriorityClass priority_class_of(const Tree& object, const PriorityClass*) {
  const std::string& preemption = object["preemptionPolicy"].text;
  return {object["value"].integer().value_or(0), preemption.empty() ? "PreemptLowerPriority" : preemption,
          object["globalDefault"].is_true()};
}

std::optional<ColocationProfile> profile_of(const Tree& object, const std::optional<ColocationProfile>* before) {
  Faults faults;
  ColocationProfile profile = read_colocation_profile({object, object["metadata"]["name"].text, faults});
  const Result<> checked = faults.result();
  if (checked) return profile;
  log::error("refusing the {} {}", kColocationProfile, checked.error().message);
  return before != nullptr ? *before : std::nullopt;
}

template <class Quantity>
void lower(std::optional<Quantity>& most, std::optional<Quantity> other) {
  if (other && (!most || other < most)) most = other;
}

// A quota for only some pods bounds no others. But an onboarded pod is BestEffort only because we made it so.
Resources bounds_of(const Tree& quota, const Resources*) {
  const Tree& spec = quota["spec"];
  const auto is_for_all = [](const Tree& scope) {
    return scope.text == "NotBestEffort" ||
           (scope["scopeName"].text == "NotBestEffort" && scope["operator"].text == "Exists");
  };
  Resources most;
  if (!std::ranges::all_of(spec["scopes"].children, is_for_all) ||
      !std::ranges::all_of(spec["scopeSelector"]["matchExpressions"].children, is_for_all)) {
    return most;
  }
  Faults ignored;
  const Field hard(spec["hard"], "quota", ignored);
  for (const std::string prefix : {"", "requests.", "limits."}) {
    lower(most.cpu, hard[prefix + "cpu"].parsed(parse_kubernetes_cpu));
    lower(most.memory, hard[prefix + "memory"].parsed(parse_kubernetes_memory));
  }
  return most;
}

template <class Item>
auto entries_in(const kube::Cache<Item>& cache, const std::string& space) {
  return std::ranges::subrange(cache.entries().lower_bound(space + '/'),
                               cache.entries().lower_bound(space + char{'/' + 1}));
}

}  // namespace

AdmissionRules::AdmissionRules(EventLoop& loop, kube::Client& client, const Policies& policies, bool reads_profiles,
                               Callback changed)
    : policies_(policies),
      changed_(std::move(changed)),
      namespaces_(loop, client,
                  {"/api/v1/namespaces", "namespaces", "", {"", {{"metadata", {{"name"}, {"labels"}}}}}, 250},
                  labels_of),
      limit_ranges_(
          loop, client,
          {"/api/v1/limitranges", "limitranges", "", {"", {{"metadata", {{"name"}, {"namespace"}}}, {"spec"}}}, 250},
          [](const Tree& object, const Tree*) { return object; }),
      quotas_(loop, client,
              {"/api/v1/resourcequotas",
               "resourcequotas",
               "",
               {"", {{"metadata", {{"name"}, {"namespace"}}}, {"spec"}}},
               250},
              bounds_of),
      priority_classes_(loop, client,
                        {"/apis/scheduling.k8s.io/v1/priorityclasses",
                         "priorityclasses.scheduling.k8s.io",
                         "",
                         {"", {{"metadata", {{"name"}}}, {"value"}, {"preemptionPolicy"}, {"globalDefault"}}}},
                        priority_class_of) {
  if (!reads_profiles) return;
  profiles_.emplace(
      loop, client,
      kube::Collection{"/apis/config.koordinator.sh/v1alpha1/clustercolocationprofiles",
                       "clustercolocationprofiles.config.koordinator.sh", "", colocation_profile_mask()},
      profile_of, [this] { revise(); }, true);
}

void AdmissionRules::revise() {
  std::vector<PolicyObject> own;
  for (const auto& [name, entry] : policies_.entries()) {
    const auto last_good = std::ranges::find(rules_, name, &AdmissionRule::policy);
    const auto kept = last_good != rules_.end() ? std::optional(*last_good) : std::nullopt;
    own.push_back({.name = name, .admission = entry.item.soundness ? entry.item.read.admission : kept});
  }
  std::vector<ColocationProfile> profiles;
  if (profiles_) {
    for (const auto& [name, entry] : profiles_->entries()) {
      if (entry.item) profiles.push_back(*entry.item);
    }
  }
  const Translation translation = translate(std::move(profiles));
  for (const std::string& note : translation.notes) {
    if (std::ranges::count(notes_, note) == 0) log::warning("{}", note);
  }
  notes_ = translation.notes;

  rules_.clear();
  for (const PolicyObject& policy : with_translated(std::move(own), translation)) {
    if (policy.admission) rules_.push_back(*policy.admission);
  }
  std::ranges::sort(rules_, [](const AdmissionRule& a, const AdmissionRule& b) {
    return std::tie(a.priority, b.policy) < std::tie(b.priority, a.policy);
  });
  caps_.clear();
  for (const AdmissionRule& rule : rules_) {
    for (const std::string& space : rule.namespaces) {
      if (rule.cap.cpu) caps_[space].cpu = rule.cap.cpu;
      if (rule.cap.memory) caps_[space].memory = rule.cap.memory;
    }
  }
  has_all_policies_ = policies_.is_whole();
  changed_();
}

Cap AdmissionRules::cap_of(const std::string& space) const {
  Resources quota;
  for (const auto& [key, entry] : entries_in(quotas_, space)) {
    lower(quota.cpu, entry.item.cpu);
    lower(quota.memory, entry.item.memory);
  }
  const Resources own = caps_.contains(space) ? caps_.at(space) : Resources{};
  return {{own.cpu ? own.cpu : quota.cpu, own.memory ? own.memory : quota.memory}, !own.cpu, !own.memory};
}

std::map<std::string, std::int64_t> AdmissionRules::weights() const {
  std::map<std::string, std::int64_t> weights;
  for (const AdmissionRule& rule : rules_) {
    for (const std::string& space : rule.namespaces) {
      if (rule.weight) weights[space] = *rule.weight;
    }
  }
  return weights;
}

AdmissionContext AdmissionRules::context_of(const std::string& space) const {
  const Labels* labels = namespaces_.find(space);
  AdmissionContext context{.space = space,
                           .namespace_labels = labels != nullptr ? std::optional(*labels) : std::nullopt,
                           .has_quota = !entries_in(quotas_, space).empty(),
                           .priority_class = [this](const std::string& name) { return priority_classes_.find(name); }};
  for (const auto& [key, entry] : entries_in(limit_ranges_, space)) context.limit_ranges.push_back(entry.item);
  return context;
}

bool AdmissionRules::is_whole() const {
  return has_all_policies_ && namespaces_.is_whole() && limit_ranges_.is_whole() && quotas_.is_whole() &&
         priority_classes_.is_whole() && (!profiles_ || profiles_->is_whole());
}

std::vector<std::string> AdmissionRules::problems() const {
  std::vector<std::string> lines;
  for (const auto& problem : {namespaces_.problem(), limit_ranges_.problem(), quotas_.problem(),
                              priority_classes_.problem(), profiles_ ? profiles_->problem() : std::nullopt}) {
    if (problem) lines.push_back(*problem);
  }
  if (priority_classes_.is_whole() && priority_classes_.find(kBatchPriorityClass) == nullptr) {
    lines.push_back(
        fmt::format("there is no PriorityClass {}, so onboarded pods keep their priority; the chart makes it",
                    kBatchPriorityClass));
  }
  return lines;
}

}  // namespace sublet::controller
