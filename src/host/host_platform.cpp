#include <algorithm>

#include "agent/run.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "host/launcher.h"
#include "host/named_workloads.h"
#include "host/oom_kills.h"
#include "host/policy_file.h"
#include "host/waiting_jobs.h"
#include "objects/objects.h"
#include "state/parent_cgroup.h"
#include "syntax/parser.h"

namespace sublet::agent {
namespace {

using kernel::Hierarchy;

constexpr Duration kWhileEnding = 50ms;

// Those in force, for `sublet snapshot`. An empty spec is the built-in policy.
Result<Tree> policies_document(const std::optional<PolicyFile>& file) {
  constexpr std::string_view kBuiltIn =
      "{apiVersion: sublet.io/v1alpha1, kind: QoSPolicy, metadata: {name: default}, spec: {}}";
  ASSIGN_OR_RETURN(const auto documents, parse_documents(file ? file->last_good_text() : kBuiltIn, "the policy"));
  Faults faults;
  Tree items = Tree::list();
  for (const Object& object : objects_in(documents, "the policy", faults)) items.push(object.field.tree());
  return Tree::map({{"items", items}});
}

// Of the cgroups at and above `path` that limit memory, the one with the least room left. We may run in a container.
std::shared_ptr<kernel::CgroupDir> find_outer_limit(std::string path, const std::string& mount) {
  std::shared_ptr<kernel::CgroupDir> tightest;
  Bytes least_room;
  for (; is_within(path, mount); path.erase(path.rfind('/'))) {
    const auto dir = kernel::CgroupDir::open(path).value_or(nullptr);
    const auto limit = dir ? memory_limit_of(*dir) : std::nullopt;
    if (!limit) continue;
    const Bytes room = *limit - kernel::read_memory_use(*dir).value_or(kernel::MemoryUse{}).used;
    if (tightest && room >= least_room) continue;
    tightest = dir;
    least_room = room;
  }
  return tightest;
}

// A plain host. Workloads come from `sublet run` and from a policy file, and are ended by signals.
class HostPlatform : public Platform {
 public:
  HostPlatform(Loop& loop, PoolLayout layout, std::optional<PolicyFile> policy_file, std::optional<Policy> policy)
      : loop_(loop), layout_(std::move(layout)), policy_file_(std::move(policy_file)) {
    inventory_.node_name = kernel::Machine::name();
    inventory_.cgroup_driver = to_string(layout_.parent_cgroup.driver);
    take_policy(std::move(policy));
  }

  Result<> start() override {
    StateStore& store = context_.store;
    ASSIGN_OR_RETURN(const auto launches, store.journal.launches());
    launcher_.inherit(launches);
    if (const auto strays = find_strays(layout_, launches); !strays.empty()) {
      log::warning("taking on {} workloads that the journal has lost; their limits stay as they are", strays.size());
      launcher_.inherit(strays);
      Records all = records();
      all.settings = loop_.executor().settings();
      std::ignore = store.journal.take(all);
    }
    named_.learn(NamedWorkloads::find_units(store, named_.units_to_find(wanted_)));
    look_around();
    queue_.start(std::ranges::any_of(launches, [](const Launch& each) { return each.pod_class == PodClass::batch; }));
    loop_.plugins().start({&context_.loop});
    log::info("agent started{}: cgroup {}, {} driver, pool at {}", context_.options.dry_run ? " in dry run" : "",
              context_.mounts.mode(), inventory_.cgroup_driver, layout_.root().paths[Hierarchy::memory]);
    return {};
  }

  [[nodiscard]] Records records() const override {
    Records all{.groups = {layout_.root(), layout_.parent_of(PodClass::batch), layout_.parent_of(PodClass::service)},
                .launches = launcher_.launches()};
    std::erase_if(all.groups, std::not_fn(exists));
    if (!all.groups.empty()) all.parent_cgroup = layout_.parent_cgroup;
    return all;
  }

