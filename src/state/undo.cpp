#include "state/undo.h"

#include <algorithm>

#include "kernel/cgroup/undo_xattr.h"
#include "state/parent_cgroup.h"
#include "state/pool.h"
#include "state/unit_override.h"

namespace sublet::agent {
namespace {

using kernel::CgroupDir;
using kernel::RawValue;

// Null when the group that the setting was about is gone, even if another now has its name.
Result<std::shared_ptr<CgroupDir>> open_subject(const Setting& setting) {
  auto dir = CgroupDir::open(setting.path);
  if (dir ? (*dir)->inode() != setting.inode : dir.error().code == ENOENT) return nullptr;
  return dir;
}

bool is_gone(const Setting& setting) {
  const auto dir = open_subject(setting);
  return dir && *dir == nullptr;
}

// Caps, holds and suspensions are not journaled as they are written, but noted in an xattr. On a kernel without
// xattrs, anything stronger than the resting value has to be taken for ours, as has an old value in place of a
// persistent one.
bool is_leased(const CgroupDir& dir, const Setting& setting, const RawValue& found) {
  if (const auto xattr = kernel::read_undo_xattr(dir, setting.knob)) return xattr->has(found);
  if (setting.knob == Knob::cpu_burst || kernel::is_raised(setting.knob, found)) return setting.leased;
  return setting.leased && (found == setting.original ? setting.persistent.has_value()
                                                      : is_stronger(setting.knob, found, setting.resting()));
}

// By what each file holds, which only the kernel knows of a leased value.
void put_in_order(std::vector<Setting>& settings, bool to_original) {
  std::vector<std::pair<kernel::WriteOrder, Setting>> ordered;
  for (Setting& setting : settings) {
    const auto dir = setting.leased ? open_subject(setting).value_or(nullptr) : nullptr;
    const RawValue from = dir ? kernel::read_knob(*dir, setting.knob).value_or(setting.resting()) : setting.resting();
    const RawValue to = to_original ? setting.original : setting.resting();
    const kernel::WriteOrder order = kernel::write_order(setting.path, setting.knob, from, to);
    ordered.emplace_back(order, std::move(setting));
  }
  std::ranges::stable_sort(ordered, {}, [](const auto& each) { return each.first; });
  settings.clear();
  for (auto& [order, setting] : ordered) settings.push_back(std::move(setting));
}

class Undoer {
 public:
  Undoer(StateStore& store, std::string_view why) : store_(store), why_(why) {}

  void undo(std::vector<Setting> settings) {
    put_in_order(settings, true);
    std::erase_if(settings, [&](const Setting& setting) { return !check(setting, undo_one(setting)); });
    const auto lock_journal = store_.lock_journal();
    const Result<> forgotten = store_.journal.atomically([&]() -> Result<> {
      for (const Setting& setting : settings) RETURN_IF_FAILED(store_.journal.forget(setting));
      return {};
    });
    for (const Setting& setting : settings) check(setting, forgotten);
  }

  void undo_if(bool (*chosen)(const Setting&)) {
    std::vector<Setting> settings = load(store_.journal.settings());
    std::erase_if(settings, std::not_fn(chosen));
    undo(std::move(settings));
  }

  void lift_leased() {
    std::vector<Setting> settings = load(store_.journal.settings());
    put_in_order(settings, false);
    std::erase_if(settings, [&](const Setting& setting) { return !check(lift_one(setting)) || !setting.leased; });
    check(store_.journal.atomically([&]() -> Result<> {
      for (Setting& setting : settings) {
        setting.leased = false;
        RETURN_IF_FAILED(setting.persistent ? store_.journal.save(setting) : store_.journal.forget(setting));
      }
      return {};
    }));
  }

  void remove_empty_groups() {
    for (const Launch& launch : load(store_.journal.launches())) {
      if (remove(launch.group)) check(store_.journal.forget(launch));
    }
    std::vector<Group> groups = load(store_.journal.groups());
    std::ranges::reverse(groups);  // Children first.
    for (const Group& group : groups) {
      if (remove(group)) check(store_.journal.forget(group));
    }
    undo_if(is_gone);
    if (load(store_.journal.groups()).empty() && load(store_.journal.settings()).empty() && undone_.failures.empty()) {
      check(leave_parent_cgroup(store_.journal));
    }
  }

  Undone finish() && {
    const auto lock_journal = store_.lock_journal();
    if (!undone_.actions.empty()) check(store_.journal.append(undone_.actions));
    return std::move(undone_);
  }

 private:
  template <class T>
  bool check(const Result<T>& outcome) {
    if (!outcome) undone_.failures.push_back(outcome.error());
    return outcome.has_value();
  }

