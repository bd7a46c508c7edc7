#pragma once

#include <map>

#include "model/settings/policy.h"
#include "offline/batch_load.h"

namespace sublet::offline {

// Millicores or bytes at each step of a trace. Empty where it is not known.
using Series = std::vector<std::optional<std::int64_t>>;

// One resource in a trace, whatever the policy.
struct Timeline {
  Series capacity;
  Series use;   // Of all but batch.
  Series room;  // Capacity, less the peak of that use over the job length that follows.
};

struct Timelines {
  Timeline cpu;
  Timeline memory;
};

Timelines timelines_of(const Trace& trace, Duration job_length);

// One resource under one policy.
struct Lending {
  Series lendable;
  Series lent;  // What batch requests.
};

struct Replay {
  Lending cpu;
  Lending memory;
  std::vector<std::int64_t> evicted;                      // At each step.
  std::map<std::string, std::int64_t> evictions;          // By plugin.
  std::map<std::string, std::int64_t> dry_run_evictions;  // The same for plugins in dry run, each pod once.
  std::int64_t finished_jobs = 0;
};

// Puts each step of the trace through `decide`, as on a Kubernetes node.
Replay replay(const Trace& trace, const Policy& policy, BatchSource batch, Duration job_length);

}  // namespace sublet::offline
