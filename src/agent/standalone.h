#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "base/units.h"

namespace sublet::agent {

struct StandaloneOptions {
  std::string state_dir;
  std::optional<std::string> policy_file;
  std::optional<Bytes> memory_capacity;
  std::string cgroup_driver = "auto";
  bool dry_run = false;
};

// Runs the agent on a plain host until SIGTERM or SIGINT.
Result<> run_standalone(const StandaloneOptions& options);

}  // namespace sublet::agent
