#include "kernel/systemd.h"

#include <systemd/sd-bus.h>

#include <cstdlib>

#include "base/file.h"

namespace sublet::kernel {
namespace {

constexpr const char* kService = "org.freedesktop.systemd1";
constexpr const char* kManagerObject = "/org/freedesktop/systemd1";
constexpr const char* kManagerInterface = "org.freedesktop.systemd1.Manager";
constexpr const char* kNoSuchUnit = "org.freedesktop.systemd1.NoSuchUnit";
constexpr std::uint64_t kIdleWeight = 0;
constexpr Duration kAfterATimeout = 1s;

std::string object_of(const std::string& unit) {
  char* encoded = nullptr;
  if (sd_bus_path_encode("/org/freedesktop/systemd1/unit", unit.c_str(), &encoded) < 0) throw std::bad_alloc();
  const std::unique_ptr<char, decltype(&std::free)> owner(encoded, std::free);
  return encoded;
}

std::string interface_of(const std::string& unit) {
  const char* type = unit.ends_with(".slice") ? "Slice" : unit.ends_with(".scope") ? "Scope" : "Service";
  return fmt::format("{}.{}", kService, type);
}

}  // namespace

class Systemd::Call {
 public:
  explicit Call(Systemd& systemd) : systemd_(systemd) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { sd_bus_error_free(&error_); }

  sd_bus_error* error() { return &error_; }

  [[nodiscard]] Result<> check(int status, std::string_view what) const {
    if (status >= 0) return {};
    if (status == -ETIMEDOUT) {
      systemd_.stalled_until_ = Clock::now() + kAfterATimeout;
    }
    const Error cause = error_.message != nullptr ? Error{error_.message, -status} : errno_error(-status);
    return std::unexpected(cause.during("asking systemd {}", what));
  }

