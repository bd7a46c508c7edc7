#pragma once

#include "kube/callback_guard.h"
#include "kube/client.h"
#include "kube/pacing.h"
#include "model/pod.h"

namespace sublet::kube {

struct Event {
  std::string kind;  // "Pod", "Job", "Node" or "QoSPolicy".
  PodName subject;   // Only the first two have a namespace.
  std::string uid;
  bool warning = false;
  std::string reason;  // One word, in CamelCase.
  std::string action;
  std::string note;
};

// Records events as well as it can. A repeat within ten minutes is dropped, and so is a flood.
class Events {
 public:
  // `controller` is like "sublet.io/agent", and `instance` like a node's name.
  Events(Client& client, std::string controller, std::string instance, TokenBucket allowance = {10s, 50});

  void record(const Event& event);
  [[nodiscard]] bool has_unsent() const { return unsent_ > 0; }

 private:
  [[nodiscard]] std::string body_of(const Event& event, const std::string& space) const;

  Client& client_;
  std::string controller_;
  std::string instance_;
  TokenBucket allowance_;
  std::map<std::string, Instant> recent_;
  std::int64_t unsent_ = 0;
  bool failing_ = false;
  CallbackGuard guard_;
};

}  // namespace sublet::kube
