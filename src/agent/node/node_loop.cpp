#include <algorithm>

#include "agent/decide.h"
#include "agent/grey_control.h"
#include "agent/history/historian.h"
#include "agent/latency/latency_source.h"
#include "agent/lifetime.h"
#include "agent/memory_watch.h"
#include "agent/node/cluster_view.h"
#include "agent/node/condition_writer.h"
#include "agent/node/front_desk.h"
#include "agent/node/lookout.h"
#include "agent/node/node_evictor.h"
#include "agent/node/node_sampler.h"
#include "agent/node/numa_keeper.h"
#include "agent/node/offer_writer.h"
#include "agent/node/report_writer.h"
#include "agent/node/round_times.h"
#include "agent/node/runtime_hook.h"
#include "agent/node/trial_keeper.h"
#include "agent/node/usage_writer.h"
#include "agent/reclaimer.h"
#include "agent/report.h"
#include "agent/tick.h"
#include "base/log.h"
#include "base/text.h"
#include "qos/strategies.h"
#include "qos/suppression_budget.h"
#include "reclaim/eviction/manager.h"
#include "reclaim/strategies.h"

namespace sublet::agent {
namespace {

using kernel::Hierarchy;

constexpr int kTicksBetweenPodSamples = 5;
constexpr Duration kAfterOutsideChange = 50ms;  // Lets the writer finish, and gathers a burst into one round.
constexpr Duration kWhileDying = 50ms;

// Where to look for the kubelet's cgroups.
Result<kernel::CgroupPaths> top_of(const kernel::CgroupMounts& mounts, const std::string& root) {
  kernel::CgroupPaths top;
  for (const Hierarchy hierarchy : kernel::kAllHierarchies) top[hierarchy] = mounts.mounts[hierarchy].point;
  if (!root.starts_with('/')) {
    const auto own = kernel::cgroup_of_process(mounts, "self", kernel::kAllHierarchies);
    RETURN_IF_FAILED(own);
    top = *own;
  }
  for (const std::string_view part : split(root, '/')) {
    if (part != ".." && part != ".") top = beneath(top, part);
    for (std::string& path : top.all) {
      if (part == ".." && !path.empty()) path.erase(path.rfind('/'));
    }
  }
  return top;
}

class NodeLoop {
 public:
  NodeLoop(const Footing& footing, std::unique_ptr<kube::Client> client, kernel::Machine machine,
           kernel::CgroupPaths top, std::vector<Setting> inherited)
      : footing_(footing),
        options_(footing.options),
        loop_(footing.loop),
        client_(std::move(client)),
        events_(*client_, "sublet.io/agent", options_.node_name),
        clerk_(loop_, footing.books),
        trials_(loop_, clerk_, events_, options_.node_name),
        view_(loop_, clerk_, options_,
              {std::bind_front(&NodeLoop::take_pod, this), std::bind_front(&NodePods::remove, &pods_),
               [this] { round_after(kAfterOutsideChange); }}),
        sampler_(std::move(machine), std::move(top), footing.mounts.mounts[Hierarchy::blkio].point, pods_),
        executor_(loop_, clerk_, std::move(inherited), [this] { round_after(0s); }),
        evictor_(loop_, clerk_, *client_, events_, pods_, [this] { round_timer_.fire_within(0s); }),
        reclaimer_(loop_, clerk_),
        background_reclaimer_(loop_, clerk_, true),
        offers_(loop_, clerk_, *client_, [this] { publish(); }),
        condition_(loop_, *client_, [this] { publish(); }),
        reports_(loop_, *client_, events_, options_.heartbeat, [this] { publish(); }),
        usage_(loop_, *client_, options_.usage_interval),
        numa_(clerk_, events_, options_.kubelet_dir),
        hook_(
            loop_, options_.dry_run ? std::nullopt : options_.nri_socket, pods_,
            [this] { return policy_ && !dry_run() && sampler_.has_groups(); },
            [this] { round_timer_.fire_within(0s); }),
        memory_watch_(loop_, clerk_, std::bind_front(&NodeLoop::read_bounds, this), [this] { round(); }),
        write_alarms_(loop_, [this] { round_after(kAfterOutsideChange); }),
        round_timer_(loop_, [this] { round(); }),
        tick_timer_(loop_, [this] { tick(); }),
        desk_(footing, *client_, clerk_,
              {.view = view_,
               .pods = pods_,
               .sampler = sampler_,
               .executor = executor_,
               .evictor = evictor_,
               .hook = hook_,
               .memory_watch = memory_watch_,
               .times = times_,
               .policy = policy_,
               .snapshot = snapshot_,
               .plan = plan_,
               .numa = carryover_.numa,
               .dry_run = std::bind_front(&NodeLoop::dry_run, this),
               .problems = std::bind_front(&NodeLoop::problems, this)}) {}

