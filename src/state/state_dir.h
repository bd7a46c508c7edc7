#pragma once

#include <string>

#include "base/error.h"
#include "base/fd.h"
#include "base/time.h"

namespace sublet::agent {

std::string default_state_dir();

// The folder with an agent's journal, socket and locks.
class StateDir {
 public:
  // For a client, which only needs the socket.
  static Result<StateDir> visit(const std::string& path);
  // The journal says what to write to cgroups, so these refuse a folder that another user could write to.
  static Result<StateDir> own(const std::string& path);
  static Result<StateDir> create(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string journal_path() const { return path_ + "/journal.db"; }
  [[nodiscard]] bool has_journal() const { return ::access(journal_path().c_str(), F_OK) == 0; }
  // Only a Kubernetes agent keeps a view of its cluster.
  static bool is_kubernetes_agents(const std::string& path) {
    return ::access((path + "/cluster.db").c_str(), F_OK) == 0;
  }
  // Goes through our descriptor, since a socket's path may be only 107 bytes long.
  [[nodiscard]] std::string socket_path() const;
  // Starts the names of the agent's cgroups, and keeps two agents' apart.
  [[nodiscard]] std::string pool_name() const;

  // Held for an agent's whole life.
  [[nodiscard]] Result<Fd> lock_agent() const;
  // Held by whoever acts on the journal: an agent, its watchdog, or `sublet restore`.
  [[nodiscard]] Result<Fd> lock_journal(Duration patience) const;
  // For the agent that holds both. Makes the folder and the locks anew where they have been removed.
  [[nodiscard]] Result<> keep(Fd& agent_lock, Fd& journal_lock) const;
  // Fails if an agent runs there whose lock has been removed, and is yet to be made anew.
  static Result<> check_no_agent_lost(const std::string& path);

 private:
  [[nodiscard]] Result<Fd> lock(const char* name, Duration patience) const;

  std::string path_;
  Fd descriptor_;
};

}  // namespace sublet::agent
