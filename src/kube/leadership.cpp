#include "kube/leadership.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/log.h"
#include "kube/encoding.h"
#include "kube/pacing.h"
#include "syntax/json.h"
#include "syntax/printer.h"

namespace sublet::kube {
namespace {

constexpr Duration kLongestResignation = 3s;

Tree lease_in(const Reply& reply) {
  const FieldMask metadata{
      "metadata", {{"name"}, {"namespace"}, {"resourceVersion"}, {"labels"}, {"annotations"}, {"ownerReferences"}}};
  return parse_json(reply.body, {"", {metadata, {"spec"}}}).value_or(Tree());
}

}  // namespace

std::string unique_identity() {
  char host[256] = "";
  ::gethostname(host, sizeof host - 1);
  return fmt::format("{}_{:08x}{:08x}", host, ::arc4random(), ::arc4random());
}

Leadership::Leadership(EventLoop& loop, Client& client, Candidacy candidacy, Callback elected)
    : client_(client),
      candidacy_(std::move(candidacy)),
      elected_(std::move(elected)),
      timer_(loop, [this] { look(); }) {
  timer_.fire_within(0s);
}

std::string Leadership::path() const {
  return fmt::format("/apis/coordination.k8s.io/v1/namespaces/{}/leases/{}", url_escape(candidacy_.space),
                     url_escape(candidacy_.name));
}

void Leadership::look() {
  if (resigned_) return;
  client_.send({.path = path(), .timeout = candidacy_.renew_deadline / 2, .urgent = true},
               guard_.wrap([this, asked_at = Clock::now()](const Reply& reply) { consider(reply, asked_at); }));
}

void Leadership::consider(const Reply& reply, Instant asked_at) {
  if (resigned_) return;
  Tree seen = reply.ok() ? lease_in(reply) : Tree();
  if (reply.status != 404 && seen["metadata"]["resourceVersion"].text.empty()) return fail_round(reply, "get");
  // The holder of a deleted Lease may not know yet, and makes it again if it can.
  if (reply.status == 404 && is_anothers_term()) return stand_by();
  if (to_json_line(seen["spec"]) != to_json_line(lease_["spec"])) changed_at_ = Clock::now();
  const std::string holder = seen["spec"]["holderIdentity"].text;
  const bool is_anothers = !holder.empty() && holder != candidacy_.identity;
  if (is_anothers && holder != lease_["spec"]["holderIdentity"].text) log::info("{} leads", abridge(holder, 200));
  lease_ = std::move(seen);
  if (is_anothers) leading_until_ = {};
  if (is_anothers_term()) return stand_by();
  is_writing_ = true;
  client_.send(write_of(candidacy_.identity),
               guard_.wrap([this, asked_at](const Reply& answer) { take(answer, asked_at); }));
}

bool Leadership::is_anothers_term() const {
  const Tree& spec = lease_["spec"];
  const std::string& holder = spec["holderIdentity"].text;
  const Duration term = 1s * std::clamp<std::int64_t>(spec["leaseDurationSeconds"].integer().value_or(0), 0, INT32_MAX);
  return !holder.empty() && holder != candidacy_.identity && Clock::now() < changed_at_ + term;
}

void Leadership::stand_by() {
  problem_.reset();
  timer_.fire_within(jittered(candidacy_.retry_period, candidacy_.retry_period * 6 / 5));
}

Request Leadership::write_of(const std::string& holder) const {
  const Tree& before = lease_["spec"];
  const bool is_renewal = before["holderIdentity"].text == candidacy_.identity;
  const Tree now = to_micro_time(unix_milliseconds());
  const Tree spec = Tree::map({
      {"holderIdentity", holder},
      {"leaseDurationSeconds", std::int64_t{std::chrono::ceil<std::chrono::seconds>(candidacy_.lease) / 1s}},
      {"acquireTime", is_renewal ? before["acquireTime"] : now},
      {"renewTime", now},
      {"leaseTransitions", before["leaseTransitions"].integer().value_or(-1) + (is_renewal ? 0 : 1)},
  });
  // Of two candidates only one succeeds: the server refuses a stale resourceVersion, or none for a Lease that exists.
  const Tree metadata = lease_.is_null() ? Tree::map({{"name", candidacy_.name}}) : lease_["metadata"];
  return {.method = "PUT",  // Also to create it: RBAC can limit that to a name, and cannot limit a POST.
          .path = path(),
          .body = to_json_line(object_of("coordination.k8s.io/v1", "Lease", metadata, "spec", spec)),
          .timeout = candidacy_.renew_deadline / 2,
          .urgent = true};
}

void Leadership::take(const Reply& reply, Instant asked_at) {
  is_writing_ = false;
  if (reply.ok()) lease_ = lease_in(reply);
  if (resigned_) return resign(resigned_);
  const bool lost_the_race = reply.status == 409 || (reply.status == 422 && reply.body.contains("resourceVersion"));
  if (lost_the_race) return timer_.fire_within(candidacy_.retry_period);
  if (!reply.ok()) return fail_round(reply, lease_.is_null() ? "create" : "update");
  problem_.reset();
  const bool was_leading = is_leading();
  leading_until_ = asked_at + candidacy_.renew_deadline;
  timer_.fire_within(candidacy_.retry_period);
  if (was_leading || !is_leading()) return;
  log::info("leading, by the Lease {}/{}", candidacy_.space, candidacy_.name);
  elected_();
}

void Leadership::fail_round(const Reply& reply, std::string_view verb) {
  const std::string problem = explain(reply, verb, "leases.coordination.k8s.io");
  if (std::exchange(problem_, problem) != problem) log::warning("{}", problem);
  timer_.fire_within(candidacy_.retry_period);
}

void Leadership::resign(Callback done) {
  resigned_ = std::move(done);
  leading_until_ = {};
  if (is_writing_) return;  // Its answer has the version that we need.
  if (lease_["spec"]["holderIdentity"].text != candidacy_.identity) return resigned_();
  Request release = write_of("");
  release.timeout = kLongestResignation;
  client_.send(std::move(release), guard_.wrap([this](const Reply&) { resigned_(); }));
}

}  // namespace sublet::kube
