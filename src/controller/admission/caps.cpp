#include "controller/admission/caps.h"

#include <utility>

namespace sublet::controller {
namespace {

constexpr Duration kPromiseLasts = 10s;    // A later step of admission may refuse the pod, and we are not told.
constexpr Duration kLongestUnderWay = 3s;  // An older promise is most likely of such a pod, and holds up no other.
constexpr Duration kLongestWait = 1s;      // Well within the webhook's timeout, after which the pod would pass.
constexpr std::int64_t kParts = 4;         // For two replicas, a third during an upgrade, and a margin.

template <class Quantity>
std::optional<std::string> overdraft(Quantity asked, Quantity held, std::optional<Quantity> cap, bool is_quota) {
  if (!cap || asked <= Quantity{} || held + asked <= cap) return std::nullopt;
  return fmt::format(
      "the pod requests {}, other batch pods in its namespace request {}, and the namespace's cap is {}{}",
      with_resource(asked), with_resource(held), with_resource(*cap), is_quota ? ", from its ResourceQuota" : "");
}

std::optional<std::string> overdraft(Amounts asked, Amounts held, const Cap& cap) {
  const auto of_cpu = overdraft(asked.cpu, held.cpu, cap.most.cpu, cap.cpu_is_quota);
  return of_cpu ? of_cpu : overdraft(asked.memory, held.memory, cap.most.memory, cap.memory_is_quota);
}

bool is_within_part(Amounts under_way, Amounts stored, const Resources& cap) {
  const auto fits = [](auto more, auto held, auto most) {
    return !most || more * kParts <= at_least_zero(*most - held);
  };
  return fits(under_way.cpu, stored.cpu, cap.cpu) && fits(under_way.memory, stored.memory, cap.memory);
}

}  // namespace

Caps::Caps(EventLoop& loop, const AdmissionRules& rules, Borrowers& borrowers)
    : rules_(rules), borrowers_(borrowers), timer_(loop, [this] { tend(); }) {
  borrowers.listen([this](const BatchPod& pod, bool) {
    const auto found = accounts_.find(pod.name.space);
    if (found == accounts_.end()) return;
    found->second.promises.erase(pod.uid);
    if (!found->second.waiting.empty()) timer_.fire_within(0s);
  });
}

void Caps::tend() {
  for (auto& [space, account] : accounts_) settle(space, account);
  std::erase_if(accounts_,
                [](const auto& each) { return each.second.waiting.empty() && each.second.promises.empty(); });
}

void Caps::admit(const std::string& space, const Pod& pod, bool is_dry_run, Judged judged) {
  if (rules_.cap_of(space).most == Resources{}) return judged({});
  Account& account = accounts_[space];
  if (!is_dry_run) account.promises.erase(pod.uid);
  const Amounts asked{pod.lent.requests.cpu.value_or(Millicores{}), pod.lent.requests.memory.value_or(Bytes{})};
  account.waiting.push_back({pod.uid, asked, is_dry_run, Clock::now() + kLongestWait, std::move(judged)});
  settle(space, account);
}

void Caps::settle(const std::string& space, Account& account) {
  using enum Verdict::Kind;
  const Instant now = Clock::now();
  // A watch that is behind cannot tell that a pod was never stored.
  if (!borrowers_.is_behind()) {
    std::erase_if(account.promises, [&](const auto& each) { return each.second.until <= now; });
  }
  if (account.waiting.empty()) return;
  const Cap cap = rules_.cap_of(space);
  const Amounts stored = borrowers_.room.account_of(space).requested;
  Amounts promised;
  Amounts under_way;
  for (const auto& [uid, promise] : account.promises) {
    promised = promised + promise.amounts;
    const bool is_recent = now < promise.until - kPromiseLasts + kLongestUnderWay;
    if (is_recent || borrowers_.is_behind()) under_way = under_way + promise.amounts;
  }

  bool is_first = true;  // Small pods must not keep a large one waiting.
  const auto judge = [&](const WaitingPod& pod) -> Verdict {
    if (!borrowers_.is_whole())
      return {put_off, fmt::format("the pods of {} have not been counted against its cap yet", space)};
    if (const auto why = overdraft(pod.asked, stored + promised, cap)) return {over_cap, *why};
    if (pod.is_dry_run) return {};
    const Amounts with_it = under_way + pod.asked;
    if (!is_first || (under_way != Amounts{} && !is_within_part(with_it, stored, cap.most))) {
      return {put_off, fmt::format("the pods being created in {} may fill its cap", space)};
    }
    under_way = with_it;
    promised = promised + pod.asked;
    account.promises[pod.uid] = {pod.asked, now + kPromiseLasts};
    return {};
  };
  for (auto next = account.waiting.begin(); next != account.waiting.end();) {
    const Verdict verdict = judge(*next);
    if (verdict.kind == put_off && now < next->until) {
      if (std::exchange(is_first, false)) timer_.fire_within(next->until - now);
      ++next;
    } else {
      next->judged(verdict);
      next = account.waiting.erase(next);
    }
  }
}

}  // namespace sublet::controller
