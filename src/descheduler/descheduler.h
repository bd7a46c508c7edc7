#pragma once

#include "base/http/tls.h"
#include "descheduler/plan/plan.h"
#include "kube/client.h"

namespace sublet::descheduler {

struct DeschedulerOptions {
  kube::ClientOptions client;
  std::string version;
  std::optional<PodName> explain;
  std::optional<std::string> address;  // To serve on, with TLS if there is an identity.
  TlsIdentity identity;
  bool serves_metrics = true;
  std::function<Result<>(const CyclePlan&)> report;  // After each cycle.
};

// Runs one cycle or, with an interval, cycles until SIGTERM or SIGINT.
Result<> run_descheduler(const Policy& policy, DeschedulerOptions options);

}  // namespace sublet::descheduler
