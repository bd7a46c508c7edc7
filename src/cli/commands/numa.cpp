#include <algorithm>

#include "agent/views/numa_report.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/agent_link.h"
#include "cli/flags/command_line.h"
#include "cli/inputs.h"
#include "cli/output/numa_picture.h"
#include "cli/output/output.h"
#include "kernel/numa_nodes.h"
#include "numa/reservation.h"
#include "objects/numa/machine_reader.h"
#include "objects/numa/placements.h"
#include "objects/numa/settings_reader.h"
#include "objects/objects.h"
#include "objects/pod_reader.h"
#include "syntax/parser.h"

namespace sublet::cli {
namespace {

struct NumaPlanArguments {
  std::optional<std::string> machine_info;
  std::string kubelet_config;
  std::optional<std::string> checkpoint;
  std::vector<std::string> files;
};

constexpr Bytes kLargestDescription = 16_MiB;

template <class Reader>
std::invoke_result_t<Reader, std::string_view, std::string_view> read_described(const std::string& file,
                                                                                Reader reader) {
  ASSIGN_OR_RETURN(const auto input, read_input(file, kLargestDescription));
  return reader(input.text, input.file);
}

Result<numa::Settings> settings_in(const std::string& file, const numa::Machine& machine) {
  const auto read = read_described(
      file, [&](std::string_view text, std::string_view name) { return read_kubelet_settings(text, name, machine); });
  RETURN_IF_FAILED(read);
  for (const std::string& note : read->notes) log::warning("{}", note);
  if (read->settings.binding == numa::Binding::none) return read->settings;
  const Result<> checked = numa::check_reservation(read->settings.reserved, machine, read->due, read->made_of);
  if (!checked) return std::unexpected(checked.error().during("{}: reservedMemory", read->reserved_at));
  return read->settings;
}

Result<std::vector<PodObject>> pods_in(const std::vector<std::string>& files) {
  ASSIGN_OR_RETURN(const auto inputs, read_inputs(files));
  Faults faults;
  std::vector<PodObject> pods;
  std::set<std::string> uids;
  for (const offline::Input& input : inputs) {
    ASSIGN_OR_RETURN(const auto documents, parse_documents(input.text, input.file));
    if (documents.empty()) log::warning("{} is empty", input.file);
    for (const auto& [kind, field] : objects_in(documents, input.file, faults, "Pod")) {
      if (kind != "Pod") log::warning("{}: only Pods are placed, so this {} is left out", field.where(), quote(kind));
      if (kind != "Pod") continue;
      pods.push_back(read_pod(field));
      if (!uids.insert(pods.back().cgroup_uid).second) field["metadata"].fault("this pod comes twice; keep one");
    }
  }
  RETURN_IF_FAILED(faults.result());
  return pods;
}

Result<> resume(numa::Manager& manager, const std::string& file, const std::vector<PodObject>& pods) {
  ASSIGN_OR_RETURN(auto checkpoint, read_described(file, read_checkpoint));
  numa::Placements& saved = checkpoint.placements;
  for (const PodObject& pod : pods) {
    if (pod.has_finished()) saved.erase(pod.cgroup_uid);
    if (saved.contains(pod.cgroup_uid)) saved.at(pod.cgroup_uid).pod = pod.pod.name;
  }
  const std::size_t lost = manager.start(std::move(saved)).size();
  if (lost > 0)
    return fail("{}: {} of its pods lie on nodes or in groups that this machine cannot have", printable(file), lost);
  return {};
}

std::string_view why_passed_over(const PodObject& pod, numa::Binding binding) {
  if (pod.has_finished()) return "it has finished";
  if (binding == numa::Binding::none) return "the memory manager's policy is None";
  if (pod.pod.qos_class != QosClass::guaranteed) return "it is not Guaranteed";
  return pod.pod.claim ? "" : "it has resources at pod level";
}

Tree judge(const PodObject& pod, numa::Manager& manager, numa::Binding binding) {
  if (const std::string_view why = why_passed_over(pod, binding); !why.empty()) {
    return Tree::map({{"pod", to_string(pod.pod.name)},
                      {"admitted", true},
                      {"reason", why},
                      {"containers", Tree::map()},
                      {"exact", true}});
  }
  const numa::Claim& claim = *pod.pod.claim;
  const bool is_new = !manager.placements().contains(claim.uid);
  Tree document = agent::numa_pod_document(manager.admit(claim), manager);
  // It is taken to have started before the next one comes.
  for (const numa::Claim::Part& part : claim.parts) {
    if (is_new && part.role == numa::Claim::Role::init) manager.remove(claim.uid, part.container);
  }
  return document;
}

Result<> numa_plan_command(const NumaPlanArguments& arguments, Format format) {
  ASSIGN_OR_RETURN(const auto machine, arguments.machine_info
                                           ? read_described(*arguments.machine_info, read_machine_info)
                                           : kernel::read_numa_machine());
  ASSIGN_OR_RETURN(const auto settings, settings_in(arguments.kubelet_config, machine));
  ASSIGN_OR_RETURN(const auto pods, pods_in(arguments.files));
  numa::Manager manager(machine, settings);
  if (arguments.checkpoint) RETURN_IF_FAILED(resume(manager, *arguments.checkpoint, pods));

  Tree judged = Tree::list();
  for (const PodObject& pod : pods) judged.push(judge(pod, manager, settings.binding));
  Tree document = Tree::map({{"memoryPolicy", numa::kBindingNames[static_cast<int>(settings.binding)]}});
  document.add("pods", std::move(judged));
  agent::add_numa_ledger(document, machine, manager);
  return print(document, format, numa_picture);
}

Result<> numa_show_command(const AgentTarget& where, Format format) {
  ASSIGN_OR_RETURN(auto link, AgentLink::open(where));
  ASSIGN_OR_RETURN(const auto document, link.ask("numa"));
  return print(document, format, numa_picture);
}

constexpr std::string_view kNumaDescription = R"(
A large machine has several NUMA nodes, and memory is faster from the CPUs of its own node. These
commands show on which nodes pods' memory is placed. They change nothing.
)";

constexpr std::string_view kNumaPlanDescription = R"(
This says which pods the kubelet's memory manager would admit, on which NUMA nodes, and why it would
reject the others. It follows the rules of Kubernetes 1.34. The exit status is 0 even if pods are
rejected.

- Only Guaranteed pods are placed, and not those with pod-level resources. Real use plays no part.
- A NUMA node's allocatable memory is its total less its huge pages and its `reservedMemory`. What
  placed pods request of that is called promised. All `reservedMemory` must add up to
  `kubeReserved`, `systemReserved` and the hard eviction threshold.
- Each container gets one set of NUMA nodes. With the scope `pod`, the whole pod gets one. That set
  is then a group: until the group is empty again, a pod can use all of its NUMA nodes or none. So
  one small pod on node 0 keeps out every pod that needs both nodes 0 and 1.
- A set is preferred if no smaller set could fit the request on an empty machine. The smallest set
  wins, then the closest together under `prefer-closest-numa-nodes`, and then the lowest numbers.
- The topology policies `none` and `best-effort` admit a pod to any set with room. `restricted` needs
  a preferred set, and `single-numa-node` needs a single node.
- Later containers take over the memory of init containers. Sidecars keep theirs.

The hints of the CPU and device managers are left out, and so is whether the pod fits the Node as a
whole. `--kubelet-config` also takes the kubelet's `/configz`. With `--checkpoint`, set a pod's
phase to `Succeeded` or `Failed` to free its memory.

The search for each pod stops after about 10 ms of work, which matters only on machines with dozens
of NUMA nodes. The pod then gets the best set found so far, and `exact` is false in the JSON.

The JSON has `memoryPolicy` and these lists:

- `pods` each have `pod`, `admitted`, `reason`, `exact` and `containers`. A container has blocks with
  `type`, `size` and `numaAffinity`. A rejected pod also has `kubeletReason` and `blockedBy`.
- `nodes` each have `id`, `cpus`, and by type of memory `total`, `allocatable` and `promised`.
- `groups` each have `nodes`, `pods`, and by type of memory `promised` and `free`.
)";

