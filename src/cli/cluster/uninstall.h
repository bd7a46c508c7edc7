#pragma once

#include <string>

#include "kube/client.h"

namespace sublet::cli {

using Say = std::function<void(std::string_view step)>;

struct UninstallOptions {
  kube::ClientOptions client;
  std::string daemon_set;  // NAMESPACE/NAME.
  Duration timeout = 4min;
  Say say;
};

// Has every agent drain its batch and restore its node, then removes the agents.
Result<> uninstall(const UninstallOptions& options);

}  // namespace sublet::cli
