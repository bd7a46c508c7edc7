#include "model/harm.h"

#include <algorithm>
#include <array>

namespace sublet {

std::string_view to_string(Symptom symptom) {
  constexpr std::array kNames = {"io_stall", "cpu_wait", "latency", "interrupts", "disk_latency", "forks", "refaults"};
  return kNames.at(static_cast<std::size_t>(symptom));
}

std::string_view to_string(LimitStage stage) {
  constexpr std::array kNames = {"trial", "steady", "raising"};
  return kNames.at(static_cast<std::size_t>(stage));
}

std::string_view to_string(HarmLimit::Resource resource) {
  constexpr std::array kNames = {"cpu", "disk_reads", "disk_writes", "page_cache"};
  return kNames.at(static_cast<std::size_t>(resource));
}

void RecentMean::add(double value, int memory) {
  samples = std::min(samples + 1, memory);
  level += (value - level) / samples;
}

bool LimiterState::is_deciding() const {
  return (episode && episode->stage == LimitStage::trial) ||
         std::ranges::any_of(symptoms, [](const auto& each) { return (each.second.too_high & 1U) != 0; });
}

bool LimiterState::is_deciding(Symptom symptom) const {
  const bool is_on_trial = episode && episode->stage == LimitStage::trial && episode->lag == Duration{};
  return std::ranges::any_of(symptoms, [&](const auto& each) {
    const auto& [key, watched] = each;
    return key.first == symptom && (episode ? is_on_trial && watched.is_a_cause : (watched.too_high & 1U) != 0);
  });
}

std::string describe(const HarmLimit& limit) {
  switch (limit.resource) {
    case HarmLimit::Resource::cpu: return fmt::format("batch is capped at {} CPU", Millicores{limit.amount});
    case HarmLimit::Resource::page_cache: return fmt::format("batch leaves {} for page cache", Bytes{limit.amount});
    case HarmLimit::Resource::disk_reads:
    case HarmLimit::Resource::disk_writes: break;
  }
  return fmt::format("batch may {} {} a second on {}",
                     limit.resource == HarmLimit::Resource::disk_reads ? "read" : "write", Bytes{limit.amount},
                     limit.device);
}

}  // namespace sublet
