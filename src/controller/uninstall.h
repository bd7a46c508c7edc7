#pragma once

#include <string>

#include "kube/client.h"

namespace sublet::controller {

struct UninstallOptions {
  kube::ClientOptions client;
  std::string daemon_set;  // NAMESPACE/NAME.
  Duration timeout = 4min;
};

// Has every agent drain its batch and restore its node, then removes the agents. Says what it does on stdout.
Result<> uninstall(const UninstallOptions& options);

}  // namespace sublet::controller
