#pragma once

#include "agent/store_writer.h"
#include "cluster/watches/foreign_agents.h"
#include "kube/watch.h"
#include "policy/foreign/foreign.h"

namespace sublet::agent {

// The configuration of the products that the agent is told to read, as the API server has it or last had it.
class ForeignView {
 public:
  struct Handlers {
    std::function<bool()> knows_the_pods;
    Callback changed;
    Callback health_changed;
  };

  ForeignView(EventLoop& loop, StateWorker& state_worker, const AgentOptions& options, Handlers handlers);

  // Takes up what the last agent stored, and starts to watch.
  void start(kube::Client& client, const StateDir& state);
  void store() { store_.store(); }
  void take_node(const Tree& object);

  // The server has answered for each kind, or with `trusts_recall` did so to an earlier agent.
  [[nodiscard]] bool is_whole(bool trusts_recall) const;
  // Why it may be old. A CRD that is not installed is no problem.
  [[nodiscard]] std::vector<std::string> problems() const;

  [[nodiscard]] const Translation& translation() const { return translation_; }
  // One line for each object or key that is refused. Its last good version stays in force.
  [[nodiscard]] std::vector<std::string> errors() const;
  // The settings that have no effect, and the other products' agents.
  [[nodiscard]] std::vector<Skip> skips() const;
  // What Katalyst's agent says is lendable, while it runs.
  [[nodiscard]] std::optional<Resources> reported() const;

  [[nodiscard]] ForeignAgents& foreign_agents() { return foreign_agents_; }
  [[nodiscard]] const ForeignAgents& foreign_agents() const { return foreign_agents_; }

 private:
  struct Source {
    std::unique_ptr<kube::Watch> watch;
    bool answered = false;
    bool recalled = false;
  };

  struct Part {
    std::string uid;  // Of its object.
    Foreign last_good;
    Foreign stand_in;
    std::string error;
  };

  void watch(kube::Client& client, const std::string& kind, kube::Collection collection);
  void recall(const ObjectStore::Key& key, const Tree& object);
  void take(const std::string& kind, const Tree& object);
  void take_report(const Tree& object);
  void refuse(Part& part, const Error& error);
  void drop_if(const std::string& kind, const std::function<bool(const std::string& name, const Part&)>& has_gone);
  void note_answer(const std::string& kind);
  void translate();

  EventLoop& loop_;
  const AgentOptions& options_;
  Handlers handlers_;
  ForeignAgents foreign_agents_;
  std::map<std::string, Source> sources_;   // By kind.
  std::map<ObjectStore::Key, Part> parts_;  // By kind and name.
  std::string node_marks_;
  std::vector<ForeignPart> node_parts_;
  Resources reported_;
  Translation translation_;
  StoreWriter store_;
};

}  // namespace sublet::agent