  NodeLoop(const NodeLoop&) = delete;
  NodeLoop& operator=(const NodeLoop&) = delete;

  ~NodeLoop() {
    view_.store();
    trials_.store();
    executor_.finish();
    historian_.store(carryover_.lending);
    clerk_.finish({executor_.settings()});
  }

  Result<> start() {
    carryover_.lending = historian_.recall(footing_.state);
    carryover_.numa.placements = numa_.recall(footing_.state);
    RETURN_IF_FAILED(desk_.open());
    log::info("agent started{} for node {}: cgroup {}, API server {}", options_.dry_run ? " in dry run" : "",
              options_.node_name, footing_.mounts.mode(), client_->server());
    clerk_.keep_mending([this] { return Records{executor_.settings()}; }, [this] { round_after(0s); });
    plugins_.start({&loop_, client_.get()});
    trials_.recall(footing_.state);
    view_.withdraw(trials_.withdrawn());
    view_.start(*client_, footing_.state);
    tick_timer_.fire_within(tick_period());
    return {};
  }

 private:
  void take_pod(formats::PodObject object, std::string fault) {
    if (const NodePod* known = pods_.find_by_uid(object.pod.uid)) {
      trials_.note_change(known->object(), object);
      if (!std::ranges::includes(known->object().mishaps.oom_kills, object.mishaps.oom_kills)) {
        clerk_.note({.action = "oom-kill",
                     .target = to_string(Target::of(object.pod)),
                     .reason = "the kernel killed a container of it for lack of memory"});
      }
    }
    pods_.update(std::move(object), std::move(fault));
  }

  void round_after(Duration delay) {
    round_timer_.fire_within(hook_.is_holding() ? delay : std::max(delay, times_.rest_left()));
  }

  // A round without all the pods and their groups would undo the values of whatever seemed to have gone.
  bool can_see() {
    if (!view_.is_whole()) return false;
    const Result<bool> found = sampler_.find_groups();
    const auto problem = found ? std::nullopt : std::optional(found.error().message);
    if (std::exchange(cgroup_problem_, problem) != problem && problem) log::error("{}", *problem);
    if (found.value_or(false)) {
      log::info("the kubelet's cgroups are at {}, with the {} driver",
                sampler_.kubepods().group(QosClass::guaranteed)[Hierarchy::memory], sampler_.driver());
      armed_for_.reset();
      sampler_.sample_cpu(Clock::now());
    }
    return found.has_value();
  }

  std::vector<MemoryBound> read_bounds(Instant now) {
    return sampler_.has_groups() ? sampler_.read_bounds(now) : std::vector<MemoryBound>{};
  }

