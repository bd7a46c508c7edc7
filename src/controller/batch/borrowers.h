#pragma once

#include "controller/batch/predecessors.h"
#include "controller/batch/room.h"
#include "controller/fleet/reports.h"

namespace sublet::controller {

// Follows the cluster's nodes and pods, and keeps only what concerns batch. Every replica has one.
class Borrowers {
 public:
  // Is given each such pod, whenever it changes and when it goes, before the room has taken that in.
  using Listener = std::function<void(const BatchPod& pod, bool is_gone)>;

  Borrowers(EventLoop& loop, kube::Client& client, const Reports& reports);

  // A listener must last for as long as the loop runs.
  void listen(Listener listener) { listeners_.push_back(std::move(listener)); }
  void tend();

  [[nodiscard]] bool is_whole() const { return pods_.lists() > 0 && nodes_.lists() > 0; }
  [[nodiscard]] bool is_behind() const { return pods_.problem() || nodes_.problem(); }
  [[nodiscard]] std::vector<std::string> problems() const;

  Room room;
  Predecessors predecessors;

 private:
  void take_pod(const Tree& object, bool is_gone);
  void take_node(const Tree& object);

  std::vector<Listener> listeners_;
  std::map<std::string, std::string> node_uids_;  // By name.
  kube::Watch nodes_;
  kube::Watch pods_;
};

}  // namespace sublet::controller
