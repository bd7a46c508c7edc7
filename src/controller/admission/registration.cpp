#include "controller/admission/registration.h"

#include <algorithm>

#include "controller/options.h"
#include "kube/encoding.h"
#include "kube/patch.h"
#include "syntax/printer.h"

namespace sublet::controller {
namespace {

constexpr std::string_view kBindingHook = "silent-nodes.sublet.io";
constexpr std::size_t kMostNamedNodes = 200;
constexpr const char* kRegistrations = "/apis/admissionregistration.k8s.io/v1/";

std::string binding_condition(const std::vector<std::string>& nodes) {
  if (nodes.empty()) return {};
  if (nodes.size() > kMostNamedNodes) return "true";
  return "object.target.name in " + to_json_line(list_of(nodes));
}

Tree binding_hook(const Tree& client_config, const std::string& condition) {
  Tree hook = parse_json(R"({
    "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods/binding"]}],
    "admissionReviewVersions": ["v1"], "sideEffects": "None", "failurePolicy": "Ignore", "timeoutSeconds": 2,
    "matchConditions": [{"name": "to-a-silent-node"}]})")
                  .value();
  hook.set("name", kBindingHook);
  hook.set("clientConfig", client_config);
  hook.at("matchConditions").children.front().set("expression", condition);
  return hook;
}

}  // namespace

Registration::Registration(EventLoop& loop, kube::Client& client, const std::string& resource)
    : client_(client),
      resource_(resource),
      webhooks_(loop, client,
                {kRegistrations + resource,
                 resource,
                 fmt::format("metadata.name={}", kOwnName),
                 {"", {{"metadata", {{"name"}}}, {"webhooks"}}}},
                [](const Tree& object, const Tree*) { return object["webhooks"]; }) {}

void Registration::tend(const std::string& bundle, const std::vector<std::string>& silent_nodes) {
  if (webhooks_.problem() || webhooks_.entries().empty() || Clock::now() < write_after_) return;
  const auto& [uid, version, stored] = webhooks_.entries().begin()->second;
  Tree hooks = Tree::list();
  Tree own;
  for (const Tree& hook : stored.children) hook["name"].text == kBindingHook ? void(own = hook) : hooks.push(hook);
  if (hooks.children.empty()) return;
  const bool has_new_bundle = !bundle.empty() && this->bundle() != bundle;
  for (Tree& hook : hooks.children) {
    if (has_new_bundle) hook.at("clientConfig").set("caBundle", kube::to_base64(bundle));
  }

  const Tree client_config = hooks.children.front()["clientConfig"];
  const std::string condition = binding_condition(silent_nodes);
  const auto& conditions = own["matchConditions"].children;
  const bool is_hook_right = condition.empty()
                                 ? own.is_null()
                                 : !conditions.empty() && conditions.front()["expression"].text == condition &&
                                       to_json_line(own["clientConfig"]) == to_json_line(client_config);
  if (!has_new_bundle && is_hook_right) return write_problem_.reset();
  if (!condition.empty()) hooks.push(binding_hook(client_config, condition));
  write_after_ = Clock::now() + 2s;
  client_.send(kube::replace_field(fmt::format("{}{}/{}", kRegistrations, resource_, kOwnName), version, "webhooks",
                                   std::move(hooks)),
               guard_.wrap([this](const kube::Reply& reply) {
                 write_problem_ = reply.ok() || reply.status == 409 ? std::nullopt
                                                                    : std::optional(explain(reply, "patch", resource_));
               }));
}

std::string Registration::bundle() const {
  const Tree* hooks = webhooks_.find(kOwnName);
  if (hooks == nullptr || hooks->children.empty()) return {};
  const auto bundle_of = [](const Tree& hook) { return hook["clientConfig"]["caBundle"].text; };
  const std::string first = bundle_of(hooks->children.front());
  const bool all_agree = std::ranges::count(hooks->children, first, bundle_of) == std::ssize(hooks->children);
  return all_agree ? kube::from_base64(first).value_or("") : "";
}

std::string Registration::uid() const {
  return webhooks_.entries().empty() ? "" : webhooks_.entries().begin()->second.uid;
}

std::optional<std::string> Registration::problem() const {
  if (webhooks_.problem()) return webhooks_.problem();
  if (webhooks_.entries().empty()) {
    return fmt::format("there are no {} named {}; the chart makes them", resource_, kOwnName);
  }
  return write_problem_;
}

}  // namespace sublet::controller
