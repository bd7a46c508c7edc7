#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "kube/client.h"
#include "model/target.h"

namespace sublet::cli {

enum class Format { table, json, yaml };

struct DescheduleArguments {
  std::string policy_file;
  std::vector<std::string> files;
  std::string version;
  std::optional<std::string> explain;
  kube::ClientOptions cluster;
  std::optional<bool> dry_run;
  std::optional<std::string> interval;
  std::optional<std::int64_t> unavailable_per_owner;
  double evictions_per_second = 0;  // With the next, 0 for the policy's.
  std::int64_t eviction_burst = 0;
  std::vector<std::string> feature_gates;

  std::optional<std::string> bind_address;
  std::optional<int> secure_port;
  bool disable_metrics = false;
  std::optional<std::string> certificate_file;
  std::optional<std::string> key_file;

  std::optional<bool> leader_elect;
  std::optional<std::string> lease_duration;
  std::optional<std::string> renew_deadline;
  std::optional<std::string> retry_period;
  std::optional<std::string> lease_name;
  std::optional<std::string> lease_namespace;

  std::vector<std::string> idle_flags;  // Those given that have no effect here.
};

// Which agent a command is about.
struct AgentTarget {
  std::string state_dir;
  bool through_api = false;
  std::optional<std::string> node;
  std::optional<std::string> space;  // Of a pod that is named without one.
  kube::ClientOptions cluster;

  [[nodiscard]] bool is_remote() const { return through_api || node || cluster.kubeconfig || cluster.context; }
  [[nodiscard]] bool is_fleet() const { return is_remote() && !node; }
  [[nodiscard]] TargetNames target_names() const;
};

Result<> deschedule_command(const DescheduleArguments& arguments, Format format);
Result<> status_command(const AgentTarget& where, Format format);

std::string version();

// Parses the command line, runs the command and gives the exit status.
int dispatch(std::string_view program, std::vector<std::string> words);

}  // namespace sublet::cli