  void tick() override {
    // What the last policy named is batch only for the run that was under way.
    std::erase_if(wanted_, [&](const HostWorkload& each) {
      const Workload* found = find_standalone(inventory_.workloads, {std::string(kNamedNamespace), each.name});
      return !inventory_.policy && each.pod_class == PodClass::batch && (found == nullptr || found->is_empty());
    });
    look_around();
    report_oom_kills();
    launcher_.sweep();
    poll_policy();
    find_units();
  }

  Found refresh(Instant now) override {
    for (StandaloneWorkload& workload : workloads()) {
      workload.situate(inventory_.groups, outer_limit_.get());
      workload.read_own_limits(loop_.executor(), now);
    }
    return Found::nothing_new;
  }

  [[nodiscard]] std::vector<MemoryLimit> memory_limits(const Policy&) const override {
    std::vector<MemoryLimit> limits(1);
    if (const auto limit = outer_limit_ ? memory_limit_of(*outer_limit_) : std::nullopt) {
      limits.push_back({{MemoryScope::outer_limit, *limit}, outer_limit_.get()});
    }
    if (const auto limit = context_.options.memory_capacity)
      limits.push_back({{MemoryScope::pool, *limit}, pool_in(Hierarchy::memory)});
    return limits;
  }

  void describe(Snapshot& snapshot, const Policy&) override {
    const auto shares_the_pool = [&](const StandaloneWorkload& each) {
      return !each.pod().is_batch() && each.lies_in(pool_in(Hierarchy::cpu), Hierarchy::cpu);
    };
    snapshot.node.pool = Pool{context_.options.memory_capacity, std::ranges::any_of(workloads(), shares_the_pool)};
    std::ranges::copy(named_.skips(), std::back_inserter(snapshot.problems));
    queue_.describe(snapshot);
  }

  // SIGTERM, the grace period, and then SIGKILL.
  bool act(const Plan& plan, Instant now) override {
    bool signalled = !plan.evictions.empty();
    for (const Eviction& eviction : plan.evictions) {
      end(*find_standalone(inventory_.workloads, eviction.pod), eviction.reason, eviction.grace_period, now);
    }
    for (StandaloneWorkload& workload : workloads()) {
      if (workload.pod().ending == Ending::terminating && now >= workload.departure()->kill_at) {
        end(workload, "its grace period is over; " + workload.departure()->reason, 0s, now);
        signalled = true;
      } else if (workload.has_survived_its_kill(now)) {
        std::ignore = loop_.evictor().kill_processes(workload);
      }
    }
    return signalled;
  }

  void publish() override {
    launcher_.release_waiting(loop_.executor(), loop_.policy_in_force().memory.enabled && !loop_.is_dry_run());
    if (std::ranges::any_of(workloads(), &StandaloneWorkload::has_finished)) report_oom_kills();
    launcher_.retire_finished();
    queue_.follow(loop_.last().plan, inventory_.policy && !loop_.is_dry_run());
    if (queue_.held_for() > 0s) loop_.round_after(queue_.held_for());
    for (const Workload& workload : workloads()) {
      if (workload.pod().ending == Ending::terminating) loop_.round_after(kWhileEnding);
    }
  }

  [[nodiscard]] bool is_holding_a_start() const override { return launcher_.has_waiting(); }

  std::vector<std::string> problems() override {
    const auto& problem = loop_.state_worker().problem();
    return problem ? std::vector{*problem} : std::vector<std::string>{};
  }

  void add_status(Tree& status) const override { status.add("queue", queue_.status()); }

  void add_metrics(MetricSet& metrics) const override {
    metrics.add("sublet_waiting_jobs", static_cast<double>(queue_.size()));
  }