  bool check(const Setting& setting, const Result<>& outcome) {
    if (!outcome) undone_.kept.emplace(std::pair{setting.path, setting.knob}, outcome.error());
    return check(outcome);
  }

  template <class T>
  std::vector<T> load(Result<std::vector<T>> records) {
    return check(records) ? std::move(*records) : std::vector<T>{};
  }

  bool remove(const Group& group) {
    const bool existed = exists(group);
    const Result<bool> removed = remove_if_empty(store_.systemd, group);
    if (!check(removed) || !*removed) return false;
    if (existed) {
      undone_.actions.push_back({.action = "remove",
                                 .target = group.paths[kernel::Hierarchy::memory],
                                 .reason = "this cgroup of ours is empty"});
    }
    return true;
  }

  Result<> put(const CgroupDir& dir, const Setting& setting, const RawValue& raw) {
    const auto found = kernel::read_knob(dir, setting.knob);
    const Result<> written = found == raw ? Result<>{} : kernel::write_knob(dir, setting.knob, raw);
    return written || dir.is_gone() ? Result<>{}
                                    : std::unexpected(written.error().during("restoring {}", setting.path));
  }

  void note(const char* action, const CgroupDir& dir, const Setting& setting, const RawValue& from, const RawValue& to,
            std::string_view why) {
    undone_.actions.push_back(audit_of_write(action, setting, dir.version(), from, to, std::string(why)));
  }

  Result<> lift_one(const Setting& setting) {
    ASSIGN_OR_RETURN(const auto dir, open_subject(setting));
    if (dir == nullptr) return {};
    const auto found = kernel::read_knob(*dir, setting.knob);
    if (!found && dir->is_gone()) return {};
    RETURN_IF_FAILED(found);
    if (*found != setting.resting() && is_leased(*dir, setting, *found)) {
      RETURN_IF_FAILED(put(*dir, setting, setting.resting()));
      note("restore", *dir, setting, *found, setting.resting(), why_);
    }
    kernel::clear_undo_xattr(*dir, setting.knob);
    return {};
  }

  Result<> undo_one(const Setting& setting) {
    ASSIGN_OR_RETURN(const auto dir, open_subject(setting));
    const auto found = dir ? kernel::read_knob(*dir, setting.knob) : RawValue{};
    const bool gone = dir == nullptr || dir->is_gone();
    if (!gone) RETURN_IF_FAILED(found);
    // The file is judged first, since systemd rewrites it from its own record as soon as the property changes.
    const bool ours = !gone && (setting.is_persistent(*found, dir->version()) || is_leased(*dir, setting, *found));
    Result<> not_overridden = setting.unit_override ? unpin(store_.systemd, *setting.unit_override) : Result<>{};
    if (gone) return not_overridden;

    RETURN_IF_FAILED(put(*dir, setting, ours ? setting.original : *found));
    kernel::clear_undo_xattr(*dir, setting.knob);
    if (*found == setting.original) return not_overridden;
    if (ours) {
      note("restore", *dir, setting, *found, setting.original, why_);
    } else {
      note("leave", *dir, setting, setting.original, *found, "its owner has changed it since");
    }
    return not_overridden;
  }

  StateStore& store_;
  std::string_view why_;
  Undone undone_;
};

}  // namespace

Undone undo_settings(StateStore& store, std::vector<Setting> settings, std::string_view why) {
  Undoer undoer(store, why);
  undoer.undo(std::move(settings));
  return std::move(undoer).finish();
}

Undone lift(StateStore& store, std::string_view why) {
  Undoer undoer(store, why);
  undoer.lift_leased();
  return std::move(undoer).finish();
}

Undone release_leases(StateStore& store, std::string_view why) {
  Undoer undoer(store, why);
  undoer.lift_leased();
  undoer.remove_empty_groups();
  return std::move(undoer).finish();
}

Undone restore(StateStore& store) {
  Undoer undoer(store, "sublet restore");
  undoer.undo_if([](const Setting&) { return true; });
  undoer.remove_empty_groups();
  Undone undone = std::move(undoer).finish();
  undone.actions.insert(undone.actions.begin(), store.repairs.begin(), store.repairs.end());
  if (store.has_lost_records) undone.failures.push_back({"some of the journal's records could not be read"});
  // Those that only a failing disk hides are still there.
  const bool are_hidden = store.is_blind && store.journal.fault()->code == Database::kUnwritable;
  undone.has_lost_records = store.has_lost_records && !are_hidden;
  return undone;
}

}  // namespace sublet::agent
