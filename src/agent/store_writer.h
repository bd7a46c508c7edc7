#pragma once

#include "state/db/object_store.h"
#include "state/state_worker.h"
#include "syntax/tree.h"

namespace sublet::agent {

// Gathers changes to an ObjectStore, and has the state worker make them.
class StoreWriter {
 public:
  // Changes wait for as long as `may_store` says no.
  StoreWriter(EventLoop& loop, StateWorker& state_worker, std::function<bool()> may_store);

  // Hands `take` each stored object. After a failure, changes are discarded.
  Result<> recall(const std::string& path, const std::function<void(const ObjectStore::Key&, Tree)>& take);
  // Nothing stands for an object that has gone.
  void set(const ObjectStore::Key& key, std::optional<std::string> json);
  void store_soon();
  void store();

 private:
  StateWorker& state_worker_;
  std::function<bool()> may_store_;
  std::optional<ObjectStore> store_;
  ObjectStore::Objects unstored_;
  bool storing_ = false;
  bool fails_ = false;
  Timer timer_;
};

}  // namespace sublet::agent