  bool answer(Caller caller, const Tree& request, const Respond& respond) override {
    const std::string& what = request["request"].text;
    if (what == "run") {
      if (queue_.take(caller, request, respond)) loop_.round_at_once();
    } else if (what == "watch") {
      if (request["ended"].text == "true") report_oom_kills();
      launcher_.watch(caller, request, respond);
    } else if (what == "policies") {
      loop_.state_worker().post([this](StateStore&) { return policies_document(policy_file_); }, respond);
    } else if (what == "usage") {
      respond(loop_.usage().histories());
    } else if (what == "numa") {
      respond(fail("a standalone agent places nothing; try `sublet numa plan`"));
    } else {
      return false;
    }
    return true;
  }

  void hang_up(Caller caller) override {
    if (launcher_.forget(caller) || queue_.forget(caller)) loop_.round_at_once();
  }

 private:
  [[nodiscard]] std::vector<std::reference_wrapper<StandaloneWorkload>> workloads() const {
    return inventory_.workloads.all<StandaloneWorkload>();
  }

  [[nodiscard]] const kernel::CgroupDir* pool_in(Hierarchy hierarchy) const {
    const CgroupRef* pool = inventory_.cgroup_ref(Target::root_group());
    return pool != nullptr ? pool->cgroup.in(hierarchy).get() : nullptr;
  }

  // Opens our groups if they have been made, or made anew. That of services is made with the first one.
  void find_pool() {
    for (const auto& [target, group] : {std::pair{Target::root_group(), layout_.root()},
                                        {Target::best_effort_group(), layout_.parent_of(PodClass::batch)},
                                        {Target::burstable_group(), layout_.parent_of(PodClass::service)}}) {
      const CgroupRef* known = inventory_.cgroup_ref(target);
      if (known != nullptr && !known->cgroup.membership()->is_gone()) continue;
      inventory_.groups.erase(target);
      const auto cgroup = kernel::Cgroup::open(group.paths, kernel::kHostHierarchies);
      if (cgroup && cgroup->in(Hierarchy::cpu) && cgroup->in(Hierarchy::memory))
        inventory_.groups.insert({target, {*cgroup, group.unit}});
    }
  }

  // A unit can start, and a limit be set around us, at any time.
  void look_around() {
    if (inventory_.groups.empty()) find_pool();
    named_.update(wanted_, inventory_.workloads);
    const auto found = find_outer_limit(layout_.parent_cgroup.paths[Hierarchy::memory],
                                        context_.mounts.mounts[Hierarchy::memory].point);
    if (!found || !outer_limit_ || found->inode() != outer_limit_->inode()) outer_limit_ = found;
  }

  void end(StandaloneWorkload& workload, const std::string& reason, Duration grace_period, Instant now) {
    const bool kills = grace_period == 0s;
    launcher_.notify(workload.pod(),
                     fmt::format("ending {}: {} ({})", to_string(workload.pod().name), reason,
                                 kills ? "SIGKILL" : "SIGTERM now, SIGKILL in " + to_string(grace_period)),
                     "evicted");
    loop_.usage().note_eviction(workload.pod().uid);
    if (kills) {
      loop_.evictor().kill(workload, reason);
    } else {
      loop_.evictor().terminate(workload, reason);
    }
    workload.begin_departure({reason, now + grace_period, kills}, now);
  }

  void report_oom_kills() {
    const CgroupRef* parents[] = {inventory_.cgroup_ref(Target::best_effort_group()),
                                  inventory_.cgroup_ref(Target::burstable_group())};
    for (const auto& [pod, what, is_for_others] : oom_kills_.find_new(inventory_.workloads, parents)) {
      loop_.state_worker().note({.action = "oom-kill", .target = to_string(Target::of(*pod)), .reason = what});
      launcher_.notify(*pod, fmt::format("{}: {}", to_string(pod->name), what),
                       is_for_others ? "killedForOthers" : "killed");
    }
  }

  void take_policy(std::optional<Policy> policy) {
    if (policy) wanted_ = policy->host_workloads;
    inventory_.policy = std::move(policy);
    inventory_.policy_errors.clear();
  }