constexpr std::string_view kNumaShowDescription = R"(
This draws the NUMA nodes of a live Kubernetes node, and says what is in the way of each unpinned pod.

The JSON is that of `sublet numa plan`, with `placedBy`, `nri`, `notes` and each node's `batchBytes`.
)";

}  // namespace

void add_numa_command(CommandLine& line) {
  constexpr const char* kExample =
      "sublet numa plan --machine-info machine.yaml --kubelet-config kubelet.yaml -f pods.yaml";
  CLI::App& numa = line.add(
      {"numa", "Place pods on NUMA nodes as the kubelet does, or show where they are", kExample, kNumaDescription},
      nullptr);
  numa.require_subcommand(1);
  auto& arguments = line.keep<NumaPlanArguments>();
  CLI::App& plan =
      line.add(numa, {"plan", "Show which pods would be admitted, and on which nodes", kExample, kNumaPlanDescription},
               [&] { return numa_plan_command(arguments, line.format()); });
  const ValueFlags option{line.with_output(plan)};
  option("--machine-info", arguments.machine_info, "FILE", "cAdvisor's JSON or hwloc's XML; by default this machine");
  option("--kubelet-config", arguments.kubelet_config, "FILE", "A KubeletConfiguration")->required();
  option("--checkpoint", arguments.checkpoint, "FILE", "Start from this memory_manager_state, and not from nothing");
  option("-f,--filename", arguments.files, "FILE", "Pods, in the order in which they come: files, folders, or -");

  CLI::App& show = line.add(
      numa,
      {"show", "Show a node's groups, free memory and unpinned pods", "sudo sublet numa show", kNumaShowDescription},
      [&] { return numa_show_command(line.where, line.format()); });
  line.with_agent(line.with_output(show));
}

}  // namespace sublet::cli
