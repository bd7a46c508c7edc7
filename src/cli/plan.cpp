#include <unistd.h>

#include "agent/decide.h"
#include "agent/report.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/output.h"
#include "formats/snapshot_reader.h"

namespace sublet::cli {
namespace {

using formats::Input;
using formats::Tree;

constexpr Bytes kLargestInput = 32_MiB;

// Like kubectl, takes a folder's own YAML and JSON files.
Result<std::vector<std::string>> files_at(const std::string& path) {
  if (path == "-" || !is_directory(path)) return std::vector{path};
  const auto entries = list_directory(path);
  RETURN_IF_FAILED(entries);
  std::vector<std::string> files;
  for (const auto& [name, is_folder] : *entries) {
    if (!is_folder && (name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json"))) {
      files.push_back(fmt::format("{}{}{}", path, path.ends_with('/') ? "" : "/", name));
    }
  }
  if (files.empty()) return fail("{} holds no .yaml, .yml or .json file", printable(path));
  return files;
}

Result<Input> read_input(const std::string& file) {
  auto text = file == "-" ? read_to_end(STDIN_FILENO, kLargestInput) : read_file(file, kLargestInput);
  if (!text) return std::unexpected(file == "-" ? text.error().during("<stdin>") : text.error());
  return Input{file == "-" ? "<stdin>" : file, std::move(*text)};
}

Result<std::vector<Input>> read_inputs(const std::vector<std::string>& paths) {
  std::vector<Input> inputs;
  for (const std::string& path : paths) {
    const auto files = files_at(path);
    RETURN_IF_FAILED(files);
    for (const std::string& file : *files) {
      auto input = read_input(file);
      RETURN_IF_FAILED(input);
      inputs.push_back(std::move(*input));
    }
  }
  return inputs;
}

Result<Plan> plan_for(formats::OfflineNode node, kernel::CgroupVersion version) {
  if (!node.snapshot && !node.has_policies) return fail("the input holds neither a Node nor a QoSPolicy");
  if (!node.snapshot)
    return Plan{.skips = {{.reason = "the policy is valid, and the input holds no Node to plan for"}}};
  node.snapshot->node.kernel = kernel::mainline_features(version);
  Plan plan = agent::decide(*node.snapshot, node.policy, {}).plan;
  if (node.policy && !node.policy->host_workloads.empty()) {
    plan.skips.push_back({.reason = "spec.hostWorkloads has an effect only under `sublet agent --standalone`"});
  }
  return plan;
}

std::string for_people(const Tree& plan) {
  const Tree& lendable = plan["reclaimable"];
  return fmt::format("Lendable: {} CPU, {} memory\n{}", *lendable["cpuMilli"].amount<Millicores>(),
                     *lendable["memoryBytes"].amount<Bytes>(), plan_tables(plan));
}

}  // namespace

Result<> plan_command(const PlanArguments& arguments, Format format) {
  const auto inputs = read_inputs(arguments.files);
  RETURN_IF_FAILED(inputs);
  auto node = formats::read_offline_node(*inputs);
  RETURN_IF_FAILED(node);
  for (const std::string& note : node->notes) log::warning("{}", note);
  const auto version = static_cast<kernel::CgroupVersion>(arguments.cgroup_version);
  const auto plan = plan_for(std::move(*node), version);
  RETURN_IF_FAILED(plan);
  return print(agent::plan_document(*plan, version), format, for_people);
}

}  // namespace sublet::cli
