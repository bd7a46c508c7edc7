#include <algorithm>

#include "agent/run.h"
#include "agent/views/metrics.h"
#include "agent/views/numa_report.h"
#include "agent/views/status.h"
#include "base/log.h"
#include "cluster/cluster_metrics.h"
#include "cluster/kubelet_groups.h"
#include "cluster/placement_store.h"
#include "cluster/removal.h"
#include "cluster/runtime_hook.h"
#include "cluster/watches/share_ranks.h"
#include "cluster/writers/condition_writer.h"
#include "cluster/writers/offer_writer.h"
#include "cluster/writers/report_writer.h"
#include "cluster/writers/usage_writer.h"
#include "kube/permissions.h"

namespace sublet::agent {
namespace {

constexpr int kTicksBetweenPodSamples = 5;
constexpr Duration kAfterApiChange = 50ms;  // Gathers a burst into one round.

std::vector<kube::Permission> permissions_for(const AgentOptions& options) {
  std::vector<kube::Permission> needed{{"create", "events.k8s.io", "events"},
                                       {"create", "sublet.io", "nodereports"},
                                       {"patch", "sublet.io", "nodereports"}};
  if (!options.dry_run) {
    needed.insert(needed.end(), {{"patch", "", "nodes", "status"}, {"create", "", "pods", "eviction"}});
  }
  return needed;
}

// A Kubernetes node. Pods and policies come from the API server, which also evicts, and is told of each round.
class ClusterPlatform : public Platform {
 public:
  ClusterPlatform(Loop& loop, const QueryServer& queries, std::unique_ptr<kube::Client> client, kernel::CgroupPaths top)
      : loop_(loop),
        queries_(queries),
        client_(std::move(client)),
        view_(context_.loop, loop.state_worker(), options_,
              {std::bind_front(&ClusterPlatform::take_pod, this), std::bind_front(&ClusterPlatform::drop_pod, this),
               [this] { loop_.round_after(kAfterApiChange); }}),
        groups_(std::move(top), inventory_),
        hook_(context_.loop, options_.dry_run ? std::nullopt : options_.nri_socket, inventory_.workloads,
              {[this] { return inventory_.policy && !loop_.is_dry_run() && groups_.root() != nullptr; },
               [this](PodObject sketch) { take_pod(std::move(sketch), ""); },
               std::bind_front(&ClusterPlatform::limits_for_runtime, this), [this] { loop_.round_at_once(); }}) {
    inventory_.node_name = options_.node_name;
    inventory_.ticks_between_samples = kTicksBetweenPodSamples;
  }

  Result<> start() override {
    loop_.state().numa.placements = placements_.recall(context_.state);
    log::info("agent started{} for node {}: cgroup {}, API server {}", options_.dry_run ? " in dry run" : "",
              options_.node_name, context_.mounts.mode(), client_->server());
    loop_.plugins().start({&context_.loop, client_.get()});
    trials_.recall(context_.state);
    view_.withdraw(trials_.withdrawn());
    view_.start(*client_, context_.state);
    return {};
  }

  void ask_to_stop(const Callback& stop) override { removal_.ask_to_stop(stop); }

  void stop() override {
    view_.store();
    trials_.store();
  }

  Found refresh(Instant now) override {
    inventory_.policy_errors = view_.policy_errors();
    if (!view_.is_whole()) return Found::too_little;
    const Result<bool> found = groups_.find(now);
    const auto problem = found ? std::nullopt : std::optional(found.error().message);
    if (std::exchange(cgroup_problem_, problem) != problem && problem) log::error("{}", *problem);
    if (!found) return Found::too_little;
    if (removal_.drains()) return drain() || *found ? Found::something_new : Found::nothing_new;
    if (inventory_.policy == view_.policy()) return *found ? Found::something_new : Found::nothing_new;
    inventory_.policy = view_.policy();
    log::info("{}", view_.policy() ? "policies in force: " + view_.policy()->name : "no policy covers this node");
    return Found::something_new;
  }

  [[nodiscard]] std::vector<MemoryLimit> memory_limits(const Policy& policy) const override {
    return groups_.memory_limits(view_.node().node, policy);
  }

  void describe(Snapshot& snapshot, const Policy& policy) override {
    const Node& listed = view_.node().node;
    Node& node = snapshot.node;
    node.cpu_reserved = listed.cpu_reserved;
    node.withheld_cpus = listed.withheld_cpus;
    node.kubelet = listed.kubelet;
    node.kubelet->koordinator_runs = view_.foreign().foreign_agents().runs(Product::koordinator);
    node.kubelet->katalyst_runs = view_.foreign().foreign_agents().runs(Product::katalyst);
    node.reported = view_.foreign().reported();
    node.is_exempt = view_.is_exempt();
    if (node.numa && !options_.dry_run && !node.has_foreign_agent())
      node.numa->hook_problem = hook_.problem().value_or("");
    snapshot.current = view_.knows_the_pods();
    snapshot.is_listed = view_.has_listed();
    groups_.describe(snapshot, policy);
    shares_.rank(snapshot);

    std::ranges::move(view_.foreign().skips(), std::back_inserter(snapshot.problems));
    for (const ClusterPod& pod : inventory_.workloads.all<ClusterPod>())
      pod.add_problems(snapshot.problems, snapshot.now);
    if (options_.nri_socket && !options_.dry_run && hook_.problem() && snapshot.has_borrowers()) {
      snapshot.problems.push_back(
          {.reason =
               "the runtime's NRI is not in use, so a batch container gets its own limits only after it has started",
           .kind = Skip::Kind::replaced});
    }
    if (const std::string& fault = view_.node().reservation_fault; !fault.empty()) {
      snapshot.problems.push_back({.reason = fault, .kind = Skip::Kind::failed});
    }
  }

