#include "agent/host_loop.h"

#include <algorithm>

#include "agent/decide.h"
#include "agent/evictor.h"
#include "agent/explain.h"
#include "agent/history/historian.h"
#include "agent/latency/latency_source.h"
#include "agent/launcher.h"
#include "agent/memory_watch.h"
#include "agent/metrics.h"
#include "agent/named_workloads.h"
#include "agent/oom_kills.h"
#include "agent/reclaimer.h"
#include "agent/report.h"
#include "agent/sampler.h"
#include "agent/status.h"
#include "agent/tick.h"
#include "base/log.h"
#include "base/text.h"
#include "formats/objects.h"
#include "formats/parser.h"
#include "qos/strategies.h"

namespace sublet::agent {
namespace {

using formats::Tree;

constexpr Duration kFirstTick = 250ms;
constexpr Duration kAfterOutsideWrite = 50ms;  // Lets the writer finish, and bounds the cost of a fight with one.
constexpr Duration kWhileEnding = 50ms;

// Those in force, for `sublet snapshot`. An empty spec is the built-in policy.
Result<Tree> policies_document(const std::optional<PolicyFile>& file) {
  constexpr std::string_view kBuiltIn =
      "{apiVersion: sublet.io/v1alpha1, kind: QoSPolicy, metadata: {name: default}, spec: {}}";
  const auto documents = formats::parse_documents(file ? file->last_good_text() : kBuiltIn, "the policy");
  RETURN_IF_FAILED(documents);
  formats::Faults faults;
  Tree items = Tree::list();
  for (const formats::Object& object : formats::objects_in(*documents, "the policy", faults))
    items.push(object.field.tree());
  return Tree::map({{"items", items}});
}

class HostLoop {
 public:
  HostLoop(HostSetup setup, EventLoop& loop, kernel::Machine machine, std::vector<Setting> inherited)
      : setup_(std::move(setup)),
        clerk_(loop, setup_.books),
        sampler_(std::move(machine), setup_.mounts, setup_.layout, setup_.options.memory_capacity, workloads_),
        named_(setup_.mounts, setup_.layout),
        server_(loop, setup_.state, std::bind_front(&HostLoop::answer, this),
                [this](Caller caller) {
                  if (launcher_.forget(caller)) round_timer_.fire_within(0s);
                }),
        launcher_(clerk_, server_, setup_.layout, workloads_,
                  [this] {
                    find_pool();
                    round_timer_.fire_within(0s);
                  }),
        executor_(loop, clerk_, std::move(inherited), [this] { round_timer_.fire_within(0s); }),
        evictor_(loop, clerk_, std::bind_front(&Launcher::notify, &launcher_)),
        reclaimer_(loop, clerk_),
        memory_watch_(loop, clerk_, std::bind_front(&Sampler::read_bounds, &sampler_), [this] { round(); }),
        write_alarms_(loop, [this] { round_timer_.fire_within(kAfterOutsideWrite); }),
        round_timer_(loop, [this] { round(); }),
        tick_timer_(loop, [this] { tick(); }) {}

  HostLoop(const HostLoop&) = delete;
  HostLoop& operator=(const HostLoop&) = delete;

  ~HostLoop() {
    executor_.finish();
    historian_.store(carryover_.lending);
    clerk_.finish(records());
  }

  // Everything must be found before the first round, which would undo the values of whatever seemed to have gone.
  Result<> start() {
    Books& books = setup_.books;
    const auto launches = books.journal.launches();
    RETURN_IF_FAILED(launches);
    launcher_.inherit(*launches);
    if (const auto strays = find_strays(setup_.layout, *launches); !strays.empty()) {
      log::warning("taking on {} workloads that the journal has lost; their limits stay as they are", strays.size());
      launcher_.inherit(strays);
      std::ignore = books.journal.take(records());
    }
    named_.learn(NamedWorkloads::find_units(books, named_.units_to_find(named())));
    named_.update(named(), workloads_);
    carryover_.lending = historian_.recall(setup_.state);
    RETURN_IF_FAILED(server_.listen());
    auto http =
        serve_endpoints(setup_.loop, setup_.options,
                        {std::bind_front(&HostLoop::measure, this), std::bind_front(&HostLoop::problems, this)});
    RETURN_IF_FAILED(http);
    http_ = std::move(*http);

    log::info("agent started{}: cgroup {}, {} driver, pool at {}", setup_.options.dry_run ? " in dry run" : "",
              setup_.mounts.mode(), to_string(setup_.layout.home.driver),
              setup_.layout.root().paths[kernel::Hierarchy::memory]);
    clerk_.keep_mending(std::bind_front(&HostLoop::records, this), [this] { round_timer_.fire_within(0s); });
    sampler_.find_pool();
    arm_alarms();
    sampler_.find_enclosure();
    sampler_.sample_cpu(Clock::now());
    round();
    tick_timer_.fire_within(kFirstTick);
    return {};
  }

