#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "policy/policy_reader.h"

namespace sublet::cli {
namespace {

Result<> take_foreign_flags(const AgentArguments& arguments, agent::AgentOptions& options) {
  for (const agent::Product product : {agent::Product::koordinator, agent::Product::katalyst}) {
    if (std::ranges::count(arguments.reads, name_of(product)) > 0) options.reads.insert(product);
  }
  if (!is_alphanumeric_or(options.koordinator_namespace, "-")) {
    return fail("--koordinator-namespace: {} is not a namespace", quote(options.koordinator_namespace));
  }
  return take_flag("--takeover-delay", arguments.takeover_delay, parse_duration, options.takeover_delay);
}

}  // namespace

Result<> agent_command(const AgentArguments& arguments) {
  agent::AgentOptions options = arguments.options;
  if (!arguments.standalone) {
    if (options.node_name.empty()) return fail("name this Node with --node-name, or add --standalone on a plain host");
    if (!is_alphanumeric_or(options.node_name, ".-")) return fail("{} is not a Node's name", quote(options.node_name));
    if (options.own_pod && !is_namespaced_name(*options.own_pod)) {
      return fail("--own-pod: {} is not NAMESPACE/NAME", quote(*options.own_pod));
    }
    RETURN_IF_FAILED(take_foreign_flags(arguments, options));
    RETURN_IF_FAILED(take_flag("--report-usage", arguments.usage_interval, parse_duration, options.usage_interval));
    if (arguments.usage_interval && options.usage_interval < 5s) {
      return fail("--report-usage: use is sampled every 5s, so give that or more");
    }
    if (arguments.heartbeat) {
      const auto period = parse_flag_duration("--heartbeat", *arguments.heartbeat, 5s, 1h);
      RETURN_IF_FAILED(period);
      options.heartbeat = *period;
    }
    return agent::run_on_node(options);
  }
  RETURN_IF_FAILED(
      take_flag("--memory-capacity", arguments.memory_capacity, parse_workload_memory, options.memory_capacity));
  return agent::run_standalone(options);
}

}  // namespace sublet::cli
