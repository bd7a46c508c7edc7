#include "strategies/eviction/pacer.h"

namespace sublet::strategies {
namespace {

constexpr Duration kLongestInterval = 1h;  // That a policy can ask for.

}  // namespace

Pacer::Pacer(const Snapshot& snapshot, const EvictionPolicy& policy, EvictionState& state)
    : snapshot_(snapshot), policy_(policy), released_(state.released) {
  if (released_.empty()) return;
  std::erase_if(released_, [&](const auto& each) { return snapshot.now - each.second.at >= kLongestInterval; });
  // An eviction that was refused disturbed nobody, and must not hold up the next.
  for (const Pod& pod : snapshot.pods) {
    if (pod.eviction == EvictionRequest::refused) released_.erase(pod.uid);
  }
  for (const auto& [uid, earlier] : released_) {
    Instant& last = last_round_of_.try_emplace(earlier.plugin, earlier.at).first->second;
    last = std::max(last, earlier.at);
  }
}

std::optional<std::string> Pacer::obstacle(const Pod& pod, std::string_view plugin, const PluginRules& rules) const {
  if (const auto last = last_round_of_.find(plugin); last != last_round_of_.end()) {
    if (snapshot_.now - last->second < rules.pause)
      return fmt::format("the plugin pauses for {} after evicting", to_string(rules.pause));
  }
  if (rules.severity != Severity::soft) return std::nullopt;
  std::int32_t in_last_minute = 0;
  for (const auto& [uid, earlier] : released_) {
    const Duration since = snapshot_.now - earlier.at;
    if (!pod.owner.empty() && earlier.owner == pod.owner && since < policy_.owner_interval) {
      return fmt::format("a pod of its owner went less than {} ago", to_string(policy_.owner_interval));
    }
    if (earlier.paced && since < 1min) ++in_last_minute;
  }
  if (in_last_minute < policy_.per_minute) return std::nullopt;
  return fmt::format("the limit is {} a minute", policy_.per_minute);
}

std::optional<std::string> Pacer::release(const Pod& pod, std::string_view plugin, const PluginRules& rules) {
  // One that is asked for again, or that is leaving anyway, is no further disturbance.
  if (snapshot_.steady || pod.deleting || released_.contains(pod.uid)) return std::nullopt;
  std::optional<std::string> wait = obstacle(pod, plugin, rules);
  if (!wait) released_[pod.uid] = {snapshot_.now, std::string(plugin), pod.owner, rules.severity == Severity::soft};
  return wait;
}

}  // namespace sublet::strategies
