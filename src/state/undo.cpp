#include "state/undo.h"

#include <algorithm>

#include "kernel/cgroup/undo_xattr.h"
#include "state/parent_cgroup.h"
#include "state/pool.h"
#include "state/unit_override.h"

namespace sublet::agent {
namespace {

using kernel::CgroupDir;
using kernel::Level;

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

// Caps, holds and waivers are not journaled as they are written, but marked on the cgroup. On a kernel without marks,
// anything stronger than the resting value has to be taken for ours, as has an old value in place of a standing one.
bool is_supervised(const CgroupDir& dir, const Setting& setting, const Level& found) {
  if (const auto mark = kernel::read_mark(dir, setting.knob)) return mark->has(found);
  if (setting.knob == Knob::cpu_burst || kernel::is_raised(setting.knob, found)) return setting.supervised;
  return setting.supervised && (found == setting.original ? setting.standing.has_value()
                                                          : is_stronger(setting.knob, found, setting.resting()));
}

// By what each file holds, which only the kernel knows of a supervised value.
void put_in_order(std::vector<Setting>& settings, bool to_original) {
  std::vector<std::pair<kernel::WriteOrder, Setting>> ordered;
  for (Setting& setting : settings) {
    const auto dir = setting.supervised ? open_subject(setting).value_or(nullptr) : nullptr;
    const Level from = dir ? kernel::read_knob(*dir, setting.knob).value_or(setting.resting()) : setting.resting();
    const Level to = to_original ? setting.original : setting.resting();
    const kernel::WriteOrder order = kernel::write_order(setting.path, setting.knob, from, to);
    ordered.emplace_back(order, std::move(setting));
  }
  std::ranges::stable_sort(ordered, {}, [](const auto& each) { return each.first; });
  settings.clear();
  for (auto& [order, setting] : ordered) settings.push_back(std::move(setting));
}

class Undoer {
 public:
  Undoer(Books& books, std::string_view why) : books_(books), why_(why) {}

  void undo(std::vector<Setting> settings) {
    put_in_order(settings, true);
    std::erase_if(settings, [&](const Setting& setting) { return !check(setting, undo_one(setting)); });
    const auto turn = books_.turn();
    const Result<> forgotten = books_.journal.atomically([&]() -> Result<> {
      for (const Setting& setting : settings) RETURN_IF_FAILED(books_.journal.forget(setting));
      return {};
    });
    for (const Setting& setting : settings) check(setting, forgotten);
  }

  void undo_if(bool (*chosen)(const Setting&)) {
    std::vector<Setting> settings = load(books_.journal.settings());
    std::erase_if(settings, std::not_fn(chosen));
    undo(std::move(settings));
  }

  void lift_supervised() {
    std::vector<Setting> settings = load(books_.journal.settings());
    put_in_order(settings, false);
    std::erase_if(settings, [&](const Setting& setting) { return !check(lift_one(setting)) || !setting.supervised; });
    check(books_.journal.atomically([&]() -> Result<> {
      for (Setting& setting : settings) {
        setting.supervised = false;
        RETURN_IF_FAILED(setting.standing ? books_.journal.save(setting) : books_.journal.forget(setting));
      }
      return {};
    }));
  }

  void remove_empty_groups() {
    for (const Launch& launch : load(books_.journal.launches())) {
      if (remove(launch.group)) check(books_.journal.forget(launch));
    }
    std::vector<Group> groups = load(books_.journal.groups());
    std::ranges::reverse(groups);  // Children first.
    for (const Group& group : groups) {
      if (remove(group)) check(books_.journal.forget(group));
    }
    undo_if(is_gone);
    if (load(books_.journal.groups()).empty() && load(books_.journal.settings()).empty() && undone_.failures.empty()) {
      check(leave_home(books_.journal));
    }
  }

