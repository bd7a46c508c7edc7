#include "agent/usage_meter.h"

#include <algorithm>
#include <set>

#include "base/log.h"
#include "base/text.h"
#include "syntax/printer.h"

namespace sublet::agent {
namespace {

constexpr Duration kStoreEvery = 15s;
// The sums of a namespace that has left the node wait this long for a controller to read them.
constexpr UnixSeconds kIdleKeptFor = UsageHistory::kDay;
constexpr std::size_t kMostIdle = 16;
constexpr auto kAllJobs = "all jobs";
constexpr double kLongestGap = 3600;  // Or the date has been set.

double date_in_seconds() { return static_cast<double>(unix_milliseconds()) / 1000; }
double cores_of(std::optional<Millicores> cpu) { return static_cast<double>(cpu.value_or(Millicores{}).count) / 1000; }
double gib_of(std::optional<Bytes> memory) {
  return static_cast<double>(memory.value_or(Bytes{}).count) / static_cast<double>((1_GiB).count);
}
double real_in(const Tree& number) { return parse_real(number.text).value_or(0); }

std::optional<double> read_cpu_seconds(const kernel::Cgroup& cgroup) {
  const auto time = kernel::read_counters(cgroup, kernel::Waiting::no).cpu;
  return time ? std::optional(std::chrono::duration<double>(*time).count()) : std::nullopt;
}

bool may_end_soon(const Pod& pod) {
  return pod.ending != Ending::no || pod.deleting || std::ranges::any_of(pod.containers, &Container::is_pending);
}

}  // namespace

void UsageMeter::recall(const StateDir& state) {
  followed_at_ = date_in_seconds();
  cores_ = cores_of(kernel::Machine::cpu_capacity());
  const Result<> recalled =
      store_.recall(state.path() + "/usage.db", [this](const ObjectStore::Key&, const Tree& stored) {
        since_ = stored["since"].integer().value_or(0);
        followed_at_ = real_in(stored["followedAt"]);
        for (const Tree& each : stored["namespaces"].children) {
          namespaces_[each.key] = {read_figures(each), each["activeAt"].integer().value_or(0),
                                   UsageHistory(each["periods"])};
        }
        for (const Tree& each : stored["pods"].children) {
          meters_[each.key] = {each["namespace"].text, real_in(each["cpuSeconds"]), real_in(each["at"]),
                               real_in(each["work"]), each["evicted"].is_true()};
        }
      });
  if (!recalled) log::warning("{}; until that file is removed, usage is not stored", recalled.error().message);
  if (since_ != 0) return;
  // At once, or after a crash the next agent would take itself for the first, and pass over what ran meanwhile.
  since_ = unix_milliseconds() / 1000;
  changed_at_ = Clock::now();
  store();
}

void UsageMeter::store() {
  if (!std::exchange(changed_at_, std::nullopt)) return;
  Tree stored = Tree::map({{"since", since_}, {"followedAt", rounded_number(followed_at_)}});
  for (const auto& [name, each] : namespaces_) {
    Tree& entry = stored.at("namespaces").at(name);
    entry.set("activeAt", each.active_at);
    for (Tree& figure : to_tree(each.totals).children) entry.push(std::move(figure));
    if (!each.history.is_empty()) entry.add("periods", each.history.stored());
  }
  for (const auto& [uid, meter] : meters_) {
    stored.at("pods").set(uid, Tree::map({{"namespace", meter.space},
                                          {"cpuSeconds", rounded_number(meter.cpu_seconds)},
                                          {"at", rounded_number(meter.at)},
                                          {"work", rounded_number(meter.work)},
                                          {"evicted", meter.is_evicted}}));
  }
  store_.set({"usage", "node"}, to_json_line(stored));
  store_.store();
}

// A pod that has just become batch brings the count of its whole life, of which only the last moment is borrowed.
UsageMeter::Meter& UsageMeter::meter_of(const std::string& key, const std::string& space,
                                        const kernel::Cgroup& cgroup) {
  const auto [found, is_new] = meters_.try_emplace(key, space);
  Meter& meter = found->second;
  if (is_new) {
    meter.at = date_in_seconds();
    meter.cpu_seconds = std::max(read_cpu_seconds(cgroup).value_or(0) - (meter.at - followed_at_) * cores_, 0.0);
  }
  if (!meter.cgroup || meter.cgroup->membership() != cgroup.membership()) meter.cgroup = cgroup;
  return meter;
}

void UsageMeter::follow(const Snapshot& snapshot, const Inventory& inventory) {
  keeps_history_ = !snapshot.node.kubelet;
  std::set<std::string> present;
  for (const Pod* pod : snapshot.batch_pods()) {
    const CgroupRef* cgroup_ref = inventory.cgroup_ref(Target::of(*pod));
    if (cgroup_ref == nullptr) continue;
    const bool is_recalled = meters_.contains(pod->uid) && !meters_.at(pod->uid).cgroup;
    Meter& meter = meter_of(*present.insert(pod->uid).first, pod->name.space, cgroup_ref->cgroup);
    const Resources& asked = keeps_history_ ? pod->lent.limits : pod->lent.requests;
    meter.is_counted_by_group = pod->name.space == kLaunchedNamespace && keeps_history_;
    meter.rates[Figure::requested_core_seconds] = cores_of(asked.cpu);
    meter.rates[Figure::requested_gib_seconds] = gib_of(asked.memory);
    if (may_end_soon(*pod)) read(meter);
    meter.rates[Figure::used_gib_seconds] = gib_of(pod->usage.memory);
    // Before any report, whose totals would otherwise be lower than the last agent's.
    if (is_recalled) read(meter);
    // A cgroup that a policy names can fill again. The snapshot is older than this round's evictions.
    if (keeps_history_ && inventory.workloads.find(pod->name)->pod().ending == Ending::no) meter.is_evicted = false;
  }
  // systemd removes a job's scope the moment that it is empty, but the group above keeps its count.
  if (const CgroupRef* group = inventory.cgroup_ref(Target::best_effort_group()); group != nullptr && keeps_history_) {
    meter_of(*present.insert(kAllJobs).first, std::string(kLaunchedNamespace), group->cgroup);
  }
  for (auto each = meters_.begin(); each != meters_.end();) {
    if (!present.contains(each->first)) read(each->second);
    each = present.contains(each->first) ? std::next(each) : meters_.erase(each);
  }
  followed_at_ = date_in_seconds();
}

void UsageMeter::tick() {
  for (auto& [uid, meter] : meters_) read(meter);
  if (!changed_at_ || Clock::now() - *changed_at_ < kStoreEvery) return;
  forget_the_idle(unix_milliseconds() / 1000);
  store();
}

void UsageMeter::read(Meter& meter) {
  if (!meter.cgroup) return;
  const double now = date_in_seconds();
  const double lasted = std::clamp(now - std::exchange(meter.at, now), 0.0, kLongestGap);
  const double cpu_seconds = read_cpu_seconds(*meter.cgroup).value_or(meter.cpu_seconds);
  // A count that has fallen is that of a new cgroup, as after a reboot. The stored one is rounded.
  const double used =
      cpu_seconds < meter.cpu_seconds - 0.001 ? cpu_seconds : std::max(cpu_seconds - meter.cpu_seconds, 0.0);
  meter.cpu_seconds = cpu_seconds;
  UsageFigures figures = meter.rates;
  for (double& each : figures.all) each *= lasted;
  if (!meter.is_counted_by_group) figures[Figure::used_core_seconds] = used;
  (meter.is_evicted ? figures[Figure::lost_core_seconds] : meter.work) += used;
  add(meter.space, figures);
  // Or until the next tick more would have been lost than used.
  if (meter.is_evicted && meter.is_counted_by_group && meters_.contains(kAllJobs)) read(meters_.at(kAllJobs));
}

void UsageMeter::note_eviction(const std::string& uid) {
  const auto found = meters_.find(uid);
  if (found == meters_.end() || std::exchange(found->second.is_evicted, true)) return;
  UsageFigures figures{};
  figures[Figure::evictions] = 1;
  figures[Figure::lost_core_seconds] = std::exchange(found->second.work, 0);
  add(found->second.space, figures);
}

void UsageMeter::note_wait(const std::string& space, Duration wait) {
  UsageFigures figures{};
  figures[Figure::waited_seconds] = std::chrono::duration<double>(wait).count();
  add(space, figures);
}

void UsageMeter::add(const std::string& space, const UsageFigures& figures) {
  if (figures.is_empty()) return;
  const UnixSeconds date = unix_milliseconds() / 1000;
  Namespace& of = namespaces_[space];
  of.totals.add(figures);
  of.active_at = date;
  if (keeps_history_) of.history.add(date, figures);
  if (!changed_at_) changed_at_ = Clock::now();
}

void UsageMeter::forget_the_idle(UnixSeconds date) {
  std::vector<std::pair<UnixSeconds, std::string>> idle;
  for (auto& [name, each] : namespaces_) {
    each.history.age(date);
    // Long enough for a report to have carried its last figures.
    if (each.history.is_empty() && date - each.active_at > 600) idle.emplace_back(each.active_at, name);
  }
  std::ranges::sort(idle, std::greater());
  for (std::size_t rank = 0; const auto& [active_at, name] : idle) {
    if (rank++ >= kMostIdle || date - active_at > kIdleKeptFor) namespaces_.erase(name);
  }
}

Tree UsageMeter::totals() const {
  if (namespaces_.empty()) return {};
  const Tree rows = list_of(namespaces_, [](const auto& each) {
    Tree row = to_tree(each.second.totals);
    row.add("namespace", each.first);
    return row;
  });
  return Tree::map({{"since", to_rfc3339(since_ * 1000)}, {"namespaces", rows}});
}

Tree UsageMeter::histories() const {
  return Tree::map({{"items", list_of(namespaces_, [](const auto& each) {
                       return Tree::map({{"metadata", Tree::map({{"name", each.first}})},
                                         {"status", Tree::map({{"periods", each.second.history.stored()}})}});
                     })}});
}

}  // namespace sublet::agent
