#include "state/desired.h"

#include <algorithm>

namespace sublet::agent {
namespace {

using kernel::Level;

// What a kubelet with its own MemoryQoS writes.
bool is_memory_qos(const Target& target, Knob knob) {
  return knob == Knob::memory_min || knob == Knob::memory_low ||
         (knob == Knob::memory_high && target.kind == Target::Kind::container);
}

// Setting a property has systemd write all of a unit's memory files, and so wipe the runtime's memory.oom.group.
// Only the kubelet's own groups, which it updates each minute, need one for their protection to last.
bool needs_a_pin(const Target& target, Knob knob) { return target.pod.name.empty() || !is_memory_qos(target, knob); }

// systemd rounds a quota up to a whole percent of a CPU.
bool is_about(const Level& found, const Level& expected) {
  return found.kind == expected.kind && found.number >= expected.number && found.number <= expected.number + 1000;
}

// systemd saves a quota in whole percent, and would write that back after a reload.
Level as_systemd_keeps(const Level& level, Knob knob, const kernel::Scale& units) {
  const std::int64_t percent = std::max<std::int64_t>(units.period_us / 100, 1);
  return knob == Knob::cpu_limit ? Level::of((level.number + percent - 1) / percent * percent) : level;
}

bool is_theirs(const KnobState& setting, const Wish& wish) {
  if (wish.pinning != nullptr)
    return !setting.original.cpus.empty() && !(wish.pinning->all - setting.original.cpus).empty();
  return is_memory_qos(*wish.target, setting.knob) &&
         setting.original != kernel::default_level(setting.knob, wish.version);
}

}  // namespace

Lane lane_of(const Target& target, Knob knob) {
  return is_memory_qos(target, knob) ? Lane::tuning : spec_of(knob).lane;
}

Wish wish_of(const kernel::CgroupDir& dir, Knob knob, const Asked& asked, const Plan& plan) {
  Wish wish{.target = asked.target, .version = dir.version(), .on_standby = asked.on_standby};
  if (asked.site != nullptr && needs_a_pin(*asked.target, knob)) wish.unit = asked.site->unit;
  if (asked.write == nullptr) return wish;

  const Write& write = *asked.write;
  const kernel::Scale units = kernel::scale_of(dir, knob);
  const bool supervised = write.lifetime == Lifetime::supervised;
  if (supervised) wish.supervised = kernel::to_level(write.value, units);
  if (const auto* raised = std::get_if<Raised>(&write.value)) wish.raises = kernel::to_level(raised->from, units);
  if (const auto* confinement = std::get_if<Confinement>(&write.value)) wish.given_away = confinement->given_away;
  wish.pinning = std::get_if<Pinning>(&write.value);
  if (const std::optional<Value> standing = supervised ? write.beneath : write.value) {
    const Level level = kernel::to_level(*standing, units);
    wish.standing = wish.unit.empty() ? level : as_systemd_keeps(level, knob, units);
  }
  wish.on_standby = wish.on_standby || supervised;
  wish.reason = write.reason;
  wish.waived = !plan.waivers.empty() && std::ranges::binary_search(plan.waivers, KnobOf{write.target, knob});
  return wish;
}

std::optional<Level> standing_of(const KnobState& setting, const Wish& wish, std::vector<Skip>& declined) {
  std::optional<Level> standing = wish.standing;
  if (standing > setting.original && spec_of(setting.knob).direction == Direction::limit) {
    declined.push_back(
        {*wish.target, setting.knob, "its owner's own limit is tighter, and stays", Skip::Kind::replaced});
    standing.reset();
  }
  if (is_theirs(setting, wish) && (standing || wish.supervised)) {
    const char* owner = wish.pinning == nullptr        ? "MemoryQoS"
                        : setting.knob == Knob::cpuset ? "CPU manager"
                                                       : "memory manager";
    declined.push_back({*wish.target, setting.knob,
                        fmt::format("the kubelet's {}, or another owner, has set it", owner), Skip::Kind::replaced});
    standing.reset();
  }
  return standing;
}

Level goal_of(const KnobState& setting, const Wish& wish, std::vector<Skip>& declined) {
  if (wish.waived || is_theirs(setting, wish)) return setting.original;
  if (!wish.supervised) return setting.resting();
  if (setting.knob == Knob::cpu_burst) return *wish.supervised;
  const auto decline = [&](const char* why) {
    declined.push_back({*wish.target, setting.knob, why, Skip::Kind::replaced});
  };
  if (wish.raises) {
    if (is_about(setting.original, *wish.raises)) return std::max(setting.original, *wish.supervised);
    decline("its quota is not the one that its limit gives, and stays");
    return setting.original;
  }
  Level goal = kernel::strongest(setting.knob, setting.original, *wish.supervised);
  if (*wish.target == Target::best_effort_group() && goal != *wish.supervised) {
    decline("a tighter limit that sublet did not set holds it, and stays");
  }
  return goal;
}

}  // namespace sublet::agent