  Undone finish() && {
    const auto turn = books_.turn();
    if (!undone_.actions.empty()) check(books_.journal.append(undone_.actions));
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
    const Result<bool> removed = remove_if_empty(books_.systemd, group);
    if (!check(removed) || !*removed) return false;
    if (existed) {
      undone_.actions.push_back({.action = "remove",
                                 .target = group.paths[kernel::Hierarchy::memory],
                                 .reason = "this cgroup of ours is empty"});
    }
    return true;
  }

  Result<> put(const CgroupDir& dir, const Setting& setting, const Level& level) {
    const auto found = kernel::read_knob(dir, setting.knob);
    const Result<> written = found == level ? Result<>{} : kernel::write_knob(dir, setting.knob, level);
    return written || dir.is_gone() ? Result<>{}
                                    : std::unexpected(written.error().during("restoring {}", setting.target));
  }

  void note(const char* action, const CgroupDir& dir, const Setting& setting, const Level& from, const Level& to,
            std::string_view why) {
    undone_.actions.push_back(audit_of_write(action, setting, dir.version(), from, to, std::string(why)));
  }

  Result<> lift_one(const Setting& setting) {
    const auto dir = open_subject(setting);
    RETURN_IF_FAILED(dir);
    if (*dir == nullptr) return {};
    const auto found = kernel::read_knob(**dir, setting.knob);
    if (!found && (*dir)->is_gone()) return {};
    RETURN_IF_FAILED(found);
    if (*found != setting.resting() && is_supervised(**dir, setting, *found)) {
      RETURN_IF_FAILED(put(**dir, setting, setting.resting()));
      note("restore", **dir, setting, *found, setting.resting(), why_);
    }
    kernel::clear_mark(**dir, setting.knob);
    return {};
  }

  Result<> undo_one(const Setting& setting) {
    const auto dir = open_subject(setting);
    RETURN_IF_FAILED(dir);
    const auto found = *dir ? kernel::read_knob(**dir, setting.knob) : Level{};
    const bool gone = *dir == nullptr || (*dir)->is_gone();
    if (!gone) RETURN_IF_FAILED(found);
    // The file is judged first, since systemd rewrites it from its own record as soon as the property changes.
    const bool ours =
        !gone && (setting.is_standing(*found, (*dir)->version()) || is_supervised(**dir, setting, *found));
    Result<> unpinned = setting.pin ? unpin(books_.systemd, *setting.pin) : Result<>{};
    if (gone) return unpinned;

    RETURN_IF_FAILED(put(**dir, setting, ours ? setting.original : *found));
    kernel::clear_mark(**dir, setting.knob);
    if (*found == setting.original) return unpinned;
    if (ours) {
      note("restore", **dir, setting, *found, setting.original, why_);
    } else {
      note("leave", **dir, setting, setting.original, *found, "its owner has changed it since");
    }
    return unpinned;
  }

  Books& books_;
  std::string_view why_;
  Undone undone_;
};

}  // namespace

Undone undo_settings(Books& books, std::vector<Setting> settings, std::string_view why) {
  Undoer undoer(books, why);
  undoer.undo(std::move(settings));
  return std::move(undoer).finish();
}

Undone lift(Books& books, std::string_view why) {
  Undoer undoer(books, why);
  undoer.lift_supervised();
  return std::move(undoer).finish();
}

Undone tidy(Books& books, std::string_view why) {
  Undoer undoer(books, why);
  undoer.lift_supervised();
  undoer.remove_empty_groups();
  return std::move(undoer).finish();
}

Undone restore(Books& books) {
  Undoer undoer(books, "sublet restore");
  undoer.undo_if([](const Setting&) { return true; });
  undoer.remove_empty_groups();
  Undone undone = std::move(undoer).finish();
  undone.actions.insert(undone.actions.begin(), books.mends.begin(), books.mends.end());
  if (books.has_lost_records) undone.failures.push_back({"some of the journal's records could not be read"});
  // Those that only a failing disk hides are still there.
  const bool are_hidden = books.is_blind && books.journal.fault()->code == Database::kUnwritable;
  undone.has_lost_records = books.has_lost_records && !are_hidden;
  return undone;
}

}  // namespace sublet::agent