  void poll_policy() {
    if (!policy_file_ || std::exchange(polling_policy_, true)) return;
    loop_.state_worker().post([this](StateStore&) { return policy_file_->poll(Clock::now()); },
                              [this](const std::optional<PolicyFile::Reading>& reading) {
                                polling_policy_ = false;
                                if (reading) change_policy(*reading);
                              });
  }

  void change_policy(const PolicyFile::Reading& reading) {
    if (!reading) {
      inventory_.policy_errors = {reading.error().message};
      log::write_lines(log::Level::error, reading.error().message);
      log::warning("keeping the last good policy");
      return;
    }
    take_policy(*reading);
    log::info("{}", *reading ? fmt::format("loaded policy {}", (*reading)->name) : "the policy has been removed");
    named_.update(wanted_, inventory_.workloads);
    find_units();
    loop_.round();
  }

  void find_units() {
    std::vector<std::string> units = named_.units_to_find(wanted_);
    if (units.empty() || std::exchange(finding_units_, true)) return;
    loop_.state_worker().post_for_systemd(
        [units = std::move(units)](StateStore& store) { return NamedWorkloads::find_units(store, units); },
        [this](NamedWorkloads::UnitPlaces found) {
          finding_units_ = false;
          named_.learn(std::move(found));
          if (named_.update(wanted_, inventory_.workloads)) loop_.round();
        });
  }

  Loop& loop_;
  const AgentContext& context_ = loop_.context();
  Inventory& inventory_ = loop_.inventory();
  PoolLayout layout_;
  std::optional<PolicyFile> policy_file_;
  std::vector<HostWorkload> wanted_;  // By the policy, or by the last one.
  NamedWorkloads named_{context_.mounts, layout_};
  Launcher launcher_{loop_.state_worker(), layout_, inventory_.workloads, [this] {
                       find_pool();
                       loop_.round_at_once();
                     }};
  WaitingJobs queue_{launcher_, loop_.usage()};
  OomKills oom_kills_;
  std::shared_ptr<kernel::CgroupDir> outer_limit_;
  bool polling_policy_ = false;
  bool finding_units_ = false;
};

std::optional<Driver> driver_named(std::string_view name) {
  if (name == "auto") return std::nullopt;
  return name == to_string(Driver::systemd) ? Driver::systemd : Driver::cgroupfs;
}

}  // namespace

Result<> run_standalone(const AgentOptions& options) {
  // It would take the pods' values for its own leftovers, and undo them.
  if (StateDir::is_kubernetes_agents(options.state_dir)) {
    return fail(
        "state folder {} is a Kubernetes agent's; name another --state-dir, or if this is a node no longer, run "
        "`sublet restore` and delete cluster.db",
        quote(options.state_dir));
  }
  std::optional<PolicyFile> policy_file;
  if (options.policy_file) policy_file.emplace(*options.policy_file);
  const PolicyFile::Reading policy = policy_file ? policy_file->load() : Policy{};
  RETURN_IF_FAILED(policy);

  return run_agent(options, [&](Loop& loop, const QueryServer&) -> Result<std::unique_ptr<Platform>> {
    const AgentContext& context = loop.context();
    ASSIGN_OR_RETURN(const auto parent_cgroup,
                     choose_parent_cgroup(context.store, context.mounts, driver_named(options.cgroup_driver)));
    const PoolLayout layout{parent_cgroup, context.state.pool_name(), options.memory_capacity.has_value()};
    // Without a journal there are still the named workloads to guard, and the first `sublet run` makes the pool.
    const Result<> pool = options.dry_run ? Result<>{} : make_pool(context.store, layout);
    if (!context.store.journal.fault()) RETURN_IF_FAILED(pool);
    return std::make_unique<HostPlatform>(loop, layout, std::move(policy_file), *policy);
  });
}

}  // namespace sublet::agent
