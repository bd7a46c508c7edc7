#include "strategies/eviction/selection.h"

#include <algorithm>

#include "strategies/eviction/victims.h"

namespace sublet::strategies {
namespace {

using Size = Amount<struct SizeUnit>;

bool is_in(const Evicted& evicted, const Pod& pod, bool urgent) {
  const auto found = evicted.find(&pod);
  return found != evicted.end() && (!urgent || found->second);
}

// Anybody can claim them, but only a Guaranteed pod pays for them.
bool has_own_cpus(const Pod& pod, const EvictionPolicy& policy) {
  if (pod.qos_class != QosClass::guaranteed && !policy.reads_annotations) return false;
  return pod.hints.qos_label == KoordinatorQos::exclusive || pod.hints.qos_annotation == KoordinatorQos::exclusive;
}

// Asking again does nothing for a pod that is overdue, and only a real shortage is cause to kill it.
bool resists(const Pod& pod, const Finding& finding) {
  return pod.eviction == EvictionRequest::refused ||
         (pod.eviction == EvictionRequest::overdue && !(finding.is_shortage && pod.is_batch()));
}

std::int64_t held_by(const Pod* pod, const Finding& finding) {
  const auto holder = std::ranges::find(finding.holders, pod, &Holder::pod);
  return holder != finding.holders.end() ? holder->amount : 0;
}

}  // namespace

Selection::Selection(const Plugin& plugin, const PluginRules& rules, const Policy& policy, const Outlook& outlook,
                     const Evicted& evicted)
    : plugin_(plugin), rules_(rules), policy_(policy), outlook_(outlook), evicted_(evicted) {}

// With no time left, only what has been killed will be free soon enough.
bool Selection::is_leaving(const Pod& pod, bool urgent) const {
  return pod.ending == Ending::killed || pod.ending == Ending::exiting ||
         (pod.ending == Ending::terminating && !urgent) || is_in(evicted_, pod, urgent) || is_in(chosen_, pod, urgent);
}

// Anybody can claim to be static, so a borrower is believed only if the policy says so.
bool Selection::is_protected(const Pod& pod) const {
  if (plugin_.spares_nobody) return false;
  return pod.priority >= kSystemCriticalPriority || pod.overrides.is_protected == true ||
         (pod.is_static && (!pod.is_batch() || policy_.eviction.reads_annotations));
}

bool Selection::is_eligible(const Pod& pod, const Finding& finding) const {
  if (plugin_.spares_nobody) return true;
  if (const auto& allowed = pod.hints.evictors; allowed && policy_.eviction.reads_annotations) {
    if (!finding.annotation_name.empty() && std::ranges::count(*allowed, finding.annotation_name) == 0) return false;
  }
  switch (rules_.victims) {
    case Victims::opted_in: return pod.hints.opts_in && assumed_priority(pod) <= rules_.highest_priority;
    case Victims::shared:
      return pod.is_batch() || (pod.pod_class == PodClass::service && !has_own_cpus(pod, policy_.eviction));
    case Victims::batch: break;
  }
  return pod.is_batch();
}

bool Selection::close(const Finding& finding) {
  Size gap{finding.gap};
  Size out_of_reach;
  std::vector<Holder> candidates;
  for (const Holder& holder : finding.holders) {
    const Pod& pod = *holder.pod;
    if (pod.ending == Ending::stuck) continue;
    if (is_leaving(pod, finding.urgent)) {
      gap -= Size{holder.amount};
    } else if (is_eligible(pod, finding) && (finding.urgent || (!is_protected(pod) && !resists(pod, finding)))) {
      candidates.emplace_back(holder).work = outlook_.work_of(pod);
    } else {
      out_of_reach += Size{holder.amount};
    }
  }
  if (finding.limit && out_of_reach.count > *finding.limit) return false;

  const Size wanted = gap > Size{} ? gap + Size{finding.growth} : gap;
  for (const Holder& victim : choose_victims(std::move(candidates), wanted.count, rules_.order, finding)) {
    // It may already be the victim of an earlier finding, which this one has made urgent.
    if (!chosen_.insert_or_assign(victim.pod, finding.urgent).second) {
      std::erase_if(victims_, [&](const Victim& earlier) { return earlier.holder.pod == victim.pod; });
    }
    victims_.push_back({victim, &finding});
    gap -= Size{victim.amount};
  }
  if (!finding.is_of_one_pod) surpluses_.emplace_back(&finding, 0);
  return gap.count <= finding.slack;
}

std::vector<Selection::Victim> Selection::finish() && {
  const bool is_urgent = std::ranges::any_of(surpluses_, [](const auto& each) { return each.first->urgent; });
  if (surpluses_.size() < 2 || is_urgent || rules_.order != VictimOrder::least_work) return std::move(victims_);
  for (auto& [finding, surplus] : surpluses_) {
    Size freed;
    for (const Holder& holder : finding->holders) {
      if (holder.pod->ending != Ending::stuck && is_leaving(*holder.pod, false)) freed += Size{holder.amount};
    }
    surplus = at_least_zero(freed - Size{finding->gap}).count;
  }
  for (std::size_t index = victims_.size(); index-- > 0;) {
    const Pod* pod = victims_[index].holder.pod;
    if (std::ranges::any_of(surpluses_, [&](const auto& each) { return held_by(pod, *each.first) > each.second; }))
      continue;
    for (auto& [finding, surplus] : surpluses_) surplus -= held_by(pod, *finding);
    victims_.erase(victims_.begin() + static_cast<std::ptrdiff_t>(index));
  }
  return std::move(victims_);
}

}  // namespace sublet::strategies