  bool act(const Plan& plan, Instant now) override {
    if (!loop_.is_dry_run()) placements_.store(loop_.state().numa.placements);
    return evictor_.apply(plan, now);
  }

  void publish() override {
    hook_.release_settled(loop_.executor());
    report_bad_annotations();
    // In dry run no revision is in force, so there is nothing to give evidence of.
    trials_.follow(loop_.is_dry_run() ? std::vector<rollout::Assignment>{} : view_.assignments());
    trials_.note_round(view_.node(), last_.snapshot, loop_.enacted(), loop_.state());
    view_.withdraw(trials_.withdrawn());
    write_objects();
  }

  [[nodiscard]] bool is_holding_a_start() const override { return hook_.is_holding(); }

  // Each probe of readiness is also the occasion to notice a permission that has been taken away.
  std::vector<std::string> problems() override {
    std::vector<std::string> all = view_.problems();
    std::int64_t refusals = 0;
    for (const auto& [key, count] : client_->counts()) refusals += key.second == 403 ? count : 0;
    if (std::exchange(refusals_, refusals) != refusals) permissions_.check_again();
    std::ranges::move(permissions_.problems(), std::back_inserter(all));
    for (const auto& problem : {cgroup_problem_, loop_.state_worker().problem(), evictor_.problem(), offers_.problem(),
                                condition_.problem(), reports_.problem(), usage_.problem()}) {
      if (problem) all.push_back(*problem);
    }
    if (options_.dry_run && (advertised() != Resources{} || loop_.executor().changed_values() > 0)) {
      all.emplace_back(
          "an earlier agent's batch resources or cgroup values remain, and a dry run neither guards nor undoes them; "
          "turn dry run off, apply a policy with drain: true, and then turn it on again");
    }
    if (all.empty() && !last_.snapshot.node.cpu_used) all.emplace_back("the node has not been measured yet");
    return all;
  }

  void add_status(Tree& status) const override {
    Tree reads = Tree::list();
    for (const Product product : options_.reads) reads.push(name_of(product));
    status.add("advertised", resources_document(advertised()));
    status.add("requested", resources_document(last_.snapshot.borrowed()));
    status.add("kubernetes", Tree::map({{"cgroup", groups_.root() != nullptr ? Tree(groups_.root()->path()) : Tree()},
                                        {"nriProblem", hook_.problem()},
                                        {"osImage", view_.is_whole() ? Tree(view_.node().os_image) : Tree()},
                                        {"kubeletReportsWeights",
                                         last_.snapshot.node.kubelet && last_.snapshot.node.kubelet->reports_weights},
                                        {"kubeletDir", options_.kubelet_dir},
                                        {"reads", reads},
                                        {"koordinatorNamespace", options_.koordinator_namespace}}));
  }

  void add_metrics(MetricSet& metrics) const override {
    add_api_metrics(metrics, *client_, view_, evictor_);
    hook_.measure(metrics);
    if (loop_.times().rounds() == 0) return;
    add_numa_metrics(metrics, loop_.state().numa, last_.plan);
    add_account(metrics, "advertised", advertised());
    add_account(metrics, "requested", last_.snapshot.borrowed());
    add_group_metrics(metrics, loop_.sampler());
    loop_.times().measure(metrics);
  }

  bool answer(Caller, const Tree& request, const Respond& respond) override {
    const std::string& what = request["request"].text;
    if (what == "numa") {
      respond(numa_status(last_.snapshot, loop_.state().numa, last_.plan, hook_.problem()));
    } else if (what == "run" || what == "watch") {
      respond(fail("this agent runs a Kubernetes node; `sublet run` needs `sublet agent --standalone`"));
    } else if (what == "usage") {
      respond(fail("on Kubernetes, the controller keeps usage for the whole cluster; give --cluster"));
    } else {
      return false;
    }
    return true;
  }

 private:
  // True the first time. Policies are being deleted too, so the last one stays in force.
  bool drain() {
    if (!inventory_.policy) inventory_.policy = loop_.state().guard;
    return !std::exchange(inventory_.policy->drain, true);
  }

