#include "controller/admission/reviewer.h"

#include <algorithm>
#include <cstdlib>

#include "base/log.h"
#include "base/text.h"
#include "controller/admission/job_retries.h"
#include "controller/admission/review.h"
#include "controller/admission/unit_slips.h"
#include "controller/offers.h"
#include "kube/encoding.h"
#include "objects/selector_reader.h"
#include "syntax/printer.h"

namespace sublet::controller {
namespace {

constexpr std::int64_t kMostLookups = 64;
constexpr std::size_t kMostContainers = 1000;
constexpr std::array<std::string_view, 6> kOnboardings = {"untouched",  "marked",     "onboarded",
                                                          "left_alone", "overflowed", "queued"};
constexpr std::array<std::string_view, 9> kChecks = {"allowed",    "retries_kept", "wrong_unit", "over_cap", "put_off",
                                                     "other_node", "silent_node",  "malformed",  "failed"};

constexpr std::size_t kMostWarnings = 8;

std::size_t count_containers(const Tree& pod) {
  return pod["spec"]["containers"].children.size() + pod["spec"]["initContainers"].children.size();
}

std::string lineage_of(const Tree& request) { return read_owner(request["object"]).lineage(request["namespace"].text); }

}  // namespace

class Reviewer::Answer {
 public:
  Answer(std::string uid, HttpServer::Responder respond, Reviewer& reviewer)
      : uid_(std::move(uid)), respond_(std::move(respond)), reviewer_(&reviewer) {}

  void allow() const { allow("allowed", {}, {}); }

  void allow(std::string_view outcome, const Tree& patch, std::vector<std::string> warnings) const {
    Tree response = Tree::map();
    if (!patch.children.empty()) {
      response = Tree::map({{"patchType", "JSONPatch"}, {"patch", kube::to_base64(to_json_line(patch))}});
    }
    warnings.resize(std::min(warnings.size(), kMostWarnings));
    if (!warnings.empty()) {
      response.add("warnings", list_of(warnings, [](const std::string& each) { return kube::abridge(each, 250); }));
    }
    reviewer_->count(outcome);
    send(true, std::move(response));
  }

  void deny(std::string_view outcome, const std::string& why, std::int64_t code = 403) const {
    reviewer_->count(outcome, why);
    send(false, Tree::map({{"status", Tree::map({{"code", code}, {"message", why}})}}));
  }

  // Kubernetes' clients try again by themselves when they are told how soon.
  void put_off(const std::string& why) const {
    reviewer_->count("put_off", why);
    send(false, Tree::map({{"status", Tree::map({{"code", std::int64_t{429}},
                                                 {"reason", "TooManyRequests"},
                                                 {"message", why + "; try again"},
                                                 {"details", Tree::map({{"retryAfterSeconds", std::int64_t{1}}})}})}}));
  }

  // An agent's label has the API server compare the Eviction with every pod of the namespace. Without it, the Eviction
  // comes to /validate, and fails if nobody answers. It is counted there.
  void take_label_off() const {
    const std::string patch = kube::to_base64(R"([{"op":"remove","path":"/metadata/labels"}])");
    send(true, Tree::map({{"patchType", "JSONPatch"}, {"patch", patch}}));
  }

  // The webhook's failurePolicy then decides.
  void give_up(const std::string& why) const {
    reviewer_->count("failed", why);
    respond_({503, why + '\n'});
  }

 private:
  void send(bool allowed, Tree response) const {
    response.add("uid", uid_);
    response.add("allowed", allowed);
    respond_(
        {200,
         to_json_line(Tree::map({{"apiVersion", kReviewVersion}, {"kind", "AdmissionReview"}, {"response", response}})),
         "application/json"});
  }

