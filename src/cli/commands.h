#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/options.h"
#include "base/error.h"
#include "controller/options.h"

namespace sublet::cli {

enum class Format { table, json, yaml };

struct AgentArguments {
  agent::AgentOptions options;
  bool standalone = false;
  std::optional<std::string> memory_capacity;
  std::vector<std::string> reads;
  std::string takeover_delay = "30s";
  std::optional<std::string> usage_interval;
  std::optional<std::string> heartbeat;
};

struct RunArguments {
  std::string state_dir;
  std::string pod_class;
  std::optional<std::string> name;
  std::optional<std::string> cpu;
  std::optional<std::string> memory;
  bool host_ipc = false;
  std::vector<std::string> command;
};

struct PlanArguments {
  std::vector<std::string> files;
  std::optional<int> cgroup_version;
  bool diff = false;
  std::vector<std::string> proposed;
};

struct ReplayArguments {
  std::vector<std::string> files;
  std::vector<std::string> traces;
  std::vector<std::string> margins;
  std::optional<std::string> cpu_capacity;
  std::optional<std::string> memory_capacity;
  std::string batch = "fill";
  std::string job_length = "1h";
  std::optional<std::string> plot;
  bool series = false;
};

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

struct NumaPlanArguments {
  std::optional<std::string> machine_info;
  std::string kubelet_config;
  std::optional<std::string> checkpoint;
  std::vector<std::string> files;
};

// Which agent a command is about.
struct Whereabouts {
  std::string state_dir;
  bool through_api = false;
  std::optional<std::string> node;
  std::optional<std::string> space;  // Of a pod that is named without one.
  kube::ClientOptions cluster;

  [[nodiscard]] bool is_remote() const { return through_api || node || cluster.kubeconfig || cluster.context; }
  [[nodiscard]] bool is_fleet() const { return is_remote() && !node; }
};

struct AuditArguments {
  std::optional<std::string> pod;
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::optional<std::string> action;
  std::int64_t limit = 200;
};

struct TopArguments {
  std::optional<std::string> interval;
  bool once = false;
};

struct ControllerArguments {
  controller::ControllerOptions options{.space = "sublet-system"};
  std::string certificate_lifetime = "2160h";
  std::string lease_duration = "30s";
  std::vector<std::string> reads;
};

struct RolloutArguments {
  kube::ClientOptions cluster;
  std::optional<std::string> policy;
  bool fully = false;
};

struct UninstallArguments {
  std::string daemon_set;
  std::string timeout = "4m";
  kube::ClientOptions cluster;
};

Result<> agent_command(const AgentArguments& arguments);
Result<> audit_command(AuditArguments arguments, const Whereabouts& where, Format format);
Result<> controller_command(const ControllerArguments& arguments);
Result<> convert_command(const std::vector<std::string>& files, Format format);
Result<> deschedule_command(const DescheduleArguments& arguments, Format format);
Result<> doctor_command(const Whereabouts& where, Format format);
Result<> explain_command(std::optional<std::string> pod, const Whereabouts& where, Format format);
Result<> numa_plan_command(const NumaPlanArguments& arguments, Format format);
Result<> numa_show_command(const Whereabouts& where, Format format);
Result<> plan_command(PlanArguments arguments, Format format);
Result<> replay_command(const ReplayArguments& arguments, const std::string& state_dir, Format format);
Result<> restore_command(const std::string& state_dir, Format format);
Result<> rollout_command(const std::string& verb, const RolloutArguments& arguments, Format format);
Result<> snapshot_command(const Whereabouts& where, Format format);
Result<> status_command(const Whereabouts& where, Format format);
Result<> top_command(const TopArguments& arguments, const Whereabouts& where, Format format);
Result<> uninstall_command(const UninstallArguments& arguments, Format format);
Result<> version_command(Format format);

std::string version();

// Becomes the command, as nice does. Returns only if it cannot, with an error or the exit status to give.
Result<int> run_command(const RunArguments& arguments);
// As with nice and timeout, so that it is not taken for the command's own status.
inline constexpr int kRunFailed = 125;

// Parses the command line, runs the command and gives the exit status.
int dispatch(std::string_view program, std::vector<std::string> words);

}  // namespace sublet::cli
