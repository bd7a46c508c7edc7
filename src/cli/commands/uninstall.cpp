#include <unistd.h>

#include <algorithm>
#include <set>
#include <thread>

#include "base/file.h"
#include "base/log.h"
#include "base/quantity.h"
#include "base/text.h"
#include "cli/cluster/session.h"
#include "cli/flags/command_line.h"
#include "cli/inputs.h"
#include "cli/output/output.h"
#include "controller/batch/pod_requests.h"
#include "controller/offers.h"
#include "objects/pod_reader.h"
#include "syntax/printer.h"

namespace sublet::cli {
namespace {

struct UninstallArguments {
  std::string daemon_set;
  std::string timeout = "4m";
  std::vector<std::string> last_objects;
  kube::ClientOptions cluster;
};

using kube::Reply;
using Say = std::function<void(std::string_view step)>;

// What each step needs.
struct Uninstall {
  Session& session;
  Say say;
  std::string daemon_set;  // NAMESPACE/NAME.
  Duration timeout;
  Instant deadline;
};

constexpr std::string_view kDrainPolicy = "sublet-uninstall";
constexpr std::string_view kPolicies = "qospolicies.sublet.io";
constexpr std::string_view kReports = "nodereports.sublet.io";
constexpr const char* kPolicyPath = "/apis/sublet.io/v1alpha1/qospolicies/sublet-uninstall";
constexpr const char* kReportsPath = "/apis/sublet.io/v1alpha1/nodereports";

constexpr std::int64_t kRequestsPerSecond = 200;
constexpr Duration kShortestPause = 500ms;
constexpr Duration kLeastTimeToRemove = 45s;
constexpr std::size_t kMostNodesAskedSingly = 20;
constexpr int kLoweringRounds = 3;

struct PendingNode {
  std::string why;
  Tree node;
  std::string lowering;  // What became of its lent resources at the timeout.
};

using PendingNodes = std::map<std::string, PendingNode>;

// EAGAIN marks what may pass by itself.
std::unexpected<Error> failure(const Reply& reply, std::string_view verb, std::string_view resource) {
  const bool passing = reply.status == 0 || reply.status >= 500 || std::set{408, 409, 410, 429}.contains(reply.status);
  return std::unexpected(Error{kube::explain(reply, verb, resource), passing ? EAGAIN : 0});
}

std::unexpected<Error> not_yet(std::string why) { return std::unexpected(Error{std::move(why), EAGAIN}); }

// Repeats `step` until it succeeds, fails for good, or time is up. Each new reason to wait is said.
Result<> persist(const Uninstall& run, const std::function<Result<>()>& step) {
  for (std::string said;;) {
    const Instant started = Clock::now();
    Result<> result = step();
    const Instant now = Clock::now();
    if (result || result.error().code != EAGAIN || now >= run.deadline) return result;
    if (std::exchange(said, result.error().message) != result.error().message) run.say(said);
    // The larger the cluster, the less often it is listed.
    std::this_thread::sleep_for(std::min(std::max(kShortestPause, now - started), run.deadline - now));
  }
}

Result<> apply_drain_policy(const Uninstall& run) {
  const Tree spec = Tree::map({{"priority", std::int64_t{std::numeric_limits<std::int32_t>::max()}}, {"drain", true}});
  const Tree policy = object_of("sublet.io/v1alpha1", "QoSPolicy", Tree::map({{"name", kDrainPolicy}}), "spec", spec);
  const Reply reply = run.session.ask({.method = "PATCH",
                                       .path = fmt::format("{}?fieldManager={}&force=true", kPolicyPath, kDrainPolicy),
                                       .body = to_json_line(policy),
                                       .content_type = "application/apply-patch+yaml"});
  if (!reply.ok() && reply.status != 404) return failure(reply, "create and patch", kPolicies);
  run.say(reply.ok() ? fmt::format("applied the QoSPolicy {}: agents evict batch and restore their nodes", kDrainPolicy)
                     : "the QoSPolicy CRD is not installed, so there is no policy to apply");
  return {};
}

// Empty when the report shows a restored node. A figure that is missing is not zero.
std::string what_is_left(const Tree& status) {
  const std::string& state = status["state"].text;
  const auto changed = status["changedValues"].integer();
  if (state.empty() || !changed) return "its agent has not reported";
  if (changed == 0 && (state == "Idle" || state == "DryRun")) return "";
  return fmt::format("its agent last reported the state {} and {}", state, counted(*changed, "changed value"));
}

Result<PendingNodes> find_pending(Session& session) {
  std::map<std::string, std::string> reported;
  const FieldMask report_mask{"", {{"metadata", {{"name"}}}, {"status", {{"state"}, {"changedValues"}}}}};
  const auto reports = session.list({.path = kReportsPath, .mask = report_mask}, [&](const Tree& report) {
    reported[report["metadata"]["name"].text] = what_is_left(report["status"]);
  });
  if (!reports && reports.error().status != 404) return failure(reports.error(), "list", kReports);

  PendingNodes pending;
  const auto nodes = session.list({.path = "/api/v1/nodes", .mask = controller::offer_mask()}, [&](const Tree& node) {
    const std::string& name = node["metadata"]["name"].text;
    std::string why = reported[name];
    if (node["metadata"]["annotations"].find(kLendingAnnotation) != nullptr) {
      why += fmt::format("{}it has the annotation {}", why.empty() ? "" : ", and ", kLendingAnnotation);
    }
    if (!why.empty()) pending[name] = {why, node};
  });
  if (!nodes) return failure(nodes.error(), "list", "nodes");
  return pending;
}

std::string waiting_for(const PendingNodes& pending) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<std::string> names;
  for (const auto& [name, each] : pending) {
    names.push_back(names.size() < kMostNamed ? name : "...");
    if (names.size() > kMostNamed) break;
  }
  return fmt::format("waiting for {}: {}", counted(pending.size(), "node"), join(names, ", "));
}

// What the pods that will go on running ask of each node's lent resources.
Result<std::map<std::string, controller::Requests>> find_requests(Session& session, const PendingNodes& pending) {
  std::vector<std::string> selectors;
  for (const auto& [name, each] : pending) {
    selectors.push_back(fmt::format("spec.nodeName={},{}", name, controller::kUnfinished));
  }
  if (selectors.size() > kMostNodesAskedSingly) selectors = {std::string(controller::kUnfinished)};

  std::map<std::string, controller::Requests> requests;
  for (const std::string& selector : selectors) {
    const kube::Collection collection{
        .path = "/api/v1/pods", .field_selector = selector, .mask = controller::borrower_mask()};
    const auto pods = session.list(collection, [&](const Tree& object) {
      controller::add_requests(requests[object["spec"]["nodeName"].text], object);
    });
    if (!pods) return failure(pods.error(), "list", "pods");
  }
  return requests;
}

// True when no node is worth another try.
Result<bool> lower(Session& session, PendingNodes& pending) {
  ASSIGN_OR_RETURN(auto requested, find_requests(session, pending));
  std::vector<kube::Request> patches;
  std::vector<PendingNode*> patched;
  for (auto& [name, each] : pending) {
    each.lowering = "it advertises no more than its batch pods request";
    const Tree patch = controller::closing_patch(each.node, requested[name], false);
    if (patch.is_null()) continue;
    patched.push_back(&each);
    patches.push_back(controller::status_patch(each.node, to_json_line(patch)));
  }
  bool settled = true;
  const std::vector<Reply> replies = session.ask_all(std::move(patches));
  for (std::size_t index = 0; index < replies.size(); ++index) {
    if (replies[index].ok()) continue;
    patched[index]->lowering = "it may still attract batch pods: " + explain(replies[index], "patch", "nodes/status");
    settled = settled && replies[index].status != 409;
  }
  return settled;
}

// No agent is left to say when the pressure has ended.
Result<> remove_conditions(Session& session) {
  const Tree conditions = Tree::list({Tree::map({{"type", kPressureCondition}, {"$patch", "delete"}})});
  const std::string body = to_json_line(Tree::map({{"status", Tree::map({{"conditions", conditions}})}}));
  std::vector<kube::Request> patches;
  const FieldMask mask{"", {{"metadata", {{"name"}}}, {"status", {{"conditions", {{"type"}}}}}}};
  const auto nodes = session.list({.path = "/api/v1/nodes", .mask = mask}, [&](const Tree& node) {
    for (const Tree& condition : node["status"]["conditions"].children) {
      if (condition["type"].text == kPressureCondition) patches.push_back(controller::status_patch(node, body));
    }
  });
  if (!nodes) return failure(nodes.error(), "list", "nodes");
  for (const Reply& reply : session.ask_all(std::move(patches))) {
    if (!reply.ok() && reply.status != 404) return failure(reply, "patch", "nodes/status");
  }
  return {};
}

std::unexpected<Error> give_up(const Uninstall& run, PendingNodes pending) {
  run.say(fmt::format("time is up; lowering what {} can still lend", counted(pending.size(), "node")));
  Result<bool> settled = lower(run.session, pending);
  for (int round = 1; round < kLoweringRounds && settled && !*settled; ++round) {
    auto again = find_pending(run.session);
    if (!again || again->empty()) break;
    pending = std::move(*again);
    settled = lower(run.session, pending);
  }
  if (const Result<> removed = remove_conditions(run.session); !removed) run.say(removed.error().message);
  std::vector<std::string> lines = {
      fmt::format("{} not restored within {}", counted(pending.size(), "node"), sublet::to_string(run.timeout))};
  for (const auto& [name, each] : pending) {
    const std::string lowering =
        settled ? each.lowering : "it may still attract batch pods: " + settled.error().message;
    lines.push_back(printable(fmt::format("node {}: {}; {}", name, each.why, lowering)));
  }
  lines.push_back(fmt::format(
      "the DaemonSet {} and the QoSPolicy {} stay, so an agent that comes back restores its node; then uninstall again",
      run.daemon_set, kDrainPolicy));
  lines.emplace_back("or run `sublet restore` on each of these nodes, and then `helm uninstall --no-hooks`");
  return std::unexpected(Error{join(lines, "\n")});
}

Result<> await_nodes(const Uninstall& run) {
  PendingNodes pending;
  const Result<> done = persist(run, [&]() -> Result<> {
    ASSIGN_OR_RETURN(pending, find_pending(run.session));
    return pending.empty() ? Result<>() : not_yet(waiting_for(pending));
  });
  if (!done && done.error().code == EAGAIN && !pending.empty()) {
    return give_up(run, std::move(pending));
  }
  RETURN_IF_FAILED(done);
  run.say("every node is restored");
  return {};
}

// With no node lending, they could never start, and the webhook no longer onboards what replaces them.
Result<> release_pending_pods(const Uninstall& run) {
  std::vector<controller::BatchPod> onboarded;
  std::vector<std::string> others;
  const auto listed =
      run.session.list({.path = "/api/v1/pods",
                        .field_selector = fmt::format("spec.nodeName=,{}", controller::kUnfinished),
                        .mask = controller::batch_pod_mask()},
                       [&](const Tree& object) {
                         auto pod = controller::read_batch_pod(object);
                         if (!pod || !pod->borrows || pod->is_deleting) return;
                         const bool is_ours = pod->is_onboarded && pod->owner.replaces_pods;
                         is_ours ? onboarded.push_back(std::move(*pod)) : others.push_back(to_string(pod->name));
                       });
  if (!listed) return failure(listed.error(), "list", "pods");
  for (const bool deletes : {false, true}) {
    std::vector<kube::Request> requests;
    requests.reserve(onboarded.size());
    for (const controller::BatchPod& pod : onboarded) {
      requests.push_back(deletes ? deletion_of(pod) : mark_for_replacement(pod, controller::RunsOn::ordinary));
    }
    for (const Reply& reply : run.session.ask_all(std::move(requests))) {
      if (!reply.ok() && reply.status != 404) return failure(reply, deletes ? "delete" : "patch", "pods");
    }
  }
  if (!onboarded.empty()) {
    run.say(fmt::format("deleted {} that waited for batch resources, for their owners to replace",
                        counted(onboarded.size(), "onboarded pod")));
  }
  if (!others.empty()) {
    constexpr std::size_t kMostNamed = 10;
    run.say(fmt::format("{} will stay Pending until made again without batch resources: {}{}",
                        counted(others.size(), "pod"),
                        join(std::span(others).first(std::min(others.size(), kMostNamed)), ", "),
                        others.size() > kMostNamed ? ", ..." : ""));
  }
  return {};
}

// In the foreground, the DaemonSet goes only after its last pod.
Result<> remove_agents(const Uninstall& run, const std::string& path) {
  const std::string& name = run.daemon_set;
  bool existed = false;
  RETURN_IF_FAILED(persist(run, [&]() -> Result<> {
    const Reply reply =
        run.session.ask({.method = "DELETE", .path = path, .body = R"({"propagationPolicy":"Foreground"})"});
    existed = reply.ok();
    return existed || reply.status == 404 ? Result<>() : failure(reply, "delete", "daemonsets.apps");
  }));
  const Result<> gone = persist(run, [&]() -> Result<> {
    const Reply reply = run.session.ask({.path = path});
    if (reply.ok()) return not_yet(fmt::format("waiting for the pods of the DaemonSet {} to end", name));
    return reply.status == 404 ? Result<>() : failure(reply, "get", "daemonsets.apps");
  });
  if (!gone) {
    return fail(
        "gave up: {}\nevery node is restored, and the QoSPolicy {} stays so that none lends again; "
        "delete the agent's pods on nodes that are down with --force, then uninstall again",
        gone.error().message, kDrainPolicy);
  }
  run.say(existed ? fmt::format("deleted the DaemonSet {}", name) : fmt::format("there is no DaemonSet {}", name));
  return {};
}

Result<> remove_objects(const Uninstall& run, const char* path, std::string_view verb, std::string_view resource) {
  return persist(run, [&]() -> Result<> {
    // The reply to deleting a collection holds all of it.
    const Reply reply = run.session.ask({.method = "DELETE", .path = path, .timeout = 1min, .largest_reply = 64_MiB});
    return reply.ok() || reply.status == 404 ? Result<>() : failure(reply, verb, resource);
  });
}

Result<std::string> path_of_daemon_set(std::string_view name) {
  if (!is_namespaced_name(name)) {
    return fail(R"(--daemon-set: {} is not NAMESPACE/NAME, like "sublet/sublet-agent")", quote(name));
  }
  const auto parts = split(name, '/');
  return fmt::format("/apis/apps/v1/namespaces/{}/daemonsets/{}", parts[0], parts[1]);
}

// Has every agent drain its batch and restore its node, then removes the agents.
Result<> uninstall(const UninstallArguments& arguments, Duration timeout, const Say& say) {
  ASSIGN_OR_RETURN(const std::string daemon_set, path_of_daemon_set(arguments.daemon_set));
  for (const std::string& path : arguments.last_objects) {
    if (!path.starts_with("/api") || !is_alphanumeric_or(path, "/.-"))
      return fail("--then-delete: {} is not an object's path in the API", quote(path));
  }
  kube::ClientOptions cluster = arguments.cluster;
  cluster.requests_per_second = kRequestsPerSecond;
  ASSIGN_OR_RETURN(const auto session, Session::open(cluster, std::max<Duration>(timeout, 10s)));

  Uninstall run{*session, say, arguments.daemon_set, timeout, Clock::now() + timeout};
  RETURN_IF_FAILED(persist(run, [&] { return apply_drain_policy(run); }));
  RETURN_IF_FAILED(await_nodes(run));

  run.deadline = std::max(run.deadline, Clock::now() + std::min(timeout, kLeastTimeToRemove));
  RETURN_IF_FAILED(persist(run, [&] { return release_pending_pods(run); }));
  RETURN_IF_FAILED(remove_agents(run, daemon_set));
  RETURN_IF_FAILED(persist(run, [&] { return remove_conditions(*session); }));
  RETURN_IF_FAILED(remove_objects(run, kPolicyPath, "delete", kPolicies));
  RETURN_IF_FAILED(remove_objects(run, kReportsPath, "deletecollection", kReports));
  say(fmt::format("deleted the QoSPolicy {} and the NodeReports", kDrainPolicy));
  for (const std::string& path : arguments.last_objects) {
    RETURN_IF_FAILED(remove_objects(run, path.c_str(), "delete", path));
    say(fmt::format("deleted {}", path));
  }
  return {};
}

Result<> uninstall_command(const UninstallArguments& arguments, Format format) {
  ASSIGN_OR_RETURN(const auto timeout, parse_flag("--timeout", arguments.timeout, parse_duration));
  Tree steps = Tree::list();
  const auto say = [&](std::string_view step) {
    steps.push(step);
    if (format != Format::table) return log::info("{}", step);
    std::ignore = write_all(STDOUT_FILENO, printable(step) + '\n');
  };
  Result<> done = uninstall(arguments, timeout, say);
  const Tree result = Tree::map(
      {{"uninstalled", done.has_value()}, {"steps", steps}, {"error", done ? Tree() : Tree(done.error().message)}});
  RETURN_IF_FAILED(print(result, format, [](const Tree&) { return std::string(); }));
  return done;
}

constexpr std::string_view kUninstallDescription = R"(
`helm uninstall` runs this for you, as a Job. It applies the policy `sublet-uninstall`, which has
`drain: true`, so every pod that requests batch resources is evicted. It waits until each agent has
restored its node. It deletes the onboarded pods that are still Pending, if their owners will replace
them, at no cost to a Job's retries. It names the other Pending batch pods. It then deletes the agents,
that policy and the NodeReports.

If a node does not finish in time, this stops new batch from landing there, names the node and fails.
The agents and the policy then stay, so an agent that comes back still restores its node.
)";

}  // namespace

void add_uninstall_command(CommandLine& line) {
  auto& arguments = line.keep<UninstallArguments>();
  CLI::App& command =
      line.add({"uninstall", "Evict the pods that request batch resources, restore every node, and remove the agents",
                "sublet uninstall --daemon-set sublet-system/sublet-agent", kUninstallDescription},
               [&] { return uninstall_command(arguments, line.format()); });
  line.with_output(command);
  const ValueFlags option{command};
  option("--daemon-set", arguments.daemon_set, "NAMESPACE/NAME", "The agents' DaemonSet")->required();
  option("--timeout", arguments.timeout, "DURATION", "How long to wait for the nodes")->capture_default_str();
  option("--then-delete", arguments.last_objects, "PATH",
         "An object that the agents needed until the end, by its path in the API. Give it once for each");
  describe_cluster(command, arguments.cluster.kubeconfig, arguments.cluster.context);
}

}  // namespace sublet::cli
