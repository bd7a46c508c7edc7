#include "controller/batch/overflow.h"

#include "base/log.h"
#include "controller/batch/pod_requests.h"

namespace sublet::controller {
namespace {

constexpr std::size_t kMostAtOnce = 64;
constexpr Duration kAfterAFailure = 10s;
constexpr Duration kWithoutALender = 1min;
constexpr Duration kPastItsGrace = 1min;
constexpr UnixSeconds kLeadersHeadStart = 3;

bool has_waited(UnixSeconds since, UnixSeconds date, Duration wait) { return 1s * (date - since) >= wait; }

}  // namespace

Overflow::Overflow(kube::Client& client, const std::string& identity, const AdmissionRules& rules, Borrowers& borrowers)
    : client_(client),
      rules_(rules),
      borrowers_(borrowers),
      events_(client, "sublet.io/controller", identity, {50ms, 500}) {
  borrowers_.listen(std::bind_front(&Overflow::take, this));
}

// Every replica does this part, since the Job would count the pod before another could take the lead.
void Overflow::take(const BatchPod& pod, bool is_gone) {
  pod.awaited_from && !is_gone ? void(awaited_.insert_or_assign(pod.uid, pod)) : void(awaited_.erase(pod.uid));
  const bool is_marked = pod.replace_with != RunsOn::either && !pod.is_deleting;
  if (is_gone || (!pod.must_not_count && !is_marked)) return void(begun_.erase(pod.uid));
  begun_.insert_or_assign(pod.uid, pod);
  finish_what_is_begun();
}

void Overflow::finish_what_is_begun() {
  for (const auto& [uid, pod] : begun_) {
    if (in_flight_.size() >= 2 * kMostAtOnce) return;
    send(pod, pod.must_not_count ? uncounting_of(pod) : deletion_of(pod), [this, uid = uid] {
      begun_.erase(uid);
      finish_what_is_begun();
    });
  }
}

void Overflow::tend(bool is_leading, bool knows_the_agents) {
  std::erase_if(refused_, [](const auto& each) { return each.second <= Clock::now(); });
  if (refused_.empty() && in_flight_.empty()) problem_.reset();
  finish_what_is_begun();
  if (borrowers_.is_behind() || !knows_the_agents) return;
  const UnixSeconds date = unix_milliseconds() / 1000;
  // A deadline must not wait for a dead leader's Lease to run out. Of two marks on a pod, only one succeeds.
  if (!is_leading) return replace_the_overdue(date - kLeadersHeadStart);
  share_out(date);
  replace_the_overdue(date);
  delete_the_stranded(date);
}

// On a node that has died, a pod never ends. As its owner wrote it, the Job would have replaced it long ago.
void Overflow::delete_the_stranded(UnixSeconds date) {
  for (const auto& [uid, pod] : awaited_) {
    if (in_flight_.size() >= kMostAtOnce || !has_waited(*pod.awaited_from, date, kPastItsGrace)) continue;
    send(pod, deletion_of(pod), [this, gone = uid] { awaited_.erase(gone); });
  }
}

// The way back matters where services have reserved all the ordinary resources.
void Overflow::share_out(UnixSeconds date) {
  std::map<std::string, Amounts> returning;
  const auto fits_the_cap = [&](const BatchPod& pod) {
    const Resources cap = rules_.cap_of(pod.name.space).most;
    Amounts& more = returning[pod.name.space];
    const Amounts with_it = borrowers_.room.account_of(pod.name.space).requested + more + pod.ask->amounts;
    if (with_it.cpu > cap.cpu.value_or(with_it.cpu) || with_it.memory > cap.memory.value_or(with_it.memory))
      return false;
    more = more + pod.ask->amounts;
    return true;
  };
  const auto is_due = [&](const BatchPod& pod) {
    if (pod.borrows) return pod.is_queued && !pod.is_gated;
    // One that has been sent here gives an autoscaler its time.
    return pod.lacks_ordinary_room && pod.node.empty() && pod.overflow_after && pod.replace_with == RunsOn::either &&
           (pod.replaces.empty() || has_waited(pod.created, date, *pod.overflow_after)) && fits_the_cap(pod);
  };
  const std::size_t most = kMostAtOnce - std::min(in_flight_.size(), kMostAtOnce);
  for (const BatchPod& pod : borrowers_.room.share_out(is_due, most, Clock::now())) {
    if (pod.borrows) {
      send(pod, release_from_queue(pod), [] {});
    } else {
      replace(pod, RunsOn::batch, "no node has the ordinary resources that it requests, and one can lend them");
    }
  }
}

void Overflow::replace_the_overdue(UnixSeconds date) {
  std::map<const Ask*, bool> has_lender;
  borrowers_.room.each_unbound([&](const BatchPod& pod, UnixSeconds since) {
    if (!pod.is_onboarded || !pod.owner.replaces_pods || pod.is_gated || pod.replace_with != RunsOn::either ||
        in_flight_.size() >= kMostAtOnce) {
      return;
    }
    // If the scheduler has not come to it, another pod would only join the end of the same queue.
    if (pod.overflow_after && pod.is_unschedulable && has_waited(since, date, *pod.overflow_after)) {
      return replace(pod, RunsOn::ordinary,
                     fmt::format("it has waited {} for batch resources", sublet::to_string(*pod.overflow_after)));
    }
    if (pod.overflow_after || !has_waited(since, date, kWithoutALender)) return;
    const auto [known, is_new] = has_lender.try_emplace(pod.ask.get());
    if (is_new) known->second = borrowers_.room.has_lender(*pod.ask);
    if (!known->second) replace(pod, RunsOn::ordinary, "no node that it could run on lends any more");
  });
}

// The deletion follows once the watch shows the mark, so every replica has seen that before the next pod is made.
void Overflow::replace(const BatchPod& pod, RunsOn next, const std::string& why) {
  send(pod, mark_for_replacement(pod, next), [this, pod, next, why] {
    const std::string note =
        fmt::format("{}, so it is replaced by one on {} resources", why, next == RunsOn::batch ? "batch" : "ordinary");
    const char* reason = next == RunsOn::batch ? "ReturnedToBatch" : "Overflowed";
    events_.record({"Pod", pod.name, pod.uid, false, reason, "Replace", note});
    if (pod.owner.kind == "Job") {
      events_.record({"Job",
                      {pod.name.space, pod.owner.name},
                      pod.owner.uid,
                      false,
                      reason,
                      "Replace",
                      fmt::format("pod {}: {}", pod.name.name, note)});
    }
    finish_what_is_begun();
  });
}

void Overflow::send(const BatchPod& pod, kube::Request request, const Callback& done) {
  if (refused_.contains(pod.uid) || !in_flight_.insert(pod.uid).second) return;
  const char* verb = request.method == "DELETE" ? "delete" : "patch";
  client_.send(std::move(request), guard_.wrap([this, uid = pod.uid, verb, done](const kube::Reply& reply) {
    in_flight_.erase(uid);
    if (reply.ok()) return done();
    // The pod has changed or gone, and the watch will say how.
    if (reply.status == 404 || reply.status == 409) return void(begun_.erase(uid) + awaited_.erase(uid));
    refused_[uid] = Clock::now() + (reply.status == 0 || reply.status >= 500 ? 0s : kAfterAFailure);
    if (!problem_) log::warning("{}", explain(reply, verb, "pods"));
    problem_ = explain(reply, verb, "pods");
  }));
}

}  // namespace sublet::controller
