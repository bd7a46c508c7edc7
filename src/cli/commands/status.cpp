#include <algorithm>
#include <map>

#include "base/text.h"
#include "cli/agent_link.h"
#include "cli/cluster/fleet_status.h"
#include "cli/flags/command_line.h"
#include "cli/output/output.h"
#include "cli/output/progress.h"

namespace sublet::cli {
namespace {

constexpr std::size_t kRecentShown = 8;

// A plain host advertises nothing, and one node's status has those amounts apart from the rest.
template <class Quantity>
Row account_row(const char* resource, const Tree& status, const char* key) {
  Row row{resource};
  for (const char* account : {"capacity", "reserved", "used", "lendable", "lent"}) {
    row.push_back(amount_text<Quantity>(status[key][account]));
  }
  const auto amount = [&](const char* account) {
    return (status[account].is_null() ? status[key][account] : status[account][key]).amount<Quantity>();
  };
  if (const auto advertised = amount("advertised")) {
    const Quantity requested = amount("requested").value_or(Quantity{});
    for (const Quantity each : {*advertised, requested, at_least_zero(*advertised - requested)}) {
      row.push_back(to_string(each));
    }
  }
  return row;
}

std::string account_table(const Tree& status) {
  Row names{"", "CAPACITY", "RESERVED", "USED", "LENDABLE", "LENT", "ADVERTISED", "REQUESTED", "FREE"};
  std::vector<Row> rows{account_row<Millicores>("cpu", status, "cpuMilli"),
                        account_row<Bytes>("memory", status, "memoryBytes")};
  names.resize(std::max(rows[0].size(), rows[1].size()));
  for (Row& row : rows) row.resize(names.size());
  return table(names, std::move(rows));
}

std::string heading(const Tree& status) {
  const Tree& policy = status["policy"];
  std::string text = fmt::format("Node {}: cgroup {}, {} driver, {}{}\n", printable(status["node"].text),
                                 printable(status["cgroupMode"].text), printable(status["cgroupDriver"].text),
                                 policy["name"].is_null() ? "no policy" : "policy " + printable(policy["name"].text),
                                 status["dryRun"].text == "true" ? ", dry run" : "");
  if (!policy["error"].is_null()) text += "A policy is refused, and the last good policy is in force:\n";
  for (const std::string_view line : split(policy["error"].text, '\n')) text += fmt::format("  {}\n", printable(line));
  for (const Tree& problem : status["problems"].children) {
    text += fmt::format("Not ready: {}\n", printable(problem.text));
  }
  if (const auto left = status["machine"]["leftBehindBytes"].amount<Bytes>(); left >= 1_MiB) {
    text += fmt::format("Batch that has ended left {} in tmpfs files or SysV segments\n", *left);
  }
  return text;
}

std::string pod_table(const Tree& pods) {
  std::vector<Row> rows;
  std::vector<Row> latencies;
  for (const Tree& pod : pods.children) {
    const Tree& usage = pod["usage"];
    rows.push_back({pod["pod"].text, pod["class"].text, pod["state"].text, amount_text<Millicores>(usage["cpuMilli"]),
                    amount_text<BasisPoints>(usage["cpuWaitBasisPoints"]), amount_text<Bytes>(usage["memoryBytes"]),
                    amount_text<Bytes>(usage["cacheBytes"]), amount_text<Bytes>(usage["workingCacheBytes"]),
                    amount_text<BasisPoints>(usage["ioStallBasisPoints"])});
    if (!pod["latency"].is_null()) latencies.push_back({pod["pod"].text, objective_text(pod["latency"])});
  }
  return table({"WORKLOAD", "CLASS", "STATE", "CPU", "CPU WAIT", "MEMORY", "CACHE", "CACHE IN USE", "DISK WAIT"},
               std::move(rows)) +
         table({"SERVICE", "LATENCY"}, std::move(latencies));
}

std::string queue_table(const Tree& queue) {
  std::vector<Row> rows;
  rows.reserve(queue.children.size());
  for (const Tree& job : queue.children) {
    rows.push_back({job["pod"].text, job["pid"].text, amount_text<Bytes>(job["memoryBytes"]), job["waitedSeconds"].text,
                    job["reason"].text});
  }
  return table({"WAITING", "PID", "MEMORY", "WAITED (S)", "BECAUSE"}, std::move(rows));
}

std::string status_for_people(const Tree& status) {
  Tree recent = status["recent"];
  recent.children.erase(recent.children.begin(), recent.children.end() - static_cast<std::ptrdiff_t>(std::min(
                                                                             recent.children.size(), kRecentShown)));
  return heading(status) + account_table(status) + pod_table(status["pods"]) + queue_table(status["queue"]) +
         plan_tables(status) +
         table({"LATEST", "ACTION", "TARGET", "REASON"}, recent, {"time", "action", "target", "reason"});
}

// Thousands of nodes tend to have the same few troubles.
std::string issue_table(const Tree& nodes) {
  constexpr std::size_t kMostNamed = 3;
  std::map<Row, Row> names;
  for (const Tree& node : nodes.children) {
    for (const Tree& issue : node["issues"].children) {
      names[{issue["kind"].text, issue["detail"].text}].push_back(node["node"].text);
    }
  }
  std::vector<Row> rows;
  for (const auto& [issue, all] : names) {
    const std::string some = join(std::span(all).first(std::min(all.size(), kMostNamed)), ",");
    rows.push_back({issue[0],
                    all.size() > kMostNamed ? fmt::format("{} and {} more", some, all.size() - kMostNamed) : some,
                    issue[1]});
  }
  return table({"ISSUE", "NODES", "DETAIL"}, std::move(rows));
}

std::string fleet_for_people(const Tree& fleet) {
  const Tree& nodes = fleet["nodes"];
  std::map<std::string, int> states;
  for (const Tree& node : nodes.children) {
    ++states[node["stale"].text == "true" ? "stale"
             : node["state"].is_null()    ? "without a report"
                                          : node["state"].text];
  }
  std::string text = fmt::format("Nodes: {}", nodes.children.size());
  for (const auto& [state, count] : states) text += fmt::format(", {} {}", count, printable(state));
  return text + '\n' + account_table(fleet) + issue_table(nodes);
}

constexpr std::string_view kStatusDescription = R"(
For one node, this shows the amounts below, each pod, the values in force, skipped settings and the
latest actions. For a cluster, it shows the sums and the nodes that have a problem. RESERVED is what
services request, and USED is what they use. LENDABLE is what batch could have in all, and LENT is
what batch uses. On Kubernetes, ADVERTISED is what the scheduler is told, REQUESTED is what batch
pods request of that, and FREE is the rest.

`CACHE IN USE` is the page cache that a service keeps using, which counts as the service's use. `CPU
WAIT` and `DISK WAIT` are the shares of a pod's time that it waits. On a plain host, `WAITING` lists
the jobs that wait for memory, in their order. The JSON has them in `queue`.

A cluster's status comes from the NodeReports, so it works without the controller. You need the
right to list nodes and nodereports. Its JSON has `cpuMilli` and `memoryBytes`, each with
`capacity`, `reserved`, `used`, `lendable`, `lent`, `advertised` and `requested`. Each of its
`nodes` has `node`, `state`, `stale`, `reportedAt`, the same amounts, `batchPods` and `issues`. An
issue has a `detail` and a `kind`, which is `NoReport`, `Stale`, `PolicyRefused`, `Unsupported`,
`Failed` or `Withdrawn`. `Stale` means that the agent has stopped reporting, and `Withdrawn` that
the node has rolled a change back by itself.
)";

}  // namespace

Result<> status_command(const AgentTarget& where, Format format) {
  if (where.is_fleet()) {
    ASSIGN_OR_RETURN(const auto session, open_session(where.cluster));
    ASSIGN_OR_RETURN(const auto fleet,
                     with_progress("reading the nodes' reports", [&] { return fleet_status(*session); }));
    return print(fleet, format, fleet_for_people);
  }
  ASSIGN_OR_RETURN(auto link, AgentLink::open(where));
  ASSIGN_OR_RETURN(const auto status, link.ask("status"));
  return print(status, format, status_for_people, where.target_names());
}

void add_status_command(CommandLine& line) {
  CLI::App& command = line.add({"status", "Show what is reserved, used, lendable and lent, on one node or on all",
                                "sudo sublet status -o json\n  kubectl sublet status", kStatusDescription},
                               [&] { return status_command(line.where, line.format()); });
  line.with_agent(line.with_output(command));
}

}  // namespace sublet::cli
