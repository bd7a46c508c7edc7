#pragma once

#include <vector>

#include "kube/client.h"

// Instant queries of a Prometheus server.
namespace sublet::prom {

struct Sample {
  std::string instance;         // That label's value.
  std::optional<double> value;  // Nothing for NaN and the infinities.
};

std::string query_path(std::string_view expression);
Result<std::vector<Sample>> read_samples(const kube::Reply& reply);

}  // namespace sublet::prom
