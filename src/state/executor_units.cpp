// The executor's calls to systemd, which would otherwise overwrite a value in the cgroup of one of its units.

#include "kernel/cgroup/undo_xattr.h"
#include "state/executor.h"
#include "state/unit_override.h"

namespace sublet::agent {

void Executor::pin_all(std::vector<Filing> unpinned) {
  for (const Filing& filing : unpinned) filing.entry->with_systemd = true;
  clerk_.post_for_systemd(
      [unpinned = std::move(unpinned)](Books& books) {
        std::vector<Filing> filings = unpinned;
        for (Filing& filing : filings) filing.pinned = pin(books, filing.setting, filing.unit, filing.units);
        return filings;
      },
      [this](const std::vector<Filing>& filings) {
        std::vector<Setting> changed;
        for (const Filing& filing : filings) {
          if (filing.setting.pin != filing.entry->whole().pin) changed.push_back(filing.setting);
          conclude_pinning(filing);
        }
        // Again, since the journal may have been written anew meanwhile, from entries that lacked these pins.
        if (!changed.empty()) {
          clerk_.post([changed](Books& books) { return books.journal.save_all(changed); }, [](const Result<>&) {});
        }
        progressed_();
      });
}

void Executor::conclude_pinning(const Filing& filing) {
  Entry& entry = *filing.entry;
  const Setting& filed = filing.setting;
  const Result<>& pinned = filing.pinned;
  entry.with_systemd = false;
  if (pinned && filed.pin != entry.whole().pin) {
    // systemd has written the file for us.
    clerk_.note(
        audit_of_write("write", filed, entry.dir->version(), filed.previous.value_or(filed.original), filed.resting(),
                       fmt::format("{} (set as {} of {})", filing.reason, filed.pin->property, filed.pin->unit)));
  }
  const std::string failure = pinned ? "" : pinned.error().message + "; replaced by writing the file and repairing it";
  entry.pinned = filed.pin || !pinned ? std::make_unique<Pinned>(Pinned{filed.pin, failure}) : nullptr;
}

void Executor::release_pinned(const std::vector<Entry*>& entries) {
  std::vector<Setting> settings;
  settings.reserve(entries.size());
  for (const Entry* entry : entries) settings.push_back(entry->whole());
  clerk_.post_for_systemd([settings](Books& books) { return undo_settings(books, settings, kUnwanted); },
                          [this, entries](const Undone& undone) {
                            for (const AuditEntry& action : undone.actions) clerk_.announce(action);
                            for (Entry* entry : entries) conclude_unpinning(*entry, undone);
                            progressed_();
                          });
}

// A cap or hold may have been written meanwhile. So the entry stays, without its standing value, for the next round.
void Executor::conclude_unpinning(Entry& entry, const Undone& undone) {
  KnobState& setting = entry.setting;
  entry.with_systemd = entry.saved = false;
  if (entry.marked && entry.written) {  // The undoing may have taken its mark away.
    std::ignore = kernel::set_mark(*entry.dir, setting.knob, {{*entry.written}, setting.original});
  }
  const auto kept = undone.kept.find({entry.place->path, setting.knob});
  if (kept != undone.kept.end()) return record_failure(entry, kept->second);
  entry.pinned.reset();
  setting.previous = std::exchange(setting.standing, std::nullopt);
}

}  // namespace sublet::agent
