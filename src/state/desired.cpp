#include "state/desired.h"

#include <algorithm>

namespace sublet::agent {
namespace {

using kernel::RawValue;

// What a kubelet with its own MemoryQoS writes.
bool is_memory_qos(const Target& target, Knob knob) {
  return knob == Knob::memory_min || knob == Knob::memory_low ||
         (knob == Knob::memory_high && target.kind == Target::Kind::container);
}

// Setting a property has systemd write all of a unit's memory files, and so wipe the runtime's memory.oom.group.
// So a container's unit is given none. Only the kubelet's own groups, which it updates each minute, need one for their
// protection to last.
bool needs_an_override(const Target& target, Knob knob) {
  return target.pod.name.empty() || (target.kind != Target::Kind::container && !is_memory_qos(target, knob));
}

// systemd rounds a quota up to a whole percent of a CPU.
bool is_about(const RawValue& found, const RawValue& expected) {
  return found.kind == expected.kind && found.number >= expected.number && found.number <= expected.number + 1000;
}

// systemd saves a quota in whole percent, and would write that back after a reload.
RawValue as_systemd_keeps(const RawValue& raw, Knob knob, const kernel::Scale& units) {
  const std::int64_t percent = std::max<std::int64_t>(units.period_us / 100, 1);
  return knob == Knob::cpu_limit ? RawValue::of((raw.number + percent - 1) / percent * percent) : raw;
}

bool is_theirs(const KnobState& setting, const Desired& desired) {
  if (desired.pinning != nullptr)
    return !setting.original.cpus.empty() && !(desired.pinning->all - setting.original.cpus).empty();
  return is_memory_qos(*desired.target, setting.knob) &&
         setting.original != kernel::default_raw_value(setting.knob, desired.version);
}

// A container can be created with our quota, through NRI. That is no limit of its owner's, so it can be set aside.
RawValue owners_value(const KnobState& setting, const Desired& desired) {
  const bool is_ours = setting.knob == Knob::cpu_limit && desired.target->kind == Target::Kind::container &&
                       setting.persistent && is_about(setting.original, *setting.persistent);
  return is_ours ? RawValue::unlimited() : setting.original;
}

}  // namespace

Lane lane_of(const Target& target, Knob knob) {
  return is_memory_qos(target, knob) ? Lane::tuning : spec_of(knob).lane;
}

Desired desired_of(const kernel::CgroupDir& dir, Knob knob, const Request& request, const Plan& plan) {
  Desired desired{.target = request.target, .version = dir.version(), .is_prerecorded = request.is_prerecorded};
  if (request.cgroup_ref != nullptr && needs_an_override(*request.target, knob))
    desired.unit = request.cgroup_ref->unit;
  if (request.write == nullptr) return desired;

  const Write& write = *request.write;
  const kernel::Scale units = kernel::scale_of(dir, knob);
  const bool leased = write.lifetime == Lifetime::leased;
  if (leased) desired.leased = kernel::to_raw_value(write.value, units);
  if (const auto* raised = std::get_if<Raised>(&write.value))
    desired.raises = kernel::to_raw_value(raised->from, units);
  if (const auto* confinement = std::get_if<Confinement>(&write.value)) desired.given_away = confinement->given_away;
  desired.pinning = std::get_if<Pinning>(&write.value);
  // Only this may become a unit's property. A leased value would outlive the agent there, so it is repaired instead.
  if (const std::optional<Value> persistent = leased ? write.beneath : write.value) {
    const RawValue raw = kernel::to_raw_value(*persistent, units);
    desired.persistent = desired.unit.empty() ? raw : as_systemd_keeps(raw, knob, units);
  }
  desired.is_prerecorded = desired.is_prerecorded || leased;
  desired.reason = write.reason;
  desired.is_suspended =
      !plan.suspensions.empty() && std::ranges::binary_search(plan.suspensions, KnobOf{write.target, knob});
  return desired;
}

std::optional<RawValue> persistent_of(const KnobState& setting, const Desired& desired, std::vector<Skip>& declined) {
  std::optional<RawValue> persistent = desired.persistent;
  if (persistent > setting.original && spec_of(setting.knob).direction == Direction::limit) {
    declined.push_back(
        {*desired.target, setting.knob, "its owner's own limit is tighter, and stays", Skip::Kind::replaced});
    persistent.reset();
  }
  if (is_theirs(setting, desired) && (persistent || desired.leased)) {
    const char* owner = desired.pinning == nullptr     ? "MemoryQoS"
                        : setting.knob == Knob::cpuset ? "CPU manager"
                                                       : "memory manager";
    declined.push_back({*desired.target, setting.knob,
                        fmt::format("the kubelet's {}, or another owner, has set it", owner), Skip::Kind::replaced});
    persistent.reset();
  }
  return persistent;
}

RawValue goal_of(const KnobState& setting, const Desired& desired, std::vector<Skip>& declined) {
  if (desired.is_suspended || is_theirs(setting, desired)) return owners_value(setting, desired);
  if (!desired.leased) return setting.resting();
  if (setting.knob == Knob::cpu_burst) return *desired.leased;
  const auto decline = [&](const char* why) {
    declined.push_back({*desired.target, setting.knob, why, Skip::Kind::replaced});
  };
  if (desired.raises) {
    if (is_about(setting.original, *desired.raises)) return std::max(setting.original, *desired.leased);
    decline("its quota is not the one that its limit gives, and stays");
    return setting.original;
  }
  RawValue goal = kernel::strongest(setting.knob, owners_value(setting, desired), *desired.leased);
  if (*desired.target == Target::best_effort_group() && goal != *desired.leased) {
    decline("it has a tighter limit that sublet did not set, which stays");
  }
  return goal;
}

}  // namespace sublet::agent
