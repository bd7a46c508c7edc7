#include "cluster/writers/condition_writer.h"

#include "base/text.h"
#include "syntax/printer.h"

namespace sublet::agent {
namespace {

std::optional<std::string> message_for(const Plan& plan) {
  if (plan.pressed_by.empty()) return std::nullopt;
  return fmt::format("sublet is taking back what it lent: {}", join(plan.pressed_by, ", "));
}

// For a strategic merge patch, which leaves the kubelet's conditions alone.
Tree condition_of(const std::optional<std::string>& message, bool is_there) {
  if (!message) return Tree::map({{"type", kPressureCondition}, {"$patch", "delete"}});
  const std::string now = to_rfc3339(unix_milliseconds());
  Tree condition = Tree::map({{"type", kPressureCondition},
                              {"status", "True"},
                              {"reason", "EvictionThresholdMet"},
                              {"message", *message},
                              {"lastHeartbeatTime", now}});
  if (!is_there) condition.add("lastTransitionTime", now);
  return condition;
}

}  // namespace

ConditionWriter::ConditionWriter(EventLoop& loop, kube::Client& client, Callback ready)
    : writer_(loop, client, "the Node's condition", std::move(ready)) {}

void ConditionWriter::publish(const Plan& plan, const NodeObject& node) {
  const std::optional<std::string> message = message_for(plan);
  if (message == node.pressure) return writer_.rest();
  Tree conditions = Tree::list();
  conditions.push(condition_of(message, node.pressure.has_value()));
  const kube::Request request{
      .method = "PATCH",
      .path = fmt::format("/api/v1/nodes/{}/status?fieldManager=sublet", node.node.name),
      .body = to_json_line(Tree::map(
          {{"metadata", Tree::map({{"uid", node.uid}})}, {"status", Tree::map({{"conditions", conditions}})}})),
      .content_type = "application/strategic-merge-patch+json",
  };
  writer_.write(request, written_ == message ? kBeforeRepeating : 0s, [=, this] { written_ = message; });
}

}  // namespace sublet::agent
