#include "state/unit_override.h"

namespace sublet::agent {
namespace {

Result<> set(Books& books, Setting& setting, const std::string& unit, const kernel::UnitProperty& property) {
  const auto found = books.systemd.property(unit, property.name);
  RETURN_IF_FAILED(found);
  if (*found == property.value) return {};
  const bool had_drop_in = ::access(books.systemd.drop_in_path(unit, property.name).c_str(), F_OK) == 0;
  if (!setting.pin || (*found != setting.pin->ours && *found != setting.pin->previous)) {
    setting.pin = Pin{.unit = unit, .property = property.name, .original = *found, .had_drop_in = had_drop_in};
  }
  setting.pin->previous = *found;
  setting.pin->ours = property.value;
  {
    const auto turn = books.turn();
    RETURN_IF_FAILED(books.journal.save(setting));
  }
  return books.systemd.set_property(unit, property);
}

}  // namespace

Result<> pin(Books& books, Setting& setting, const std::string& unit, const kernel::Scale& units) {
  const auto property = kernel::unit_property(setting.knob, *setting.standing, units);
  Result<> outcome = property ? set(books, setting, unit, *property) : Result<>{};
  if (setting.standing != kernel::Level::idle() || (property && outcome)) return outcome;
  // systemd has no word for idle on v1 or before version 252. Naming the weight that the unit already has still
  // turns the controller on, and idle is then written to the file.
  const auto weight = kernel::unit_property(setting.knob, setting.original, units);
  return weight ? set(books, setting, unit, *weight) : outcome;
}

Result<> unpin(kernel::Systemd& systemd, const Pin& pin) {
  const auto found = systemd.property(pin.unit, pin.property);
  RETURN_IF_FAILED(found);
  if (*found != pin.original) {
    if (*found != pin.ours && *found != pin.previous) return {};
    RETURN_IF_FAILED(systemd.set_property(pin.unit, {pin.property, pin.original}));
  }
  if (pin.had_drop_in) return {};
  // Left there, it would override later edits to the unit's file.
  const std::string drop_in = systemd.drop_in_path(pin.unit, pin.property);
  if (::unlink(drop_in.c_str()) != 0 && errno != ENOENT) return fail_errno("removing {}", drop_in);
  ::rmdir(drop_in.substr(0, drop_in.rfind('/')).c_str());
  return {};
}

}  // namespace sublet::agent
