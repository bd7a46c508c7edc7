// The executor's calls to systemd, which would otherwise overwrite a value in the cgroup of one of its units.

#include "kernel/cgroup/undo_xattr.h"
#include "state/executor.h"
#include "state/unit_override.h"

namespace sublet::agent {

void Executor::override_all(std::vector<PendingSave> not_overridden) {
  for (const PendingSave& pending : not_overridden) pending.entry->with_systemd = true;
  state_worker_.post_for_systemd(
      [not_overridden = std::move(not_overridden)](StateStore& store) {
        std::vector<PendingSave> saves = not_overridden;
        for (PendingSave& pending : saves)
          pending.overridden = unit_override(store, pending.setting, pending.unit, pending.units);
        return saves;
      },
      [this](const std::vector<PendingSave>& saves) {
        std::vector<Setting> changed;
        for (const PendingSave& pending : saves) {
          if (pending.setting.unit_override != pending.entry->whole().unit_override) changed.push_back(pending.setting);
          conclude_override(pending);
        }
        // Again, since the journal may have been written anew meanwhile, from entries that lacked these pins.
        if (!changed.empty()) {
          state_worker_.post([changed](StateStore& store) { return store.journal.save_all(changed); },
                             [](const Result<>&) {});
        }
        progressed_();
      });
}

void Executor::conclude_override(const PendingSave& pending) {
  Entry& entry = *pending.entry;
  const Setting& filed = pending.setting;
  const Result<>& overridden = pending.overridden;
  entry.with_systemd = false;
  if (overridden && filed.unit_override != entry.whole().unit_override) {
    // systemd has written the file for us.
    state_worker_.note(audit_of_write(
        "write", filed, entry.dir->version(), filed.previous.value_or(filed.original), filed.resting(),
        fmt::format("{} (set as {} of {})", pending.reason, filed.unit_override->property, filed.unit_override->unit)));
  }
  const std::string failure =
      overridden ? "" : overridden.error().message + "; replaced by writing the file and repairing it";
  entry.overridden = filed.unit_override || !overridden
                         ? std::make_unique<Overridden>(Overridden{filed.unit_override, failure})
                         : nullptr;
}

void Executor::release_overridden(const std::vector<Entry*>& entries) {
  std::vector<Setting> settings;
  settings.reserve(entries.size());
  for (const Entry* entry : entries) settings.push_back(entry->whole());
  state_worker_.post_for_systemd([settings](StateStore& store) { return undo_settings(store, settings, kUnwanted); },
                                 [this, entries](const Undone& undone) {
                                   for (const AuditEntry& action : undone.actions) state_worker_.announce(action);
                                   for (Entry* entry : entries) conclude_release(*entry, undone);
                                   progressed_();
                                 });
}

// A cap or hold may have been written meanwhile. So the entry stays, without its persistent value, for the next round.
void Executor::conclude_release(Entry& entry, const Undone& undone) {
  KnobState& setting = entry.setting;
  entry.with_systemd = entry.saved = false;
  if (entry.has_xattr && entry.written) {  // The undoing may have taken its xattr away.
    std::ignore = kernel::set_undo_xattr(*entry.dir, setting.knob, {{*entry.written}, setting.original});
  }
  const auto kept = undone.kept.find({entry.place->path, setting.knob});
  if (kept != undone.kept.end()) return record_failure(entry, kept->second);
  entry.overridden.reset();
  setting.previous = std::exchange(setting.persistent, std::nullopt);
}

}  // namespace sublet::agent
