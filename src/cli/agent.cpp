#include "cli/commands.h"
#include "formats/policy_reader.h"

namespace sublet::cli {

Result<> agent_command(const AgentArguments& arguments) {
  if (!arguments.standalone) return fail("this release runs the agent only on a plain host; add --standalone");
  agent::StandaloneOptions options = arguments.options;
  if (arguments.memory_capacity) {
    const auto capacity = formats::parse_workload_memory(*arguments.memory_capacity);
    if (!capacity) return std::unexpected(capacity.error().during("--memory-capacity"));
    options.memory_capacity = *capacity;
  }
  return agent::run_standalone(options);
}

}  // namespace sublet::cli