  void take_pod(PodObject object, std::string fault) {
    const std::string uid = object.pod.uid;
    auto* pod = inventory_.workloads.with_key<ClusterPod>(uid);
    if (pod != nullptr) {
      pod->complete_oom_kills(object.failures);
      trials_.note_change(pod->object(), object);
      if (!std::ranges::includes(pod->object().failures.oom_kills, object.failures.oom_kills)) {
        loop_.state_worker().note({.action = "oom-kill",
                                   .target = to_string(Target::of(object.pod)),
                                   .reason = "the kernel killed a container of it for lack of memory"});
      }
    }
    if (object.has_finished()) return drop_pod(uid);
    if (pod == nullptr) pod = &inventory_.workloads.add(uid, std::make_unique<ClusterPod>(groups_.top()));
    pod->update(std::move(object), std::move(fault));
  }

  [[nodiscard]] Resources limits_for_runtime(const ClusterPod& pod, const std::string& container) const {
    const auto found = pod.object().lent_limits.find(container);
    if (found == pod.object().lent_limits.end() || !loop_.enacted().needs.is_guarding ||
        !under_policy(pod.pod(), loop_.policy_in_force()).is_batch()) {
      return {};
    }
    // On cgroup v1 the runtime would fail at a quota above its group's cap, or at a limit on swap that is not counted.
    const KernelFeatures& kernel = last_.snapshot.node.kernel;
    return {kernel.free_quotas ? found->second.cpu : std::nullopt,
            kernel.memory_high || kernel.swap_limit ? found->second.memory : std::nullopt};
  }

  void drop_pod(const std::string& uid) {
    if (auto* pod = inventory_.workloads.with_key<ClusterPod>(uid)) pod->orphan();
  }

  void report_bad_annotations() {
    if (!inventory_.policy || inventory_.policy->annotations.use == AnnotationPolicy::Use::ignored) return;
    for (const Pod& pod : last_.snapshot.pods) {
      if (pod.overrides.is_exempt) continue;
      for (const std::string& fault : inventory_.workloads.find<ClusterPod>(pod.name)->take_new_faults()) {
        events_.record({"Pod", pod.name, pod.uid, true, "AnnotationIgnored", "Tune", fault});
      }
    }
  }

  // An old view would offer less than newer pods have borrowed.
  void write_objects() {
    if (!last_.snapshot.node.cpu_used || !view_.knows_the_pods()) return;
    if (!options_.dry_run) offers_.publish(removal_.withdraws() ? Offer{} : last_.plan.offer, view_.node());
    if (!options_.dry_run) condition_.publish(loop_.enacted(), view_.node());
    reports_.publish({view_.node(), last_.snapshot, last_.plan, last_.failures, inventory_.policy,
                      inventory_.policy_errors, loop_.executor().changed_values(), loop_.is_dry_run(), options_.version,
                      context_.mounts, inventory_.cgroup_driver, trials_, queries_.views(), loop_.usage()});
    usage_.publish(last_.snapshot);
    const bool is_restored =
        !view_.node().is_lending() && !view_.node().pressure && loop_.executor().changed_values() == 0;
    // The report's CRD may have been deleted too.
    if (is_restored && !loop_.enacted().needs.is_guarding && (reports_.has_reported_rest() || reports_.problem()))
      removal_.finish();
  }

  [[nodiscard]] Resources advertised() const { return last_.snapshot.offered(); }

  Loop& loop_;
  const QueryServer& queries_;
  const AgentContext& context_ = loop_.context();
  const AgentOptions& options_ = context_.options;
  Inventory& inventory_ = loop_.inventory();
  const LastRound& last_ = loop_.last();
  std::unique_ptr<kube::Client> client_;
  kube::Events events_{*client_, "sublet.io/agent", options_.node_name, {5s, 100}};
  kube::Permissions permissions_{context_.loop, *client_, permissions_for(options_)};
  RolloutMonitor trials_{context_.loop, loop_.state_worker(), events_, options_.node_name};
  ClusterView view_;
  KubeletGroups groups_;
  ApiEvictor evictor_{loop_, *client_, events_};
  OfferWriter offers_{context_.loop, loop_.state_worker(), *client_, [this] { write_objects(); }};
  ConditionWriter condition_{context_.loop, *client_, [this] { write_objects(); }};
  ReportWriter reports_{context_.loop, *client_, events_, options_.heartbeat, [this] { write_objects(); }};
  UsageWriter usage_{context_.loop, *client_, options_.usage_interval};
  PlacementStore placements_{loop_.state_worker(), events_};
  Removal removal_{context_.loop, *client_, options_.dry_run ? std::nullopt : options_.daemon_set,
                   [this] { loop_.round_at_once(); }};
  ShareRanks shares_{context_.loop, *client_, options_.daemon_set};
  RuntimeHook hook_;
  std::optional<std::string> cgroup_problem_;
  std::int64_t refusals_ = 0;
};

}  // namespace

Result<> run_on_node(const AgentOptions& options) {
  return run_agent(options, [&](Loop& loop, const QueryServer& queries) -> Result<std::unique_ptr<Platform>> {
    ASSIGN_OR_RETURN(auto client, kube::Client::create(loop.context().loop, {options.kubeconfig, options.context}));
    ASSIGN_OR_RETURN(const auto top, top_of(loop.context().mounts, options.cgroup_root.value_or("/")));
    return std::make_unique<ClusterPlatform>(loop, queries, std::move(client), top);
  });
}

}  // namespace sublet::agent
