#include <algorithm>

#include "cli/cluster/fleet_status.h"
#include "controller/fleet/reports.h"

namespace sublet::cli {
namespace {

constexpr std::array kAccounts = {"capacity", "reserved", "used", "lendable", "lent", "advertised", "requested"};
constexpr std::array kResources = {"cpuMilli", "memoryBytes"};

// With no controller to mark it, this goes by our clock and the node's.
bool is_stale(const Tree& heartbeat) {
  const std::int64_t period = std::min<std::int64_t>(heartbeat["periodSeconds"].integer().value_or(0), 24h / 1s);
  const auto time = parse_rfc3339(heartbeat["time"].text);
  return heartbeat["missed"].text == "true" ||
         (period > 0 && time && unix_milliseconds() / 1000 - *time > period * controller::kMissedBeatsOfSilence);
}

// The chart keeps agents off these.
bool takes_no_agent(const Tree& labels) {
  return labels["kubernetes.io/os"].text == "windows" || labels["type"].text == "virtual-kubelet" ||
         labels["eks.amazonaws.com/compute-type"].text == "fargate";
}

Tree issue(std::string_view kind, const std::string& detail) { return Tree::map({{"kind", kind}, {"detail", detail}}); }

Tree node_document(const std::string& name, const Tree& status) {
  const bool stale = is_stale(status["heartbeat"]);
  Tree issues = Tree::list();
  if (status["state"].is_null()) issues.push(issue("NoReport", "no agent has reported"));
  if (stale) issues.push(issue("Stale", "its agent has gone silent"));
  for (const Tree& error : status["policyErrors"].children) issues.push(issue("PolicyRefused", error.text));
  for (const Tree& setting : status["settings"].children) {
    const std::string& state = setting["state"].text;
    if (state != "Unsupported" && state != "Failed") continue;
    issues.push(issue(state, fmt::format("{}: {}", setting["name"].text, setting["reason"].text)));
  }
  for (const Tree& rollout : status["rollouts"].children) {
    if (!rollout["withdrawn"].is_null()) issues.push(issue("Withdrawn", rollout["withdrawn"].text));
  }
  return Tree::map({{"node", name},
                    {"state", status["state"]},
                    {"stale", stale},
                    {"reportedAt", status["heartbeat"]["time"]},
                    {"cpuMilli", status["cpuMilli"]},
                    {"memoryBytes", status["memoryBytes"]},
                    {"batchPods", status["batchPods"]},
                    {"issues", issues}});
}

Tree total_of(const Tree& nodes, const char* resource) {
  Tree total = Tree::map();
  for (const char* account : kAccounts) {
    Bytes sum;  // Or millicores. Either way it must not overflow.
    for (const Tree& node : nodes.children) {
      if (node["stale"].text != "true") sum += node[resource][account].amount<Bytes>().value_or(Bytes{});
    }
    total.add(account, sum);
  }
  return total;
}

}  // namespace

Result<Tree> fleet_status(Session& session) {
  std::map<std::string, Tree> by_name;
  const FieldMask node_mask{"", {{"metadata", {{"name"}, {"labels"}}}}};
  const auto nodes = session.list({.path = "/api/v1/nodes", .mask = node_mask}, [&](const Tree& node) {
    const Tree& metadata = node["metadata"];
    if (!takes_no_agent(metadata["labels"])) by_name[metadata["name"].text] = node_document(metadata["name"].text, {});
  });
  if (!nodes) return fail("{}", explain(nodes.error(), "list", "nodes"));

  kube::Collection collection = controller::all_reports();
  collection.mask.parts.back() = {"status",
                                  {{"state"},
                                   {"heartbeat"},
                                   {"cpuMilli"},
                                   {"memoryBytes"},
                                   {"batchPods"},
                                   {"policyErrors"},
                                   {"settings"},
                                   {"rollouts", {{"withdrawn"}}}}};
  const auto reports = session.list(collection, [&](const Tree& report) {
    const auto node = by_name.find(report["metadata"]["name"].text);
    if (node != by_name.end()) node->second = node_document(node->first, report["status"]);
  });
  if (!reports && reports.error().status == 404) {
    return fail("the cluster has no NodeReports; is sublet's chart installed?");
  }
  if (!reports) return fail("{}", explain(reports.error(), "list", collection.resource));

  Tree list = Tree::list();
  for (auto& [name, node] : by_name) list.push(std::move(node));
  Tree fleet = Tree::map();
  for (const char* resource : kResources) fleet.add(resource, total_of(list, resource));
  fleet.add("nodes", std::move(list));
  return fleet;
}

}  // namespace sublet::cli
