#include "controller/usage/accounting.h"

#include <algorithm>

namespace sublet::controller {
namespace {

constexpr Duration kShortestPeriod = 10s;
constexpr UnixSeconds kSeenKeptFor = 600;
constexpr UnixSeconds kLongestStart = 120;  // From an agent's start to its first report.
constexpr std::size_t kMostMeasured = 100;
constexpr auto kGib = static_cast<double>((1_GiB).count);

UnixSeconds date_now() { return unix_milliseconds() / 1000; }
double in_cores(Millicores cpu) { return static_cast<double>(cpu.count) / 1000; }

// Whether the report has replaced an earlier one, with the same totals, since the record was written or deleted.
bool is_made_anew(const ReportedUsage& usage, const UsageRecord* record) {
  if (record == nullptr) return usage.report_created - usage.since > kLongestStart;
  return usage.since < record->updated && record->updated <= usage.report_created;
}

}  // namespace

Accounting::Accounting(kube::Client& client, std::string own_namespace, const Reports& reports,
                       const AdmissionRules& rules, Borrowers& borrowers)
    : reports_(reports),
      rules_(rules),
      borrowers_(borrowers),
      store_(client, std::move(own_namespace), std::bind_front(&AdmissionRules::has_namespace, &rules)) {
  borrowers.listen(std::bind_front(&Accounting::take_pod, this));
}

void Accounting::take(const Report* before, const Report& after) {
  // What a report is created with was counted from the one before it, as when sublet is installed again.
  if (!store_.is_loaded() || before == nullptr) return;
  const bool goes_on = before->usage.since == after.usage.since;
  for (const auto& [space, totals] : after.usage.namespaces) {
    const UsageFigures* earlier = goes_on ? before->usage.find(space) : nullptr;
    const UsageFigures growth = earlier != nullptr ? totals.since(*earlier) : totals;
    if (!growth.is_empty()) unrecorded_[space].add(growth);
  }
}

void Accounting::note(const std::string& space, Figure figure, double amount) {
  UsageFigures figures{};
  figures[figure] = amount;
  if (amount > 0) seen_[date_now()][space].add(figures);
}

void Accounting::take_pod(const BatchPod& pod, bool is_gone) {
  if (!borrowers_.is_whole() || !pod.ask) return;
  const bool ends = is_gone || pod.has_finished || pod.is_deleting;
  if (const auto since = borrowers_.room.waiting_since(pod.uid); since && (ends || !pod.node.empty())) {
    note(pod.name.space, Figure::waited_seconds, static_cast<double>(date_now() - *since));
  }
  // By its first version alone, which no scheduler or kubelet has touched.
  if (!pod.borrows && !ends && pod.node.empty() && !borrowers_.room.knows(pod.uid)) {
    note(pod.name.space, Figure::overflows, 1);
  }
}

void Accounting::tend(bool is_leading) {
  const UnixSeconds date = date_now();
  seen_.erase(seen_.begin(), seen_.lower_bound(date - kSeenKeptFor));
  if (!is_leading) return store_.unload();
  if (!reports_.is_whole() || !rules_.is_whole() || !borrowers_.is_whole()) return;
  if (!store_.is_loaded()) return store_.load([this] { catch_up(); });
  for (const auto& [space, account] : borrowers_.room.accounts()) {
    if (account->requested == Amounts{}) continue;
    UsageFigures peak{};
    peak[Figure::peak_cores] = in_cores(account->requested.cpu);
    peak[Figure::peak_gib] = static_cast<double>(account->requested.memory.count) / kGib;
    unrecorded_[space].add(peak);
  }
  if (!store_.has_unwritten() && Clock::now() >= close_after_) close_period(date);
  store_.write_some();
}

// If a node has gone meanwhile, the sum has fallen by all that it ever counted, and less is found than was used.
void Accounting::catch_up() {
  ByNamespace reported;
  for (const auto& [node, entry] : reports_.entries()) {
    const ReportedUsage& usage = entry.item.usage;
    for (const auto& [space, totals] : usage.namespaces) {
      if (!is_made_anew(usage, store_.find(space))) reported[space].add(totals);
    }
  }
  unrecorded_.clear();
  for (const auto& [space, totals] : reported) {
    const UsageRecord* record = store_.find(space);
    unrecorded_[space] = record != nullptr ? totals.since(record->reported) : totals;
  }
  for (auto& [date, namespaces] : seen_) {
    std::erase_if(namespaces, [&, second = date](const auto& each) {
      const UsageRecord* record = store_.find(each.first);
      return record != nullptr && second < record->updated;
    });
  }
  close_after_ = {};
}

Tree Accounting::present_of(const std::string& space) const {
  const Room::Account account = borrowers_.room.account_of(space);
  const Resources cap = rules_.cap_of(space).most;
  // In the order in which the API server gives them back.
  Tree present = Tree::map({{"capCpuMilli", cap.cpu},
                            {"capMemoryBytes", cap.memory},
                            {"requestedCpuMilli", account.requested.cpu},
                            {"requestedMemoryBytes", account.requested.memory},
                            {"waitingPods", account.waiting},
                            {"weight", account.weight}});
  std::erase_if(present.children, std::mem_fn(&Tree::is_null));
  return present;
}

void Accounting::close_period(UnixSeconds date) {
  close_after_ = Clock::now() + kShortestPeriod;
  ByNamespace added = std::exchange(unrecorded_, {});
  while (!seen_.empty() && seen_.begin()->first < date) {
    for (const auto& [space, figures] : seen_.begin()->second) added[space].add(figures);
    seen_.erase(seen_.begin());
  }
  ByNamespace reported;
  for (const auto& [node, entry] : reports_.entries()) {
    for (const auto& [space, totals] : entry.item.usage.namespaces) reported[space].add(totals);
  }
  store_.each([&](const std::string& space, const UsageRecord&) { added.try_emplace(space); });
  for (const auto& [space, figures] : added) {
    const UsageRecord* known = store_.find(space);
    const Tree present = present_of(space);
    // A peak that stands is no news.
    UsageFigures sums = figures;
    const UsageFigures hour =
        known != nullptr ? known->history.between(UsageHistory::start_of(date, date), date + 1) : UsageFigures{};
    for (const Figure peak : {Figure::peak_cores, Figure::peak_gib})
      sums[peak] = std::max(sums[peak] - hour[peak], 0.0);
    const bool is_as_it_was = known == nullptr || (known->present.says_the_same_as(present) &&
                                                   to_tree(known->reported).says_the_same_as(to_tree(reported[space])));
    if (to_tree(sums).children.empty() && is_as_it_was) continue;
    UsageRecord& record = store_.change(space);
    record.history.add(date, figures);
    record.total.add(figures);
    std::tie(record.reported, record.updated, record.present) = std::tie(reported[space], date, present);
  }
  store_.age(date);
}

void Accounting::measure(MetricSet& metrics) const {
  const UnixSeconds date = date_now();
  std::int64_t waiting = 0;
  UnixSeconds since = date;
  for (const auto& [space, account] : borrowers_.room.accounts()) {
    waiting += account->waiting;
    if (account->waiting > 0) since = std::min(since, account->waiting_since);
  }
  metrics.add("sublet_batch_waiting_pods", static_cast<double>(waiting));
  metrics.add("sublet_batch_longest_wait_seconds", static_cast<double>(date - since));

  // In whole ten minutes, so that the choice among namespaces that are all active stays the same.
  std::vector<std::tuple<UnixSeconds, double, std::string>> latest;
  store_.each([&](const std::string& space, const UsageRecord& record) {
    latest.emplace_back((date - record.updated) / 600, -record.total[Figure::requested_core_seconds], space);
  });
  std::ranges::sort(latest);
  latest.resize(std::min(latest.size(), kMostMeasured));
  for (const auto& [idle_for, size, space] : latest) {
    const auto add = [&, name = space](const Metric& metric, double value, const char* key = "",
                                       const char* word = "") {
      MetricSet::Labels labels{{"batch_namespace", name}};
      if (*key != 0) labels.emplace_back(key, word);
      metrics.add(metric, value, std::move(labels));
    };
    const Amounts requested = borrowers_.room.account_of(space).requested;
    const Resources cap = rules_.cap_of(space).most;
    add("sublet_batch_cores", in_cores(requested.cpu), "account", "requested");
    add("sublet_batch_memory_bytes", static_cast<double>(requested.memory.count), "account", "requested");
    if (cap.cpu) add("sublet_batch_cores", in_cores(*cap.cpu), "account", "cap");
    if (cap.memory) add("sublet_batch_memory_bytes", static_cast<double>(cap.memory->count), "account", "cap");
    using enum Figure;
    const UsageFigures& total = store_.find(space)->total;
    add("sublet_batch_core_seconds_total", total[used_core_seconds], "account", "used");
    add("sublet_batch_core_seconds_total", total[requested_core_seconds], "account", "requested");
    add("sublet_batch_core_seconds_total", total[lost_core_seconds], "account", "lost");
    add("sublet_batch_memory_byte_seconds_total", total[used_gib_seconds] * kGib, "account", "used");
    add("sublet_batch_memory_byte_seconds_total", total[requested_gib_seconds] * kGib, "account", "requested");
    add("sublet_batch_waited_seconds_total", total[waited_seconds]);
    add("sublet_batch_pods_total", total[evictions], "outcome", "evicted");
    add("sublet_batch_pods_total", total[overflows], "outcome", "overflowed");
  }
}

}  // namespace sublet::controller
