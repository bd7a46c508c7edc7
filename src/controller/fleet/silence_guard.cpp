#include "controller/fleet/silence_guard.h"

#include <algorithm>

#include "base/log.h"
#include "controller/offers.h"
#include "kube/encoding.h"
#include "objects/lending_annotation.h"
#include "syntax/printer.h"

namespace sublet::controller {
namespace {

constexpr std::size_t kMostTasks = 16;
constexpr Duration kWhilePodsHold = 15s;
constexpr Duration kWhenNoneHolds = 5min;

}  // namespace

struct SilenceGuard::NodeTask {
  std::string node;
  Tree object;
  std::optional<kube::Lister> pods;
  Requests requested;
};

SilenceGuard::SilenceGuard(kube::Client& client, kube::Events& events, const Reports& reports)
    : client_(client), events_(events), reports_(reports) {}

void SilenceGuard::tend(bool is_leading) {
  const Instant now = Clock::now();
  // While we cannot hear, nobody is silent.
  if (reports_.problem()) listening_since_ = now;
  if (reports_.problem() || !is_leading) return;
  std::map<std::string, Instant> still_due;
  std::vector<std::pair<Instant, std::string>> queue;
  for (const auto& [node, entry] : reports_.entries()) {
    const Report& report = entry.item;
    const bool is_overdue = now - std::max(report.heard_at, listening_since_) > report.period * kMissedBeatsOfSilence;
    if (!report.is_silent && (report.period == 0s || !is_overdue)) continue;
    const Instant due = still_due[node] = due_at_[node];
    if (due <= now && !tasks_.contains(node)) queue.emplace_back(due, node);
  }
  due_at_ = std::move(still_due);
  if (due_at_.empty()) problem_.reset();
  std::ranges::sort(queue);
  for (const auto& [due, node] : queue) {
    if (tasks_.size() >= kMostTasks) break;
    tasks_[node] = std::make_shared<NodeTask>(node);
    const Reports::Entry& entry = reports_.entries().at(node);
    entry.item.is_silent ? close_offer(node) : mark(node, entry);
  }
}

void SilenceGuard::mark(const std::string& node, const Reports::Entry& entry) {
  Tree patch;
  patch.at("metadata").set("resourceVersion", entry.version);
  patch.at("status").at("heartbeat").set("missed", true);
  // Or kubectl would go on showing room on a node that takes no batch. The agent's next report takes these back.
  patch.at("status").at("summary").at("cpu").set("free", to_string(Millicores{}));
  patch.at("status").at("summary").at("memory").set("free", to_string(Bytes{}));
  client_.send({.method = "PATCH",
                .path = fmt::format("{}/{}", all_reports().path, kube::url_escape(node)),
                .body = to_json_line(patch),
                .content_type = "application/merge-patch+json"},
               guard_.wrap([this, node](const kube::Reply& reply) {
                 if (reply.ok()) log::warning("the agent on {} has gone silent", node);
                 finish(node, reply, "patch", all_reports().resource, 0s);
               }));
}

void SilenceGuard::close_offer(const std::string& node) {
  client_.send({.path = "/api/v1/nodes/" + kube::url_escape(node)}, guard_.wrap([this, node](const kube::Reply& reply) {
    const std::shared_ptr<NodeTask> task = tasks_.at(node);
    if (reply.ok()) task->object = parse_json(reply.body, offer_mask()).value_or(Tree());
    const bool is_lending = !task->object["metadata"]["annotations"][kLendingAnnotation].is_null();
    is_lending ? count_requests(task) : finish(node, reply, "get", "nodes", kWhenNoneHolds);
  }));
}

void SilenceGuard::count_requests(const std::shared_ptr<NodeTask>& task) {
  const auto conclude = [this, node = task->node](const kube::Lister::Outcome& listed) {
    const std::shared_ptr<NodeTask> own = tasks_.at(node);
    if (!listed) return finish(node, listed.error(), "list", "pods", kWhilePodsHold);
    const Tree patch = closing_patch(own->object, own->requested, true);
    const Report* report = reports_.find(node);
    if (patch.is_null() || report == nullptr || !report->is_silent) {
      const bool is_held = std::ranges::any_of(own->requested, [](const auto& each) { return each.second > 0; });
      return finish(node, {.status = 200}, "", "", is_held ? kWhilePodsHold : kWhenNoneHolds);
    }
    client_.send(status_patch(own->object, to_json_line(patch)), guard_.wrap([this, own](const kube::Reply& reply) {
      if (reply.ok()) {
        events_.record({"Node",
                        {"", own->node},
                        own->object["metadata"]["uid"].text,
                        true,
                        "AgentSilent",
                        "Lend",
                        "its agent has gone silent, so it takes no new batch; the pods here are left running"});
      }
      finish(own->node, reply, "patch", "nodes/status", 1s);  // A pod may have been bound meanwhile.
    }));
  };
  // From the server's cache, since a whole zone can go silent at once. If that lags, the next count mends the offer.
  task->pods.emplace(
      client_, kube::Collection{"/api/v1/pods", "pods", fmt::format("spec.nodeName={},{}", task->node, kUnfinished),
                                borrower_mask(), 250, "0"});
  task->pods->list([sum = &task->requested](const Tree& pod) { add_requests(*sum, pod); }, conclude);
}

void SilenceGuard::finish(const std::string& node, const kube::Reply& reply, std::string_view verb,
                          std::string_view resource, Duration pause) {
  const bool has_failed = !reply.ok() && reply.status != 404 && reply.status != 409;
  const auto problem = has_failed ? std::optional(explain(reply, verb, resource)) : std::nullopt;
  if (std::exchange(problem_, problem) != problem && problem) log::warning("{}", *problem);
  due_at_[node] = Clock::now() + (has_failed ? kWhilePodsHold : pause);
  tasks_.erase(node);
}

}  // namespace sublet::controller
