#pragma once

#include <map>

#include "cluster/writers/object_writer.h"
#include "model/snapshot.h"
#include "syntax/tree.h"

namespace sublet::agent {

// Puts the mean use of the node and its pods in the NodeReport, once an interval. The descheduler goes by it.
class UsageWriter {
 public:
  // With no interval it does nothing.
  UsageWriter(EventLoop& loop, kube::Client& client, std::optional<Duration> interval);

  void publish(const Snapshot& snapshot);
  [[nodiscard]] const std::optional<std::string>& problem() const { return writer_.problem(); }

 private:
  struct Sum {
    Millicores cpu;
    Bytes memory;
    std::int64_t samples = 0;

    void add(std::optional<Millicores> more_cpu, std::optional<Bytes> more_memory);
    [[nodiscard]] Tree with_means(Tree map) const;
  };

  std::optional<Duration> interval_;
  ObjectWriter writer_;
  std::optional<Instant> since_;
  Instant sampled_at_;
  Sum node_;
  std::map<PodName, Sum> pods_;
};

}  // namespace sublet::agent
