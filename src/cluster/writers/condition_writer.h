#pragma once

#include "cluster/writers/object_writer.h"
#include "model/plan.h"
#include "objects/node_reader.h"

namespace sublet::agent {

// Keeps the condition BatchPressure on the Node while the plan has it, and removes it afterwards.
// It sets no taint: that would keep services away too, and a dead agent could not lift it.
class ConditionWriter {
 public:
  ConditionWriter(EventLoop& loop, kube::Client& client, Callback ready);

  void publish(const Plan& plan, const NodeObject& node);
  [[nodiscard]] const std::optional<std::string>& problem() const { return writer_.problem(); }

 private:
  ObjectWriter writer_;
  std::optional<std::string> written_;
};

}  // namespace sublet::agent