  void tick() {
    tick_timer_.fire_within(tick_period());
    if (const auto watched = footing_.watchdog.ensure_running(); !watched) log::error("{}", watched.error().message);
    if (!can_see()) return;
    const Instant now = Clock::now();
    sampler_.sample_groups(now);
    const GroupUsage groups{sampler_.groups().at(QosClass::burstable).usage,
                            sampler_.groups().at(QosClass::best_effort).usage};
    const bool has_stirred = batch_has_stirred(at_pod_sample_, groups, snapshot_.node);
    const bool suspects = suspects_harm(groups, now);
    if (++ticks_since_pod_sample_ >= kTicksBetweenPodSamples || !snapshot_.node.cpu_used || suspects || has_stirred ||
        suppression_lags() || plan_.is_stepping) {
      if (now - sampler_.cpu_sampled_at() < tick_period() / 2) return round();
      // This sample is mostly of the calm before, so another follows.
      ticks_since_pod_sample_ = has_stirred ? kTicksBetweenPodSamples - 1 : 0;
      at_pod_sample_ = groups;
      sampler_.sample_cpu(now);
      times_.add("read", now);
      round();
    } else if (pods_.locate(sampler_.kubepods(), now)) {
      round();
    } else {
      memory_watch_.look();
    }
  }

  bool suspects_harm(const GroupUsage& groups, Instant now) {
    if (carryover_.cpu_cap.budget || carryover_.cpu_cap.harmed_samples > 0) return true;
    if (!is_guarding() || !in_force().cpu.cap.enabled) return false;
    BasisPoints rise = groups.burstable.cpu_wait.value_or(0_pct) - at_pod_sample_.burstable.cpu_wait.value_or(0_pct);
    if (std::ranges::any_of(snapshot_.pods, &Pod::is_batch)) rise = std::max(rise, pods_.rise_in_guaranteed_wait(now));
    return rise > in_force().cpu.cap.service_wait;
  }

  [[nodiscard]] const Policy& in_force() const { return policy_ ? *policy_ : carryover_.guard; }
  [[nodiscard]] bool is_guarding() const { return policy_ || has_batch_to_guard(snapshot_, carryover_); }

  [[nodiscard]] bool suppression_lags() const {
    const auto outside = sampler_.cpu_outside_best_effort();
    return outside && qos::lags_behind_load(carryover_.suppression, *outside, snapshot_.node.cpu_capacity);
  }

  void round() {
    if (!can_see()) return;
    const Instant now = Clock::now();
    follow_policy();
    follow_rivals();
    pods_.locate(sampler_.kubepods(), now);
    const Policy& policy = in_force();
    snapshot_ = sampler_.snapshot(view_.node().node, numa_.read(now), policy, now);
    NumaKeeper::measure_use(snapshot_, pods_, carryover_.numa);
    snapshot_.node.reported = view_.foreign().reported();
    snapshot_.node.is_exempt = view_.is_exempt();
    snapshot_.current = view_.knows_the_pods();
    Instant lap = times_.add("read", now);
    if (policy_) plugins_.advise(snapshot_, *policy_);
    latencies_.fill(snapshot_, policy);
    qos::count_working_sets(snapshot_, policy, carryover_.working_sets);
    lap = times_.add("values", lap);
    plan_ = {};  // So that two are never held at once.
    Decision decision = decide(snapshot_, policy_, std::move(carryover_),
                               [&](Step step) { lap = times_.add(step == Step::reclaim ? "reclaim" : "values", lap); });
    plan_ = std::move(decision.plan);
    carryover_ = std::move(decision.carryover);
    if (pods_.follow(plan_.probes)) {
      pods_.locate(sampler_.kubepods(), now);
      round_after(0s);
    }
    // A pod or container that has yet to start gets its values when it does.
    std::erase_if(plan_.writes, [&](const Write& write) {
      return write.target != Target::node() && sampler_.site(write.target) == nullptr;
    });
    // A drain can wait for the server's word, and the stored one may be that of an uninstall long ago.
    if (!view_.has_listed()) {
      std::erase_if(plan_.evictions, [](const Eviction& each) { return each.plugin == reclaim::kDrainPlugin; });
      carryover_.last_borrowers.reset();
    }
    // Without a journal, a new batch pod would run with no limits.
    offer_ = has_rival_ || clerk_.problem() ? view_.foreign().rivals().remaining_offer(snapshot_)
                                            : Offer{plan_.offer, plan_.reclaimed_offer};
    if (!dry_run()) numa_.store(carryover_.numa.placements);
    if (!options_.dry_run) act(enacted());
    hook_.release_settled(executor_);
    report_late_pinning();
    report_bad_annotations();
    historian_.note(snapshot_, carryover_.lending);
    follow_trials();
    std::ranges::move(view_.foreign().skips(), std::back_inserter(plan_.skips));
    for (const auto& [uid, pod] : pods_.by_uid()) pod.add_skips(plan_.skips, now);
    if (const std::string& fault = view_.node().reservation_fault; !fault.empty()) {
      plan_.skips.push_back({.reason = fault, .kind = Skip::Kind::failed});
    }
    if (snapshot_.node.cpu_used) plan_log_.update(plan_, footing_.mounts.version, dry_run());
    publish();

    follow_memory();
    times_.end_round(now);
    if (std::ranges::count(snapshot_.pods, Ending::killed, &Pod::ending) > 0) round_after(kWhileDying);
  }

