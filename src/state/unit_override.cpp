#include "state/unit_override.h"

namespace sublet::agent {
namespace {

Result<> set(StateStore& store, Setting& setting, const std::string& unit, const kernel::UnitProperty& property) {
  ASSIGN_OR_RETURN(const auto found, store.systemd.property(unit, property.name));
  if (found == property.value) return {};
  const bool had_drop_in = ::access(store.systemd.drop_in_path(unit, property.name).c_str(), F_OK) == 0;
  if (!setting.unit_override || (found != setting.unit_override->ours && found != setting.unit_override->previous)) {
    setting.unit_override =
        UnitOverride{.unit = unit, .property = property.name, .original = found, .had_drop_in = had_drop_in};
  }
  setting.unit_override->previous = found;
  setting.unit_override->ours = property.value;
  {
    const auto lock_journal = store.lock_journal();
    RETURN_IF_FAILED(store.journal.save(setting));
  }
  return store.systemd.set_property(unit, property);
}

}  // namespace

Result<> unit_override(StateStore& store, Setting& setting, const std::string& unit, const kernel::Scale& units) {
  const auto property = kernel::unit_property(setting.knob, *setting.persistent, units);
  Result<> outcome = property ? set(store, setting, unit, *property) : Result<>{};
  if (setting.persistent != kernel::RawValue::idle() || (property && outcome)) return outcome;
  // systemd has no word for idle on v1 or before version 252. Naming the weight that the unit already has still
  // turns the controller on, and idle is then written to the file.
  const auto weight = kernel::unit_property(setting.knob, setting.original, units);
  return weight ? set(store, setting, unit, *weight) : outcome;
}

Result<> unpin(kernel::Systemd& systemd, const UnitOverride& unit_override) {
  ASSIGN_OR_RETURN(const auto found, systemd.property(unit_override.unit, unit_override.property));
  if (found != unit_override.original) {
    if (found != unit_override.ours && found != unit_override.previous) return {};
    RETURN_IF_FAILED(systemd.set_property(unit_override.unit, {unit_override.property, unit_override.original}));
  }
  if (unit_override.had_drop_in) return {};
  // Left there, it would override later edits to the unit's file.
  const std::string drop_in = systemd.drop_in_path(unit_override.unit, unit_override.property);
  if (::unlink(drop_in.c_str()) != 0 && errno != ENOENT) return fail_errno("removing {}", drop_in);
  ::rmdir(drop_in.substr(0, drop_in.rfind('/')).c_str());
  return {};
}

}  // namespace sublet::agent
