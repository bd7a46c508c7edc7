#pragma once

#include "agent/usage_meter.h"
#include "cluster/rollout_monitor.h"
#include "cluster/writers/object_writer.h"
#include "kernel/cgroup/mounts.h"
#include "kube/events.h"
#include "model/plan.h"
#include "model/settings/policy.h"
#include "objects/pod_reader.h"

namespace sublet::agent {

// What a NodeReport is made from.
struct ReportInput {
  const NodeObject& node;
  const Snapshot& snapshot;
  const Plan& plan;
  const std::vector<Skip>& failures;
  const std::optional<Policy>& policy;
  std::vector<std::string> policy_errors;
  std::int64_t changed_values = 0;
  bool dry_run = false;
  std::string_view version;
  const kernel::CgroupMounts& mounts;
  std::string_view driver;
  const RolloutMonitor& trials;
  const Tree& views;  // Null when it serves none.
  const UsageMeter& usage;

  // Active, DryRun, Draining or Idle.
  [[nodiscard]] std::string_view state() const;
};

// Keeps the node's NodeReport, and records an event on the Node when its state changes.
class ReportWriter {
 public:
  // With a `heartbeat`, it is written at least that often.
  ReportWriter(EventLoop& loop, kube::Client& client, kube::Events& events, std::optional<Duration> heartbeat,
               Callback ready);

  void publish(const ReportInput& input);
  [[nodiscard]] bool has_reported_rest() const { return written_state_ == "Idle" || written_state_ == "DryRun"; }
  [[nodiscard]] const std::optional<std::string>& problem() const { return writer_.problem(); }

 private:
  void record_events(const ReportInput& input);

  kube::Events& events_;
  std::optional<Duration> heartbeat_;
  ObjectWriter writer_;
  std::string state_;
  std::vector<std::string> policy_errors_;
  std::string written_state_;
  std::string written_;  // The report without the figures that never stand still.
  Lendable written_lendable_;
  Instant written_at_;
  BasisPoints patience_ = 100_pct;  // Of the period, drawn anew for each write, so that nodes fall out of step.
};

}  // namespace sublet::agent
