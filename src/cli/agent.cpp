#include "base/text.h"
#include "cli/commands.h"
#include "formats/policy_reader.h"

namespace sublet::cli {

Result<> agent_command(const AgentArguments& arguments) {
  agent::AgentOptions options = arguments.options;
  if (!arguments.standalone) {
    if (options.node_name.empty()) return fail("name this Node with --node-name, or add --standalone on a plain host");
    if (!is_alphanumeric_or(options.node_name, ".-")) return fail("{} is not a Node's name", quote(options.node_name));
    return agent::run_on_node(options);
  }
  if (arguments.memory_capacity) {
    const auto capacity = formats::parse_workload_memory(*arguments.memory_capacity);
    if (!capacity) return std::unexpected(capacity.error().during("--memory-capacity"));
    options.memory_capacity = *capacity;
  }
  return agent::run_standalone(options);
}

}  // namespace sublet::cli