 private:
  [[nodiscard]] const Policy& in_force() const { return setup_.policy ? *setup_.policy : carryover_.guard; }
  [[nodiscard]] const std::vector<HostWorkload>& named() const { return in_force().host_workloads; }

  [[nodiscard]] Records records() const {
    const PoolLayout& layout = setup_.layout;
    Records records{executor_.settings(),
                    {layout.root(), layout.parent_of(PodClass::batch), layout.parent_of(PodClass::service)},
                    launcher_.launches()};
    std::erase_if(records.groups, std::not_fn(exists));
    if (!records.groups.empty()) records.home = layout.home;
    return records;
  }

  [[nodiscard]] std::vector<std::string> problems() const {
    return clerk_.problem() ? std::vector{*clerk_.problem()} : std::vector<std::string>{};
  }

  void arm_alarms() {
    const Site* pool = sampler_.group(Target::root_group());
    memory_watch_.arm(in_force().memory, pool != nullptr ? pool->cgroup.in(kernel::Hierarchy::memory) : nullptr,
                      setup_.options.memory_capacity);
  }

  void find_pool() {
    if (sampler_.find_pool()) arm_alarms();
  }

  void tick() {
    tick_timer_.fire_within(tick_period());
    if (const auto watched = setup_.watchdog.ensure_running(); !watched) log::error("{}", watched.error().message);
    if (!setup_.policy) forget_ended_batch();
    named_.update(named(), workloads_);
    sampler_.find_enclosure();
    sampler_.sample_cpu(Clock::now());
    report_oom_kills();
    round();
    launcher_.sweep();
    poll_policy();
    find_units();
  }

  // What the last policy named is batch only for the run that was under way.
  void forget_ended_batch() {
    std::erase_if(carryover_.guard.host_workloads, [&](const HostWorkload& each) {
      const auto found = workloads_.find({std::string(kNamedNamespace), each.name});
      return each.pod_class == PodClass::batch && (found == workloads_.end() || found->second.is_empty());
    });
  }

  void round() {
    const Policy& policy = in_force();
    snapshot_ = sampler_.snapshot(policy, Clock::now());
    latencies_.fill(snapshot_, policy);
    qos::count_working_sets(snapshot_, policy, carryover_.working_sets);
    Decision decision = decide(snapshot_, setup_.policy, std::move(carryover_));
    plan_ = std::move(decision.plan);
    carryover_ = std::move(decision.carryover);
    if (!setup_.options.dry_run) act();
    historian_.note(snapshot_, carryover_.lending);
    std::ranges::copy(named_.skips(), std::back_inserter(plan_.skips));
    plan_log_.update(plan_, setup_.mounts.version, setup_.options.dry_run);

    const bool takes_memory_back = in_force().memory.enabled;
    launcher_.release_waiting(executor_, takes_memory_back && !setup_.options.dry_run);
    if (std::ranges::any_of(workloads_, [](const auto& each) { return each.second.has_finished(); }))
      report_oom_kills();
    launcher_.retire_finished();
    memory_watch_.follow(snapshot_, takes_memory_back);
    for (const auto& [name, workload] : workloads_) {
      const Ending ending = workload.pod().ending;
      if (ending != Ending::no && ending != Ending::stuck) round_timer_.fire_within(kWhileEnding);
    }
  }

  [[nodiscard]] const Site* site(const Target& target) const {
    const auto found = workloads_.find(target.pod);
    return found != workloads_.end() ? &found->second.site() : sampler_.group(target);
  }

  void report_oom_kills() {
    const Site* parents[] = {sampler_.group(Target::best_effort_group()), sampler_.group(Target::burstable_group())};
    for (const auto& [pod, what] : oom_kills_.find_new(workloads_, parents)) {
      clerk_.note({.action = "oom-kill", .target = to_string(Target::of(*pod)), .reason = what});
      launcher_.notify(*pod, fmt::format("{}: {}", to_string(pod->name), what));
    }
  }

  // The most urgent first.
  void act() {
    const Locate locate = std::bind_front(&HostLoop::site, this);
    if (evictor_.apply(plan_, workloads_, snapshot_.now)) round_timer_.fire_within(0s);  // To hurry the victims.
    executor_.apply(plan_, locate);
    reclaimer_.apply(plan_, locate);
    write_alarms_.watch(executor_.managed_dirs());
    std::ranges::move(executor_.failures(), std::back_inserter(plan_.skips));
    if (reclaimer_.failure()) plan_.skips.push_back(*reclaimer_.failure());
  }

  void poll_policy() {
    if (!setup_.policy_file || std::exchange(polling_policy_, true)) return;
    clerk_.post([this](Books&) { return setup_.policy_file->poll(Clock::now()); },
                [this](const std::optional<PolicyFile::Reading>& reading) {
                  polling_policy_ = false;
                  if (reading) change_policy(*reading);
                });
  }

