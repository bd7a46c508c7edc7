#pragma once

#include <map>
#include <set>

#include "agent/options.h"
#include "base/event_loop.h"
#include "model/plan.h"
#include "objects/pod_reader.h"

namespace sublet::agent {

// What `ForeignAgents` needs of a pod's spec, beyond the pod mask.
FieldMask host_paths_mask();

// Which of the products that we read have their own agent on this node. Two agents would fight over every value.
class ForeignAgents {
 public:
  struct Handlers {
    std::function<bool()> knows_the_pods;
    std::function<void(Product)> changed;  // `runs` has.
  };

  ForeignAgents(EventLoop& loop, const AgentOptions& options, Handlers handlers);

  void take_pod(const PodObject& pod, const Tree& object);
  void drop_pod(const std::string& uid);
  // It ran when the last agent stopped, and may be between two pods.
  void recall(Product product);

  // Until it has had no pod for the takeover delay.
  [[nodiscard]] bool runs(Product product) const { return foreign_agents_.contains(product); }
  [[nodiscard]] bool any() const { return !foreign_agents_.empty(); }
  [[nodiscard]] std::vector<Skip> skips() const;

 private:
  struct ForeignAgent {
    std::map<std::string, PodName> pods;  // By UID.
    Instant gone_at;
  };

  void expire();

  const AgentOptions& options_;
  Handlers handlers_;
  std::map<Product, ForeignAgent> foreign_agents_;
  Timer timer_;
};

}  // namespace sublet::agent