  // In dry run no revision is in force, so there is nothing to give evidence of.
  void follow_trials() {
    trials_.follow(dry_run() ? std::vector<rollout::Assignment>{} : view_.assignments());
    trials_.note_round(view_.node(), snapshot_, enacted(), carryover_);
    view_.withdraw(trials_.withdrawn());
  }

  void report_late_pinning() {
    const auto problem = hook_.problem();
    if (!problem || dry_run() || carryover_.numa.placements.empty()) return;
    plan_.skips.push_back({Target::node(), Knob::memory_nodes,
                           fmt::format("without NRI ({}), containers are pinned after they start", *problem),
                           Skip::Kind::replaced});
  }

  void report_bad_annotations() {
    if (!policy_ || policy_->annotations.use == AnnotationPolicy::Use::ignored) return;
    for (const Pod& pod : snapshot_.pods) {
      if (pod.overrides.is_exempt) continue;
      for (const std::string& fault : pods_.find(pod.name)->take_new_faults()) {
        events_.record({"Pod", pod.name, pod.uid, true, "AnnotationIgnored", "Tune", fault});
      }
    }
  }

  void follow_policy() {
    if (policy_ == view_.policy()) return;
    policy_ = view_.policy();
    log::info("{}", policy_ ? "policies in force: " + policy_->name : "no policy covers this node");
  }

  // What was decided in dry run never happened, so tolerances and caps start afresh.
  void follow_rivals() {
    if (std::exchange(has_rival_, view_.foreign().rivals().any()) && !has_rival_) {
      carryover_ = {.guard = std::move(carryover_.guard), .lending = std::move(carryover_.lending)};
    }
  }

  [[nodiscard]] bool dry_run() const { return options_.dry_run || has_rival_; }

  // Beside a rival it is empty, which restores whatever is ours.
  [[nodiscard]] const Plan& enacted() const {
    static const Plan kEmptyPlan;
    return has_rival_ ? kEmptyPlan : plan_;
  }

  void follow_memory() {
    const std::pair wanted{in_force().memory, snapshot_.node.memory.back().usable()};
    if (std::exchange(armed_for_, wanted) != wanted) {
      memory_watch_.arm(wanted.first, sampler_.site(Target::root_group())->cgroup.in(Hierarchy::memory), wanted.second);
    }
    memory_watch_.follow(snapshot_, is_guarding() && in_force().memory.enabled);
  }