 private:
  Systemd& systemd_;
  sd_bus_error error_{};
};

bool machine_runs_systemd() { return is_directory("/run/systemd/system"); }

std::optional<UnitProperty> unit_property(Knob knob, const RawValue& raw, const Scale& units) {
  const bool v1 = units.version == CgroupVersion::v1;
  if (raw == RawValue::idle()) return v1 ? std::nullopt : std::optional(UnitProperty{"CPUWeight", kIdleWeight});
  if (raw == RawValue::unlimited()) return std::nullopt;
  const auto number = static_cast<std::uint64_t>(raw.number);
  switch (knob.kind) {
    case Knob::cpu_priority: return UnitProperty{v1 ? "CPUShares" : "CPUWeight", number};
    case Knob::cpu_limit:
      return UnitProperty{"CPUQuotaPerSecUSec", number * 1'000'000 / static_cast<std::uint64_t>(units.period_us)};
    case Knob::memory_high: return UnitProperty{"MemoryHigh", number};
    case Knob::memory_limit: return UnitProperty{v1 ? "MemoryLimit" : "MemoryMax", number};
    case Knob::swap_limit: return v1 ? std::nullopt : std::optional(UnitProperty{"MemorySwapMax", number});
    case Knob::memory_min: return UnitProperty{"MemoryMin", number};
    case Knob::memory_low: return UnitProperty{"MemoryLow", number};
    case Knob::process_limit: return UnitProperty{"TasksMax", number};
    default: break;  // Never persistent, or no single number to systemd.
  }
  return std::nullopt;
}

Result<sd_bus*> Systemd::bus() {
  if (Clock::now() < stalled_until_) return std::unexpected(errno_error(ETIMEDOUT).during("asking systemd"));
  // Nothing else reads the connection, so this is where a closed one is noticed.
  while (bus_ && sd_bus_process(bus_.get(), nullptr) > 0) {
  }
  if (bus_ && sd_bus_is_open(bus_.get()) > 0) return bus_.get();
  sd_bus* opened = nullptr;
  const int status = manager_ == Manager::system ? sd_bus_open_system(&opened) : sd_bus_open_user(&opened);
  if (status < 0) return std::unexpected(errno_error(-status).during("connecting to systemd over D-Bus"));
  bus_.reset(opened, sd_bus_close_unref);
  return opened;
}

Result<std::string> Systemd::control_group(const std::string& object, const std::string& interface) {
  ASSIGN_OR_RETURN(const auto connection, bus());
  Call call(*this);
  char* text = nullptr;
  const int status = sd_bus_get_property_string(connection, kService, object.c_str(), interface.c_str(), "ControlGroup",
                                                call.error(), &text);
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  RETURN_IF_FAILED(call.check(status, "for a cgroup"));
  return text != nullptr ? text : "";
}

Result<std::string> Systemd::root_cgroup() {
  auto root = control_group(kManagerObject, kManagerInterface);
  if (root && root->empty()) *root = "/";
  return root;
}

Result<std::string> Systemd::cgroup_of(const std::string& unit) {
  ASSIGN_OR_RETURN(const auto connection, bus());
  // Asking for a property would have systemd load a stopped unit from disk each time.
  Call call(*this);
  const int status = sd_bus_call_method(connection, kService, kManagerObject, kManagerInterface, "GetUnit",
                                        call.error(), nullptr, "s", unit.c_str());
  if (sd_bus_error_has_name(call.error(), kNoSuchUnit) != 0) return "";
  RETURN_IF_FAILED(call.check(status, "for " + unit));
  return control_group(object_of(unit), interface_of(unit));
}

Result<> Systemd::start_transient(const std::string& unit, const std::string& slice, pid_t pid, CgroupVersion version) {
  ASSIGN_OR_RETURN(const auto connection, bus());
  const auto weight = unit_property(Knob::cpu_priority, default_raw_value(Knob::cpu_priority, version), {version});
  sd_bus_message* message = nullptr;
  int status = sd_bus_message_new_method_call(connection, &message, kService, kManagerObject, kManagerInterface,
                                              "StartTransientUnit");
  const std::unique_ptr<sd_bus_message, decltype(&sd_bus_message_unref)> owner(message, sd_bus_message_unref);
  const auto append = [&](const char* types, auto... values) {
    if (status >= 0) status = sd_bus_message_append(message, types, values...);
  };
  append("ss", unit.c_str(), "replace");
  if (status >= 0) status = sd_bus_message_open_container(message, 'a', "(sv)");
  append("(sv)", "Description", "s", pid != 0 ? "sublet workload" : "sublet workloads");
  append("(sv)", "CollectMode", "s", "inactive-or-failed");
  append("(sv)", "CPUAccounting", "b", 1);
  append("(sv)", "MemoryAccounting", "b", 1);
  append("(sv)", "TasksAccounting", "b", 1);
  append("(sv)", version == CgroupVersion::v1 ? "BlockIOAccounting" : "IOAccounting", "b", 1);
  append("(sv)", weight->name.c_str(), "t", weight->value);
  if (pid != 0) {
    append("(sv)", "Slice", "s", slice.c_str());
    append("(sv)", "PIDs", "au", 1, static_cast<std::uint32_t>(pid));
  }
  if (status >= 0) status = sd_bus_message_close_container(message);
  append("a(sa(sv))", 0);

  Call call(*this);
  if (status >= 0) status = sd_bus_call(connection, message, 0, call.error(), nullptr);
  if (sd_bus_error_has_name(call.error(), "org.freedesktop.systemd1.UnitExists") != 0) {
    Call again(*this);
    return again.check(sd_bus_call_method(connection, kService, kManagerObject, kManagerInterface, "StartUnit",
                                          again.error(), nullptr, "ss", unit.c_str(), "replace"),
                       "to start " + unit);
  }
  return call.check(status, "to start " + unit);
}

Result<> Systemd::start_slice(const std::string& unit, CgroupVersion version) {
  return start_transient(unit, "", 0, version);
}

Result<> Systemd::start_scope(const std::string& unit, const std::string& slice, pid_t pid, CgroupVersion version) {
  return start_transient(unit, slice, pid, version);
}

Result<> Systemd::stop(const std::string& unit) {
  ASSIGN_OR_RETURN(const auto connection, bus());
  Call call(*this);
  const int status = sd_bus_call_method(connection, kService, kManagerObject, kManagerInterface, "StopUnit",
                                        call.error(), nullptr, "ss", unit.c_str(), "replace");
  return sd_bus_error_has_name(call.error(), kNoSuchUnit) != 0 ? Result<>{} : call.check(status, "to stop " + unit);
}

Result<std::uint64_t> Systemd::property(const std::string& unit, const std::string& name) {
  ASSIGN_OR_RETURN(const auto connection, bus());
  Call call(*this);
  std::uint64_t value = 0;
  RETURN_IF_FAILED(
      call.check(sd_bus_get_property_trivial(connection, kService, object_of(unit).c_str(), interface_of(unit).c_str(),
                                             name.c_str(), call.error(), 't', &value),
                 fmt::format("for {} of {}", name, unit)));
  return value;
}

Result<> Systemd::set_property(const std::string& unit, const UnitProperty& property) {
  ASSIGN_OR_RETURN(const auto connection, bus());
  Call call(*this);
  constexpr int kRuntimeOnly = 1;
  return call.check(
      sd_bus_call_method(connection, kService, kManagerObject, kManagerInterface, "SetUnitProperties", call.error(),
                         nullptr, "sba(sv)", unit.c_str(), kRuntimeOnly, 1, property.name.c_str(), "t", property.value),
      fmt::format("to set {} of {}", property.name, unit));
}

std::string Systemd::drop_in_path(const std::string& unit, const std::string& property) const {
  const std::string folder = manager_ == Manager::system
                                 ? "/run/systemd/system.control"
                                 : fmt::format("/run/user/{}/systemd/user.control", ::geteuid());
  return fmt::format("{}/{}.d/50-{}.conf", folder, unit, property == "CPUQuotaPerSecUSec" ? "CPUQuota" : property);
}

}  // namespace sublet::kernel
