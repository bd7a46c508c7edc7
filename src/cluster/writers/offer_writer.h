#pragma once

#include "cluster/writers/object_writer.h"
#include "model/plan.h"
#include "objects/pod_reader.h"
#include "state/state_worker.h"

namespace sublet::agent {

// If the annotation has gone and the offer has not, takes the offer to be ours still, and not for what was there
// before.
void keep_claim(NodeObject& node, const NodeObject& earlier);

// Puts the lent resources in the Node's status. What was there before goes into an annotation in the same request,
// so that any later agent can put it back.
class OfferWriter {
 public:
  OfferWriter(EventLoop& loop, StateWorker& state_worker, kube::Client& client, Callback ready);

  void publish(const Offer& offer, const NodeObject& node);
  [[nodiscard]] const std::optional<std::string>& problem() const { return writer_.problem(); }

 private:
  StateWorker& state_worker_;
  ObjectWriter writer_;
  std::string written_;
};

}  // namespace sublet::agent
