#include "strategies/tuning/tuning.h"

#include <algorithm>

#include "strategies/strategy.h"

namespace sublet::strategies {
namespace {

// A static pod's cgroup is known only by an annotation, which anybody can write.
bool is_untouchable(const Pod& pod) {
  return pod.overrides.is_exempt || pod.is_static ||
         (pod.pod_class == PodClass::system && pod.hints.class_label == PodClass::system);
}

bool may_burst(const Pod& pod) {
  return !is_untouchable(pod) && !pod.is_batch() && pod.hints.qos_label != KoordinatorQos::exclusive &&
         pod.hints.qos_label != KoordinatorQos::pinned;
}

MemoryClass memory_class_of(const Pod& pod, const MemoryQosPolicy& policy) {
  using enum MemoryClass;
  if (!policy.by_koordinator_qos || !pod.qos_class)
    return pod.is_batch() ? batch : pod.pod_class == PodClass::system ? system : services;
  constexpr std::array kByKoordinatorQos = {pinned, pinned, services, batch, system};
  constexpr std::array kByQosClass = {pinned, services, batch};
  return pod.hints.qos_label ? kByKoordinatorQos.at(static_cast<std::size_t>(*pod.hints.qos_label))
                             : kByQosClass.at(static_cast<std::size_t>(*pod.qos_class));
}

MemorySettings configured_for(MemoryClass of, const MemoryQosPolicy& policy) {
  MemorySettings settings = policy.classes.at(static_cast<std::size_t>(of));
  settings.enabled = settings.enabled.value_or(policy.enabled && of != MemoryClass::system);
  return settings;
}

// An annotation that does not turn a class on stands alone where that class is off.
MemorySettings advised(const MemorySettings& base, const MemorySettings& advice) {
  if (base.enabled == true || advice.enabled) return laid_over(base, advice);
  return laid_over({.enabled = true}, advice);
}

BurstSettings advised(const BurstSettings& base, const BurstSettings& advice) { return laid_over(base, advice); }

BurstSettings bounded(BurstSettings asked, const BurstSettings& most) {
  asked.mode = *asked.mode & *most.mode;
  asked.amount = std::min(asked.amount, most.amount);
  asked.ceiling = std::min(asked.ceiling, most.ceiling);
  asked.budget = std::min(asked.budget, most.budget);
  return asked;
}

// A pod may give up protection and tighten its own throttle. Reclaim runs on the agent's time, so that is not its say.
MemorySettings bounded(MemorySettings asked, MemorySettings most) {
  if (most.enabled != true) most = {.enabled = false};
  if (asked.enabled != true) asked = {};
  asked.enabled = most.enabled;
  if (asked.min > most.min.value_or(0_pct)) asked.min = most.min;
  if (asked.low > most.low.value_or(0_pct)) asked.low = most.low;
  if (most.high > 0_pct && (asked.high <= 0_pct || asked.high > most.high)) asked.high = most.high;
  if (asked.oom_group > most.oom_group.value_or(OomGroup::unchanged)) asked.oom_group = most.oom_group;
  asked.reclaim_at = most.reclaim_at;
  asked.reclaim_step = most.reclaim_step;
  return asked;
}

bool takes_less(const BurstSettings& given, const BurstSettings& asked) { return given != asked; }

bool takes_less(const MemorySettings& given, const MemorySettings& asked) {
  const auto differs = [&](std::optional<BasisPoints> MemorySettings::* share) {
    return (given.*share).value_or(0_pct) != (asked.enabled == true ? (asked.*share).value_or(0_pct) : 0_pct);
  };
  return (asked.enabled == true && given.enabled != true) || differs(&MemorySettings::min) ||
         differs(&MemorySettings::low) || differs(&MemorySettings::high) || differs(&MemorySettings::reclaim_at) ||
         (asked.enabled == true && asked.oom_group > given.oom_group.value_or(OomGroup::unchanged));
}

template <class Settings>
Tuned<Settings> tune(const Pod& pod, const Policy& policy, std::optional<Settings> Advice::* part, const Settings& base,
                     const Settings& allowance, std::string source) {
  using Use = AnnotationPolicy::Use;
  Tuned<Settings> tuned{base, std::move(source)};
  const auto take = [&](const Advice& advice, const Settings& result) {
    tuned.settings = result;
    tuned.source = fmt::format("{} over {}", advice.source, tuned.source);
  };
  const auto has_part = [&](const Advice& advice) { return (advice.*part).has_value(); };
  if (pod.annotated && policy.annotations.use != Use::ignored) {
    if (const auto own = std::ranges::find_if(pod.annotated->advice, has_part); own != pod.annotated->advice.end()) {
      take(*own, advised(base, *((*own).*part)));
      if (policy.annotations.use == Use::trusted) return tuned;
      const Settings asked = tuned.settings;
      tuned.settings = bounded(asked, allowance == Settings{} ? base : advised(base, allowance));
      tuned.is_cut = takes_less(tuned.settings, asked);
      return tuned;
    }
  }
  for (const Advice& advice : pod.advice) {
    if (has_part(advice)) take(advice, laid_over(tuned.settings, *(advice.*part)));
  }
  return tuned;
}

template <class Part>
const PodTrial* trial_of(const Pod& pod, const Policy& policy, std::optional<Part> PodTrial::* part) {
  const PodTrial* strongest = nullptr;
  for (const PodTrial& each : policy.pod_trials) {
    if (each.*part && each.trial.draws(to_string(pod.name))) strongest = &each;
  }
  return strongest;
}

}  // namespace

Tuned<BurstSettings> burst_of(const Pod& pod, const Policy& policy) {
  if (!may_burst(pod)) return {BurstPolicy{}.settings};
  const PodTrial* trial = trial_of(pod, policy, &PodTrial::burst);
  return tune(pod, policy, &Advice::burst, trial != nullptr ? *trial->burst : policy.burst.settings,
              policy.annotations.burst, trial != nullptr ? trial->source : policy.source_of("cpu.burst"));
}

Tuned<MemorySettings> memory_qos_of(const Pod& pod, const Policy& policy) {
  if (is_untouchable(pod)) return {};
  const PodTrial* trial = trial_of(pod, policy, &PodTrial::memory_qos);
  const MemoryQosPolicy& rules = trial != nullptr ? *trial->memory_qos : policy.memory_qos;
  return tune(pod, policy, &Advice::memory, configured_for(memory_class_of(pod, rules), rules),
              policy.annotations.memory, trial != nullptr ? trial->source : policy.source_of("memory.qos"));
}

MemorySettings memory_qos_of(MemoryClass of, const MemoryQosPolicy& policy) {
  const MemorySettings settings = configured_for(of, policy);
  return settings.enabled == true ? settings : MemorySettings{};
}

std::string source_of(Knob knob, const Pod* pod, const Policy& policy) {
  const auto or_policy = [&](const std::string& source) { return source.empty() ? policy.source_of("") : source; };
  switch (knob.kind) {
    case Knob::cpu_burst:
    case Knob::cpu_limit: return or_policy(pod != nullptr ? burst_of(*pod, policy).source : "");
    case Knob::memory_min:
    case Knob::memory_low:
    case Knob::memory_high:
    case Knob::oom_group:
      return pod != nullptr ? or_policy(memory_qos_of(*pod, policy).source) : policy.source_of("memory.qos");
    case Knob::min_free_kbytes:
    case Knob::watermark_scale_factor:
    case Knob::memcg_reaper: return policy.source_of("system");
    default:
      if (knob.device != Device{}) return policy.source_of("io");
      return pod != nullptr ? "policy " + policy.names_for(*pod) : policy.source_of("");
  }
}

// Says which annotations did not get their way.
struct AnnotationFaults {
  static Plan propose(const Round& round) {
    const Policy& policy = round.policy;
    Plan plan;
    for (const Pod& pod : round.snapshot.pods) {
      if (pod.is_static && (policy.burst.settings.mode != BurstMode::none || policy.memory_qos.enabled)) {
        plan.skips.push_back({Target::of(pod), std::nullopt, "a static pod gets no CPU burst or memory QoS"});
      }
      if (!pod.annotated || is_untouchable(pod) || policy.annotations.use == AnnotationPolicy::Use::ignored) continue;
      for (const std::string& fault : pod.annotated->faults) {
        plan.skips.push_back({Target::of(pod), std::nullopt, fault, Skip::Kind::failed});
      }
      for (const std::string& note : pod.annotated->notes) plan.skips.push_back({Target::of(pod), std::nullopt, note});
      for (const auto& [is_cut, what] : {std::pair{burst_of(pod, policy).is_cut, "CPU burst"},
                                         std::pair{memory_qos_of(pod, policy).is_cut, "memory QoS"}}) {
        if (!is_cut) continue;
        plan.skips.push_back({Target::of(pod), std::nullopt,
                              fmt::format("its annotation's {} is cut to what spec.annotations allows", what),
                              Skip::Kind::replaced});
      }
    }
    return plan;
  }
};

template StrategyHooks hooks_of<AnnotationFaults>();

}  // namespace sublet::strategies
