#include "kube/permissions.h"

#include "syntax/json.h"
#include "syntax/printer.h"

namespace sublet::kube {
namespace {

constexpr Duration kInterval = 10s;

std::string review_of(const Permission& permission) {
  const Tree attributes = Tree::map({{"verb", permission.verb},
                                     {"group", permission.group},
                                     {"resource", permission.resource},
                                     {"subresource", permission.subresource}});
  return to_json_line(Tree::map({{"apiVersion", "authorization.k8s.io/v1"},
                                 {"kind", "SelfSubjectAccessReview"},
                                 {"spec", Tree::map({{"resourceAttributes", attributes}})}}));
}

std::string refusal_of(const Permission& permission) {
  return fmt::format("no permission to {} {}{}{}{}{}", permission.verb, permission.resource,
                     permission.group.empty() ? "" : ".", permission.group, permission.subresource.empty() ? "" : "/",
                     permission.subresource);
}

}  // namespace

Permissions::Permissions(EventLoop& loop, Client& client, std::vector<Permission> needed)
    : client_(client), timer_(loop, [this] { ask(); }) {
  for (Permission& permission : needed) questions_.push_back({std::move(permission)});
  ask();
}

void Permissions::check_again() { timer_.fire_within(quiet_until_ - Clock::now()); }

std::vector<std::string> Permissions::problems() const {
  std::vector<std::string> lines;
  bool unknown = false;
  for (const Question& question : questions_) {
    unknown = unknown || !question.allowed;
    if (question.allowed == false) lines.push_back(refusal_of(question.permission));
  }
  if (unknown) lines.push_back("permissions have not been checked: " + failure_);
  return lines;
}

void Permissions::ask() {
  quiet_until_ = Clock::now() + kInterval;
  if (awaited_ > 0) return check_again();
  awaited_ = questions_.size();
  for (Question& question : questions_) {
    client_.send({.method = "POST",
                  .path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
                  .body = review_of(question.permission),
                  .timeout = kInterval},
                 guard_.wrap([this, &question](const Reply& reply) { take(question, reply); }));
  }
}

void Permissions::take(Question& question, const Reply& reply) {
  --awaited_;
  const Tree review = parse_json(reply.body, {"", {{"status"}}}).value_or(Tree());
  const Tree& allowed = review["status"]["allowed"];
  const bool answered = reply.ok() && allowed.kind == Tree::Kind::boolean;
  if (answered) {
    question.allowed = allowed.text == "true";
  } else {
    failure_ = explain(reply, "create", "selfsubjectaccessreviews.authorization.k8s.io");
  }
  if (!answered || !*question.allowed) check_again();
}

}  // namespace sublet::kube
