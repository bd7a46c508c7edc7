#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/cgroup/knobs.h"
#include "model/target.h"

// What the journal holds.
namespace sublet::agent {

// A systemd unit property that we set, so that systemd keeps our value instead of wiping it.
struct UnitOverride {
  std::string unit;
  std::string property;
  std::uint64_t original = 0;
  std::uint64_t ours = 0;
  std::uint64_t previous = 0;  // Ours before that.
  bool had_drop_in = false;

  friend bool operator==(const UnitOverride&, const UnitOverride&) = default;
};

// One knob of one cgroup. It is saved before the write that it describes, so the file may still hold `previous`.
struct KnobState {
  std::int64_t inode = 0;
  Knob knob{};
  kernel::RawValue original;
  std::optional<kernel::RawValue> persistent;
  std::optional<kernel::RawValue> previous;
  bool leased = false;  // The agent may write stronger values without recording each first.

  // What belongs there when no agent is alive.
  [[nodiscard]] kernel::RawValue resting() const { return persistent.value_or(original); }

  [[nodiscard]] bool is_persistent(const kernel::RawValue& found, kernel::CgroupVersion version) const {
    // Leaving idle resets the weight, and we can be killed before we write the real one.
    const bool left_idle = (persistent == kernel::RawValue::idle() || previous == kernel::RawValue::idle()) &&
                           found == kernel::default_raw_value(knob, version);
    return found == persistent || found == previous || left_idle;
  }

  friend bool operator==(const KnobState&, const KnobState&) = default;
};

struct Setting : KnobState {
  std::string path;
  std::string target;
  std::optional<UnitOverride> unit_override;

  friend bool operator==(const Setting&, const Setting&) = default;
};

// A cgroup of our own. With a unit, systemd makes and removes it.
struct Group {
  kernel::CgroupPaths paths;
  std::string unit;

  friend bool operator==(const Group&, const Group&) = default;
};

// A command that `sublet run` started.
struct Launch {
  std::string uid;
  std::string name;
  PodClass pod_class = PodClass::service;
  Resources resources;  // A service's reservation, or batch's limit.
  Group group;

  friend bool operator==(const Launch&, const Launch&) = default;
};

enum class Driver { cgroupfs, systemd };

constexpr std::string_view to_string(Driver driver) { return driver == Driver::systemd ? "systemd" : "cgroupfs"; }

// The cgroup beneath which we make ours. A successor keeps to it while any of them is left.
struct ParentCgroup {
  Driver driver = Driver::cgroupfs;
  kernel::CgroupPaths paths;
  std::string controllers;  // Those that we turned on for its children, on v2.
  std::string leaf_cgroup;  // The child that we moved its processes to, since v2 would not allow that otherwise.

  friend bool operator==(const ParentCgroup&, const ParentCgroup&) = default;
};

// All that undoing needs.
struct Records {
  std::vector<Setting> settings;
  std::vector<Group> groups;
  std::vector<Launch> launches;
  std::optional<ParentCgroup> parent_cgroup;
};

struct AuditEntry {
  std::string action;  // write, restore, leave, remove, reclaim, evict, kill, advertise, reboot or journal.
  std::string target;
  std::string file;
  std::string old_value;
  std::string value;
  std::string reason;
  std::int64_t time_ms = unix_milliseconds();

  friend bool operator==(const AuditEntry&, const AuditEntry&) = default;
};

using sublet::to_string;

// One line, without the time.
std::string log_line(const AuditEntry& entry, TargetNames names);

AuditEntry audit_of_write(std::string action, const Setting& setting, kernel::CgroupVersion version,
                          const kernel::RawValue& from, const kernel::RawValue& to, std::string reason);

}  // namespace sublet::agent
