#pragma once

#include <memory>

#include "base/error.h"
#include "model/settings/policy.h"
#include "model/snapshot.h"

namespace sublet {
class EventLoop;
namespace kube {
class Client;
}
}  // namespace sublet

namespace sublet::agent {

// What a plugin may use for its background work. Offline there is none of it.
struct GreyContext {
  EventLoop* loop = nullptr;
  kube::Client* client = nullptr;
};

// Overrides the CPU burst or memory QoS of single pods. Every call is made on the loop, and must not block.
// Its destructor ends its background work.
class GreyPlugin {
 public:
  virtual ~GreyPlugin() = default;

  virtual Result<> set_up(const GreyContext&) { return {}; }
  virtual Result<> run() { return {}; }
  // The weakest first.
  virtual Result<std::vector<Advice>> advise(const Pod& pod, const Policy& policy) = 0;
};

// Asks the plugins in the order in which they were added, so that a later one overrules an earlier, field by field.
class GreyControl {
 public:
  // With the plugins that ship.
  static GreyControl standard();

  // One that is added after start() is started at once.
  Result<> add(const std::string& name, std::unique_ptr<GreyPlugin> plugin);
  Result<> remove(const std::string& name);

  // Sets each plugin up and runs it. One that fails at either is never asked.
  void start(const GreyContext& context);

  // Gives the pods their advice, and the snapshot a line for each plugin that has failed.
  void advise(Snapshot& snapshot, const Policy& policy);

 private:
  struct Member {
    std::string name;
    std::unique_ptr<GreyPlugin> plugin;
    Result<> started;
  };

  void start(Member& member) const;

  std::vector<Member> members_;
  std::optional<GreyContext> context_;
};

}  // namespace sublet::agent