  void change_policy(const PolicyFile::Reading& reading) {
    policy_error_ = reading ? std::nullopt : std::optional(reading.error().message);
    if (!reading) {
      log::write_lines(log::Level::error, *policy_error_);
      log::warning("keeping the last good policy");
      return;
    }
    setup_.policy = *reading;
    log::info("{}",
              setup_.policy ? fmt::format("loaded policy {}", setup_.policy->name) : "the policy has been removed");
    named_.update(named(), workloads_);
    find_units();
    arm_alarms();
    round();
  }

  void find_units() {
    std::vector<std::string> units = named_.units_to_find(named());
    if (units.empty() || std::exchange(finding_units_, true)) return;
    clerk_.post_for_systemd(
        [units = std::move(units)](Books& books) { return NamedWorkloads::find_units(books, units); },
        [this](NamedWorkloads::UnitPlaces found) {
          finding_units_ = false;
          const std::size_t before = workloads_.size();
          named_.learn(std::move(found));
          named_.update(named(), workloads_);
          if (workloads_.size() != before) round();
        });
  }

  void answer(Caller caller, const Tree& request) {
    const std::string& what = request["request"].text;
    if (what == "run") return launcher_.launch(caller, request);
    if (what == "watch" && request["ended"].text == "true") report_oom_kills();
    if (what == "watch") return launcher_.watch(caller, request);
    if (what == "status") return server_.send(caller, status());
    if (what == "explain") {
      const Locate locate = std::bind_front(&HostLoop::site, this);
      return explain(
          {snapshot_, plan_, setup_.policy, locate, executor_, setup_.mounts.version, setup_.options.dry_run},
          request["pod"].text, clerk_, server_.responder(caller));
    }
    if (what == "policies") {
      return clerk_.post([this](Books&) { return policies_document(setup_.policy_file); }, server_.responder(caller));
    }
    if (what == "numa") return server_.refuse(caller, "a standalone agent places nothing; try `sublet numa plan`");
    if (what == "ping") return server_.send(caller, Tree::map());
    server_.refuse(caller, fmt::format("this agent does not know the request {}", quote(what)));
  }

  [[nodiscard]] Tree status() const {
    Tree status = begin_status({.node = snapshot_.node.name,
                                .dry_run = setup_.options.dry_run,
                                .cgroup_mode = setup_.mounts.mode(),
                                .driver = to_string(setup_.layout.home.driver),
                                .memory_events = memory_watch_.armed(),
                                .policy = setup_.policy,
                                .policy_file = setup_.options.policy_file,
                                .policy_error = policy_error_,
                                .problems = problems()});
    add_accounts(status, snapshot_, plan_.lendable);
    add_machine(status, snapshot_);
    Tree pods = Tree::list();
    for (const auto& [name, each] : workloads_) {
      // The last round knew more of it, unless it has come since.
      Pod pod = each.pod();
      if (const auto seen = std::ranges::find(snapshot_.pods, pod.uid, &Pod::uid); seen != snapshot_.pods.end()) {
        pod.usage.working_cache = seen->usage.working_cache;
        pod.latency = seen->latency;
      }
      pods.push(pod_document(pod, &each.site(), each.is_empty()));
    }
    status.add("pods", std::move(pods));
    add_activity(status, plan_, setup_.mounts.version, executor_, clerk_);
    return status;
  }

  void measure(Metrics& metrics) const {
    metrics.add_round(snapshot_, plan_, executor_, clerk_);
    metrics.add_policy(setup_.policy.has_value(), policy_error_ ? 1 : 0);
  }

  HostSetup setup_;
  Clerk clerk_;
  Historian historian_{clerk_};
  Workloads workloads_;
  Sampler sampler_;
  NamedWorkloads named_;
  LatencySource latencies_{setup_.loop};
  ControlServer server_;
  Launcher launcher_;
  Executor executor_;
  Evictor evictor_;
  OomKills oom_kills_;
  Reclaimer reclaimer_;
  MemoryWatch memory_watch_;
  kernel::WriteAlarms write_alarms_;
  Timer round_timer_;
  Timer tick_timer_;
  std::unique_ptr<HttpServer> http_;

  Snapshot snapshot_;
  Plan plan_;
  Carryover carryover_;
  PlanLog plan_log_;
  std::optional<std::string> policy_error_;
  bool polling_policy_ = false;
  bool finding_units_ = false;
};

}  // namespace

Result<> run_host_loop(HostSetup setup) {
  EventLoop& loop = setup.loop;
  auto machine = kernel::Machine::open();
  RETURN_IF_FAILED(machine);
  auto inherited = setup.books.journal.settings();
  RETURN_IF_FAILED(inherited);
  HostLoop host(std::move(setup), loop, std::move(*machine), std::move(*inherited));
  RETURN_IF_FAILED(host.start());
  loop.run();
  return {};
}

}  // namespace sublet::agent
