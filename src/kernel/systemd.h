#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/time.h"
#include "kernel/cgroup/knobs.h"

struct sd_bus;

namespace sublet::kernel {

// Which systemd: the machine's, or this user's own.
enum class Manager { system, user };

bool machine_runs_systemd();

struct UnitProperty {
  std::string name;
  std::uint64_t value = 0;
};

// The property under which systemd keeps a knob, with this value. systemd rewrites a unit's files from
// its properties, and turns a controller on only for units that have one.
std::optional<UnitProperty> unit_property(Knob knob, const RawValue& raw, const Scale& units);

// Every call blocks, so it belongs on a worker. Connects when first used, and again after the bus has closed.
// For a moment after one has timed out the rest fail at once, so that a queue of them waits only once.
class Systemd {
 public:
  explicit Systemd(Manager manager) : manager_(manager) {}

  // The cgroup beneath which this manager puts its units.
  Result<std::string> root_cgroup();
  // Empty for a unit that is not running.
  Result<std::string> cgroup_of(const std::string& unit);

  // Both ask for the controllers that sublet uses, and return once systemd has queued the start.
  Result<> start_slice(const std::string& unit, CgroupVersion version);
  Result<> start_scope(const std::string& unit, const std::string& slice, pid_t pid, CgroupVersion version);
  Result<> stop(const std::string& unit);

  Result<std::uint64_t> property(const std::string& unit, const std::string& name);
  // Lasts until a reboot. systemd saves it as drop_in_path().
  Result<> set_property(const std::string& unit, const UnitProperty& property);
  [[nodiscard]] std::string drop_in_path(const std::string& unit, const std::string& property) const;

 private:
  class Call;

  Result<sd_bus*> bus();
  Result<> start_transient(const std::string& unit, const std::string& slice, pid_t pid, CgroupVersion version);
  Result<std::string> control_group(const std::string& object, const std::string& interface);

  Manager manager_;
  std::shared_ptr<sd_bus> bus_;
  Instant stalled_until_;
};

}  // namespace sublet::kernel
