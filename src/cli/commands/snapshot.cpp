#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "cli/agent_link.h"
#include "cli/cluster/node_objects.h"
#include "cli/flags/command_line.h"
#include "cli/output/output.h"
#include "cli/output/progress.h"
#include "offline/snapshot_file.h"
#include "syntax/printer.h"

namespace sublet::cli {
namespace {

constexpr const char* kMetricsApi = "metrics.k8s.io/v1beta1";

Tree amounts_of(const Tree& millicores, const Tree& bytes) {
  Tree amounts = Tree::map();
  if (millicores.integer()) amounts.add("cpu", millicores.text + 'm');
  if (bytes.integer()) amounts.add("memory", bytes.text);
  return amounts;
}

// A workload's name may hold "_", and a pod's may not.
Tree metadata_of(std::string pod) {
  for (std::size_t at = 0; (at = pod.find('_', at)) != std::string::npos;) pod.replace(at, 1, ".-");
  const std::size_t slash = pod.find('/');
  return Tree::map({{"name", pod.substr(slash + 1)}, {"namespace", pod.substr(0, slash)}});
}

Tree with_working_cache(const Tree& bytes, const Tree& beside) {
  const auto used = bytes.amount<Bytes>();
  return used ? Tree(*used + beside["workingCacheBytes"].amount<Bytes>().value_or(Bytes{})) : Tree();
}

// As the agent counts it: of page cache, only what services keep using. `memory` is one of its limits.
void add_usage(Tree& items, const Tree& status, const Tree& memory) {
  items.push(object_of(kMetricsApi, "NodeMetrics", Tree::map({{"name", status["node"]}}), "usage",
                       amounts_of(status["machine"]["cpuUsedMilli"], with_working_cache(memory["usedBytes"], memory))));
  for (const Tree& pod : status["pods"].children) {
    const Tree usage =
        amounts_of(pod["usage"]["cpuMilli"], with_working_cache(pod["usage"]["memoryBytes"], pod["usage"]));
    if (usage.children.empty()) continue;
    items.push(object_of(kMetricsApi, "PodMetrics", metadata_of(pod["pod"].text), "containers",
                         Tree::list({Tree::map({{"name", "all"}, {"usage", usage}})})));
  }
}

Tree workload_as_pod(const Tree& workload) {
  Tree resources =
      Tree::map({{"requests", amounts_of(workload["reserved"]["cpuMilli"], workload["reserved"]["memoryBytes"])}});
  for (const auto& [key, name] : {std::pair{"cpuMilli", "batch-cpu"}, {"memoryBytes", "batch-memory"}}) {
    const Tree& limit = workload["limits"][key];
    if (!limit.integer()) continue;
    resources.at("limits").set(fmt::format("kubernetes.io/{}", name), limit.text);
    resources.at("requests").set(fmt::format("kubernetes.io/{}", name), "0");  // Left out, it would be the limit.
  }
  Tree metadata = metadata_of(workload["pod"].text);
  metadata.at("labels").set(kClassKey, workload["class"]);
  return object_of("v1", "Pod", metadata, "spec",
                   Tree::map({{"containers", Tree::list({Tree::map({{"name", "all"}, {"resources", resources}})})}}));
}

// A plain host, as a Node the size of its tightest memory limit.
Result<Tree> objects_of_host(AgentLink& link, const Tree& status) {
  ASSIGN_OR_RETURN(const auto policies, link.ask("policies"));
  const Tree size = amounts_of(status["cpuMilli"]["capacity"], status["memoryBytes"]["capacity"]);
  Tree items = Tree::list({object_of("v1", "Node", Tree::map({{"name", status["node"]}}), "status",
                                     Tree::map({{"capacity", size}, {"allocatable", size}}))});
  for (const Tree& workload : status["pods"].children) items.push(workload_as_pod(workload));
  std::ranges::copy(policies["items"].children, std::back_inserter(items.children));
  const std::vector<Tree>& limits = status["machine"]["memoryLimits"].children;
  const auto tightest =
      std::ranges::min_element(limits, {}, [](const Tree& each) { return each["capacityBytes"].integer(); });
  add_usage(items, status, tightest != limits.end() ? *tightest : Tree());
  return items;
}

Result<Tree> objects_of_node(const AgentTarget& where, const Result<Tree>& status, std::vector<std::string>& notes) {
  ASSIGN_OR_RETURN(const auto session, open_session(where.cluster));
  const std::string node = where.node ? *where.node : (*status)["node"].text;
  ASSIGN_OR_RETURN(auto items, fetch_node_objects(*session, node, status ? (*status)["kubernetes"] : Tree()));
  if (status && !(*status)["machine"]["memoryLimits"].children.empty()) {
    add_usage(items, *status, (*status)["machine"]["memoryLimits"].children.front());
    return items;
  }
  if (!status && status.error().code != ENOENT) notes.push_back(status.error().message);
  const Result<> measured = add_metrics(*session, node, items);
  notes.push_back(measured
                      ? "no agent has measured this node, so use is from metrics.k8s.io, which counts active page cache"
                      : fmt::format("use is unknown, so nothing will be lendable: {}", measured.error().message));
  return items;
}

Result<> snapshot_command(const AgentTarget& where, Format format) {
  ASSIGN_OR_RETURN(auto link, AgentLink::open(where));
  std::vector<std::string> notes;
  Result<Tree> round;
  auto items = with_progress("reading the node", [&]() -> Result<Tree> {
    Result<Tree> status = link.ask("status");
    if (!status && !where.is_remote()) return status;
    round = status ? link.ask("round") : status;
    if (status && !round) notes.push_back("the agent's own round is left out: " + round.error().message);
    if (!where.is_remote() && (*status)["kubernetes"].is_null()) return objects_of_host(link, *status);
    return objects_of_node(where, status, notes);
  });
  RETURN_IF_FAILED(items);
  for (const std::string& note : notes) log::warning("{}", note);
  const Tree list = offline::snapshot_document(std::move(*items), std::move(round).value_or(Tree()), version());
  return print(list, format == Format::json ? format : Format::table, to_manifest);
}

constexpr std::string_view kSnapshotDescription = R"(
This prints a node, its pods, their use and the policies, for `sublet plan` to read. It keeps only
the fields that an agent reads, so it has no environment, command, image or volume. Names and labels
are not disguised.

If the node has an agent, the file also has one `round`: all that the agent measured and the plan
that it made. `sublet plan` recomputes the plan from those measurements, and warns if it differs. If
you edit the file, it uses only the Node, Pods and metrics in it. The keys inside `round.input` are
not for scripts.

If the node has no agent, the use comes from `metrics.k8s.io`. Without that API the use is unknown,
and nothing is lendable. A plain host becomes a Node the size of its tightest memory limit, and each
workload becomes a Pod.

`snapshot.version` is 2 in a file with a round, and 1 without. Every later release reads both.
)";

}  // namespace

void add_snapshot_command(CommandLine& line) {
  CLI::App& command = line.add({"snapshot", "Save a live node as a file to plan from, without secrets",
                                "kubectl sublet snapshot --node worker-1 > worker-1.yaml", kSnapshotDescription},
                               [&] { return snapshot_command(line.where, line.format()); });
  line.with_agent(line.with_output(command, {"yaml", "json"}));
}

}  // namespace sublet::cli