  // The most urgent first.
  void act(const Plan& plan) {
    const Locate locate = std::bind_front(&NodeSampler::site, &sampler_);
    if (evictor_.apply(plan, snapshot_.now)) round_timer_.fire_within(0s);  // To hurry the victims.
    executor_.apply(plan, locate);
    reclaimer_.apply(plan, locate);
    background_reclaimer_.apply(plan, locate);
    std::vector<const kernel::CgroupDir*> watched = executor_.managed_dirs();
    // To hear at once when the kubelet makes the cgroup of a batch pod.
    for (const auto& [uid, pod] : pods_.by_uid()) {
      if (!is_guarding() || !pod.object().pod.may_be_batch() || pod.site() != nullptr) continue;
      for (const auto& dir : sampler_.groups().at(*pod.object().pod.qos_class).site.cgroup.dirs()) {
        if (dir) watched.push_back(dir.get());
      }
    }
    write_alarms_.watch(watched);
    std::ranges::move(executor_.failures(), std::back_inserter(plan_.skips));
    for (const Reclaimer* each : {&reclaimer_, &background_reclaimer_}) {
      if (each->failure()) plan_.skips.push_back(*each->failure());
    }
  }

  // An old view would offer less than newer pods have borrowed.
  void publish() {
    if (!snapshot_.node.cpu_used || !view_.knows_the_pods()) return;
    if (!options_.dry_run) offers_.publish(offer_, view_.node());
    if (!options_.dry_run) condition_.publish(enacted(), view_.node());
    reports_.publish(standing());
    usage_.publish(snapshot_);
  }

  [[nodiscard]] Standing standing() const {
    return {view_.node(),
            snapshot_,
            plan_,
            policy_,
            view_.policy_errors(),
            executor_.changed_values(),
            dry_run(),
            options_.version,
            footing_.mounts,
            sampler_.driver(),
            trials_,
            desk_.views()};
  }

  [[nodiscard]] std::vector<std::string> problems() const {
    std::vector<std::string> problems;
    for (const auto& problem : {cgroup_problem_, clerk_.problem(), evictor_.problem(), offers_.problem(),
                                condition_.problem(), reports_.problem(), usage_.problem()}) {
      if (problem) problems.push_back(*problem);
    }
    return problems;
  }

  const Footing& footing_;
  const AgentOptions& options_;
  EventLoop& loop_;
  std::unique_ptr<kube::Client> client_;
  kube::Events events_;
  Clerk clerk_;
  Historian historian_{clerk_};
  NodePods pods_;
  TrialKeeper trials_;
  ClusterView view_;
  NodeSampler sampler_;
  Executor executor_;
  NodeEvictor evictor_;
  Reclaimer reclaimer_;
  Reclaimer background_reclaimer_;
  GreyControl plugins_ = GreyControl::standard();
  OfferWriter offers_;
  ConditionWriter condition_;
  ReportWriter reports_;
  UsageWriter usage_;
  NumaKeeper numa_;
  LatencySource latencies_{loop_};
  RuntimeHook hook_;
  MemoryWatch memory_watch_;
  kernel::WriteAlarms write_alarms_;
  Timer round_timer_;
  Timer tick_timer_;

  std::optional<Policy> policy_;
  Snapshot snapshot_;
  Plan plan_;
  Offer offer_;
  bool has_rival_ = false;
  Carryover carryover_;
  PlanLog plan_log_;
  std::optional<std::string> cgroup_problem_;
  std::optional<std::pair<MemoryPolicy, Bytes>> armed_for_;
  int ticks_since_pod_sample_ = 0;
  GroupUsage at_pod_sample_;
  RoundTimes times_;

  FrontDesk desk_;  // It reads all the above.
};

}  // namespace

Result<> run_on_node(const AgentOptions& options) {
  return live(options, [&](const Footing& footing) -> Result<> {
    auto client = kube::Client::create(footing.loop, {options.kubeconfig, options.context});
    RETURN_IF_FAILED(client);
    auto machine = kernel::Machine::open();
    RETURN_IF_FAILED(machine);
    const auto top = top_of(footing.mounts, options.cgroup_root.value_or("/"));
    RETURN_IF_FAILED(top);
    auto inherited = footing.books.journal.settings();
    RETURN_IF_FAILED(inherited);
    NodeLoop node(footing, std::move(*client), std::move(*machine), *top, std::move(*inherited));
    RETURN_IF_FAILED(node.start());
    footing.loop.run();
    return {};
  });
}

}  // namespace sublet::agent