  std::string uid_;
  HttpServer::Responder respond_;
  Reviewer* reviewer_;
};

Reviewer::Reviewer(kube::Client& client, std::string own_namespace, const AdmissionRules& rules, Caps& caps,
                   Borrowers& borrowers, const Reports& reports, UnjudgedLog& unjudged)
    : client_(client),
      own_namespace_(std::move(own_namespace)),
      rules_(rules),
      caps_(caps),
      borrowers_(borrowers),
      reports_(reports),
      unjudged_(unjudged) {
  for (const std::string_view outcome : kOnboardings) outcomes_[outcome] = 0;
  for (const std::string_view outcome : kChecks) outcomes_[outcome] = 0;
}

void Reviewer::count(std::string_view outcome, const std::string& why) {
  ++outcomes_[outcome];
  if (outcome == "put_off" || outcome == "malformed" || outcome == "failed") unjudged_.note(outcome, why);
}

HttpServer::Page Reviewer::refuse(int status, const std::string& why) {
  count("malformed", why);
  return {status, why + '\n'};
}

void Reviewer::review(std::string_view path, std::string_view body, const HttpServer::Responder& respond) {
  if (path != "/mutate" && path != "/validate") return respond(refuse(404, "try /mutate or /validate"));
  const auto request = read_review(body);
  if (!request) return respond(refuse(400, request.error().message));
  const Answer answer((*request)["uid"].text, respond, *this);
  if (path == "/mutate" && (*request)["resource"]["resource"].text == "jobs") return mutate_job(*request, answer);
  if ((*request)["operation"].text != "CREATE" || (*request)["resource"]["resource"].text != "pods") {
    return answer.allow();
  }
  if (!parse_short_name((*request)["namespace"].text)) {
    return answer.deny("malformed", "request.namespace is not a namespace", 400);
  }
  const std::string& part = (*request)["subResource"].text;
  if (path == "/mutate" && part == "eviction") return answer.take_label_off();
  if (path == "/validate" && part == "eviction") return check_eviction(*request, answer);
  if (path == "/validate" && part == "binding") return check_binding(*request, answer);
  if (!part.empty() || is_off_limits((*request)["namespace"].text)) return answer.allow();
  const Tree& pod = (*request)["object"];
  if (!is_shaped_like_a_pod(pod)) {
    // Fields of the wrong type never come from an API server. With no containers, its own refusal is the better one.
    const Tree& containers = pod["spec"]["containers"];
    const bool is_just_empty =
        pod["spec"].kind == Tree::Kind::map &&
        (containers.is_null() || (containers.kind == Tree::Kind::list && containers.children.empty()));
    return is_just_empty ? answer.allow() : answer.deny("malformed", "request.object is not a Pod", 400);
  }
  if (count_containers(pod) > kMostContainers) {
    return answer.give_up(fmt::format("the pod has more than the limit of {} containers", kMostContainers));
  }
  path == "/mutate" ? mutate(*request, answer) : check_cap(*request, answer);
}

void Reviewer::mutate(const Tree& request, const Answer& answer) {
  const Tree& pod = request["object"];
  // On a second call, the amounts are those that we converted.
  UnitSlips slips =
      pod["metadata"]["annotations"][kAdmittedBy].is_null() ? find_unit_slips(pod["spec"], "spec") : UnitSlips{};
  if (!slips.certain.empty()) return answer.deny("wrong_unit", slips.certain.front(), 400);
  if (!rules_.is_whole() || !reports_.is_whole() || !borrowers_.is_whole()) {
    return answer.give_up("the cluster has not been listed yet");
  }
  const std::string& space = request["namespace"].text;
  const std::string lineage = lineage_of(request);
  const Instant now = Clock::now();
  AdmissionContext context = rules_.context_of(space);
  context.fit = [&](const Ask& ask) { return borrowers_.room.fit(space, ask); };
  context.has_queue = borrowers_.room.account_of(space).queued > 0;
  context.predecessor = borrowers_.predecessors.find(lineage, now);
  context.draw = {::arc4random_uniform((100_pct).count)};
  const Onboarded result = onboard(pod, rules_.all(), context);
  if (!request["dryRun"].is_true() && result.outcome != Onboarded::Outcome::untouched) {
    if (context.predecessor) borrowers_.predecessors.claim(lineage, context.predecessor->name, now);
    // The leader promised room when it decided on that.
    if (context.predecessor && context.predecessor->next == RunsOn::batch) borrowers_.room.withdraw(lineage);
    if (result.ask) borrowers_.room.promise(space, lineage, *result.ask, now);
  }
  if (!result.reason.empty()) slips.likely.push_back("sublet left this pod alone: " + result.reason);
  answer.allow(kOnboardings.at(static_cast<std::size_t>(result.outcome)), result.patch, slips.likely);
}

// An update comes here only if it would undo what was added, as applying the same manifest again can.
void Reviewer::mutate_job(const Tree& request, const Answer& answer) {
  const Tree& job = request["object"];
  const Tree& pod = job["spec"]["template"];
  if (!is_shaped_like_a_job(job) || count_containers(pod) > kMostContainers || !request["subResource"].text.empty() ||
      is_off_limits(request["namespace"].text)) {
    return answer.allow();
  }
  if (request["operation"].text == "UPDATE") return answer.allow("retries_kept", keep_retries(job), {});
  const UnitSlips slips = find_unit_slips(pod["spec"], "spec.template.spec");
  if (!slips.certain.empty()) return answer.deny("wrong_unit", slips.certain.front(), 400);
  if (!rules_.is_whole()) return answer.give_up("the cluster has not been listed yet");
  const bool is_batch = may_become_batch(pod_of_job(job), rules_.all(), rules_.context_of(request["namespace"].text));
  const Tree patch = is_batch ? keep_retries(job) : Tree();
  answer.allow(patch.children.empty() ? "allowed" : "retries_kept", patch, slips.likely);
}

void Reviewer::check_cap(const Tree& request, const Answer& answer) {
  if (!rules_.is_whole()) return answer.put_off("the caps have not been listed yet");
  caps_.admit(request["namespace"].text, read_borrower(request["object"]), request["dryRun"].text == "true",
              [this, answer, lineage = lineage_of(request),
               replaces = request["object"]["metadata"]["annotations"][kReplaces].text](const Caps::Verdict& verdict) {
                if (verdict.kind != Caps::Verdict::Kind::allowed) {
                  borrowers_.room.withdraw(lineage);
                  borrowers_.predecessors.release(lineage, replaces);
                }
                switch (verdict.kind) {
                  case Caps::Verdict::Kind::allowed: return answer.allow();
                  case Caps::Verdict::Kind::over_cap: return answer.deny("over_cap", verdict.why);
                  case Caps::Verdict::Kind::put_off: return answer.put_off(verdict.why);
                }
              });
}

void Reviewer::check_eviction(const Tree& request, const Answer& answer) {
  const Tree& user = request["userInfo"];
  if (user["username"].text != fmt::format("system:serviceaccount:{}:sublet-agent", own_namespace_)) {
    return answer.allow();
  }
  const std::vector<Tree>& names = user["extra"]["authentication.kubernetes.io/node-name"].children;
  look_up_pod(request, answer, [answer, node = names.empty() ? "" : names.front().text](const Tree& pod) {
    if (!node.empty() && pod["spec"]["nodeName"].text == node) return answer.allow();
    log::warning("refused the agent of {} the eviction of {}/{}", quote(node), pod["metadata"]["namespace"].text,
                 pod["metadata"]["name"].text);
    answer.deny("other_node", "an agent may evict only the pods of its own node");
  });
}

// Lowering the offer is not enough: the room that a pod leaves would be taken before the offer could follow.
void Reviewer::check_binding(const Tree& request, const Answer& answer) {
  const std::string& node = request["object"]["target"]["name"].text;
  const Report* report = reports_.find(node);
  if (report == nullptr || !report->is_silent || is_off_limits(request["namespace"].text)) return answer.allow();
  look_up_pod(request, answer, [answer, node](const Tree& pod) {
    if (!read_borrower(pod).borrows()) return answer.allow();
    answer.deny("silent_node", fmt::format("the agent on {} has gone silent, so that node takes no new batch", node));
  });
}

void Reviewer::look_up_pod(const Tree& request, const Answer& answer, std::function<void(const Tree&)> judge) {
  const std::string& name = request["name"].text;
  if (!parse_object_name(name) || name.starts_with('.')) {
    return answer.deny("malformed", "request.name is not a pod's name", 400);
  }
  // An agent could crowd the lookups out on purpose, so an eviction that cannot be checked is put off.
  const auto fail_with = [answer, is_eviction = request["subResource"].text == "eviction"](const std::string& why) {
    is_eviction ? answer.deny("failed", why, 429) : answer.give_up(why);
  };
  if (lookups_ >= kMostLookups) return fail_with("too many pods are being looked up");
  ++lookups_;
  client_.send({.path = fmt::format("/api/v1/namespaces/{}/pods/{}", request["namespace"].text, name),
                .timeout = 2s,
                .urgent = true},
               guard_.wrap([this, answer, fail_with, judge = std::move(judge)](const kube::Reply& reply) {
                 --lookups_;
                 if (reply.status == 404) return answer.allow();
                 const auto pod = parse_json(reply.body, borrower_mask());
                 reply.ok() && pod ? judge(*pod) : fail_with(explain(reply, "get", "pods"));
               }));
}

void Reviewer::measure(MetricSet& metrics) const {
  for (const auto& [outcome, count] : outcomes_) {
    metrics.add("sublet_controller_admissions_total", static_cast<double>(count), {{"outcome", std::string(outcome)}});
  }
}

}  // namespace sublet::controller
