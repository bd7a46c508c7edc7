#include "controller/admission/caps.h"

#include <utility>

namespace sublet::controller {
namespace {

constexpr Duration kPromiseLasts = 10s;    // A later step of admission may refuse the pod, and we are not told.
constexpr Duration kLongestUnderWay = 3s;  // An older promise is most likely of such a pod, and holds up no other.
constexpr Duration kLongestWait = 1s;      // Well within the webhook's timeout, after which the pod would pass.
constexpr std::int64_t kParts = 4;         // For two replicas, a third during an upgrade, and a margin.

template <class Quantity>
std::optional<std::string> overdraft(std::optional<Quantity> Resources::* resource, const Resources& asked,
                                     const Resources& held, const Resources& cap) {
  if (!(cap.*resource) || asked.*resource <= Quantity{} || *(held.*resource) + *(asked.*resource) <= cap.*resource) {
    return std::nullopt;
  }
  return fmt::format("the pod requests {}, other batch pods in its namespace request {}, and the namespace's cap is {}",
                     with_resource(*(asked.*resource)), with_resource(*(held.*resource)),
                     with_resource(*(cap.*resource)));
}

std::optional<std::string> overdraft(const Resources& asked, const Resources& held, const Resources& cap) {
  const auto of_cpu = overdraft(&Resources::cpu, asked, held, cap);
  return of_cpu ? of_cpu : overdraft(&Resources::memory, asked, held, cap);
}

bool is_within_part(const Resources& under_way, const Resources& stored, const Resources& cap) {
  const auto fits = [&](auto resource) {
    return !(cap.*resource) || *(under_way.*resource) * kParts <= at_least_zero(*(cap.*resource) - *(stored.*resource));
  };
  return fits(&Resources::cpu) && fits(&Resources::memory);
}

}  // namespace

Caps::Caps(EventLoop& loop, kube::Client& client)
    : timer_(loop,
             [this] {
               for (auto& [space, account] : accounts_) settle(space, account);
             }),
      borrowers_(
          loop, client,
          [this](const std::string& space, const std::string& uid) {
            if (const auto found = accounts_.find(space); found != accounts_.end()) found->second.promises.erase(uid);
          },
          [this] { timer_.fire_within(0s); }) {}

void Caps::follow(std::span<const AdmissionRule> rules) {
  std::map<std::string, Resources> caps;
  for (const AdmissionRule& rule : rules) {
    for (const std::string& space : rule.namespaces) {
      if (rule.cap.cpu) caps[space].cpu = rule.cap.cpu;
      if (rule.cap.memory) caps[space].memory = rule.cap.memory;
    }
  }
  for (auto& [space, account] : accounts_) {
    if (caps.contains(space)) continue;
    for (const WaitingPod& pod : account.waiting) pod.judged({});
  }
  std::erase_if(accounts_, [&](const auto& each) { return !caps.contains(each.first); });
  std::set<std::string> spaces;
  for (const auto& [space, cap] : caps) {
    accounts_[space].cap = cap;
    spaces.insert(space);
  }
  borrowers_.follow(std::move(spaces));
}

void Caps::admit(const std::string& space, const Pod& pod, bool is_dry_run, Judged judged) {
  const auto found = accounts_.find(space);
  if (found == accounts_.end()) return judged({});
  Account& account = found->second;
  if (!is_dry_run) account.promises.erase(pod.uid);
  account.waiting.push_back({pod.uid, pod.lent.requests, is_dry_run, Clock::now() + kLongestWait, std::move(judged)});
  settle(space, account);
}

void Caps::settle(const std::string& space, Account& account) {
  using enum Verdict::Kind;
  if (account.waiting.empty()) return;
  const Instant now = Clock::now();
  // A watch that is behind cannot tell that a pod was never stored.
  if (!borrowers_.is_behind_in(space)) {
    std::erase_if(account.promises, [&](const auto& each) { return each.second.until <= now; });
  }
  const std::optional<Resources> stored = borrowers_.sum_in(space);
  Resources promised;
  Resources under_way;
  for (const auto& [uid, promise] : account.promises) {
    promised = sum_of(promised, promise.amounts);
    const bool is_recent = now < promise.until - kPromiseLasts + kLongestUnderWay;
    if (is_recent || borrowers_.is_behind_in(space)) under_way = sum_of(under_way, promise.amounts);
  }

  bool is_first = true;  // Small pods must not keep a large one waiting.
  const auto judge = [&](const WaitingPod& pod) -> Verdict {
    if (!stored) return {put_off, fmt::format("the pods of {} have not been counted against its cap yet", space)};
    if (const auto why = overdraft(pod.asked, sum_of(*stored, promised), account.cap)) return {over_cap, *why};
    if (pod.is_dry_run) return {};
    const Resources with_it = sum_of(under_way, pod.asked);
    if (!is_first || (under_way != Resources{} && !is_within_part(with_it, *stored, account.cap))) {
      return {put_off, fmt::format("the pods being created in {} may fill its cap", space)};
    }
    under_way = with_it;
    promised = sum_of(promised, pod.asked);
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
