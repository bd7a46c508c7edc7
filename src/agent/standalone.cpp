#include "agent/home.h"
#include "agent/host_loop.h"

namespace sublet::agent {
namespace {

std::optional<Driver> driver_named(std::string_view name) {
  if (name == "auto") return std::nullopt;
  return name == to_string(Driver::systemd) ? Driver::systemd : Driver::cgroupfs;
}

}  // namespace

Result<> run_standalone(const AgentOptions& options) {
  std::optional<PolicyFile> policy_file;
  if (options.policy_file) policy_file.emplace(*options.policy_file);
  const PolicyFile::Reading policy = policy_file ? policy_file->load() : Policy{};
  RETURN_IF_FAILED(policy);

  return live(options, [&](const Footing& footing) -> Result<> {
    const auto home = choose_home(footing.books, footing.mounts, driver_named(options.cgroup_driver));
    RETURN_IF_FAILED(home);
    const PoolLayout layout{*home, footing.state.pool_name(), options.memory_capacity.has_value()};
    if (!options.dry_run) RETURN_IF_FAILED(make_pool(footing.books, layout));
    return run_host_loop({footing, std::move(policy_file), *policy, layout});
  });
}

}  // namespace sublet::agent
