#include "agent/loop.h"

#include <algorithm>

#include "strategies/memory/working_sets.h"

namespace sublet::agent {
namespace {

using Found = Platform::Found;

constexpr Duration kAfterOutsideWrite = 50ms;  // Lets the writer finish, and bounds the cost of a fight with one.
constexpr Duration kWhileDying = 50ms;

}  // namespace

Loop::Loop(const AgentContext& context, kernel::Machine machine, std::vector<Setting> inherited, Timing timing)
    : context_(context),
      timing_(std::move(timing)),
      state_worker_(context.loop, context.store, context.options.target_names()),
      sampler_(std::move(machine), context.mounts, inventory_),
      executor_(
          context.loop, state_worker_, std::move(inherited), [this] { round_after(0s); },
          [this] { round_after(kAfterOutsideWrite); }),
      evictor_(context.loop, state_worker_),
      reclaimer_(context.loop, state_worker_),
      background_reclaimer_(context.loop, state_worker_, true),
      memory_watch_(
          context.loop, state_worker_,
          [this](Instant now) { return sampler_.read_bounds(platform_->memory_limits(policy_in_force()), now); },
          [this] { round(); }) {
  const SourceContext for_sources{context.loop, context.options, inventory_, [this] { round_after(0s); }};
  for (const auto make : kSources) sources_.push_back(make(for_sources));
}

Result<> Loop::start(Platform& platform) {
  platform_ = &platform;
  state_.lending = history_.recall(context_.state);
  usage_.recall(context_.state);
  RETURN_IF_FAILED(platform.start());
  state_worker_.keep_repairing(std::bind_front(&Loop::records, this), [this] { round_after(0s); });
  round();
  return {};
}

void Loop::finish() {
  plugins_ = {};  // They may use the platform.
  platform_->stop();
  executor_.finish();
  history_.store(state_.lending);
  usage_.tick();
  usage_.store();
  state_worker_.finish(records());
}

Records Loop::records() const {
  Records all = platform_->records();
  all.settings = executor_.settings();
  return all;
}

void Loop::round_after(Duration delay) const {
  // Where every tick has a round, rounds are cheap. One that has stalled must not hold up those after it for long.
  const bool rests = inventory_.ticks_between_samples > 1 && !platform_->is_holding_a_start();
  timing_.round_within(rests ? std::max(delay, std::min(times_.rest_until() - timing_.now(), tick_period())) : delay);
}

void Loop::record_next_round(Recorder recorder) {
  recorders_.push_back(std::move(recorder));
  round_after(std::max<Duration>(recorded_at_ + tick_period() - timing_.now(), 0s));
}

const Plan& Loop::enacted() const {
  static const Plan kEmptyPlan;
  return last_.snapshot.node.has_foreign_agent() ? kEmptyPlan : last_.plan;
}

Found Loop::refresh(Instant now) {
  const Found found = platform_->refresh(now);
  const bool was_complete = std::exchange(is_complete_, found != Found::too_little);
  if (is_complete_ && !was_complete) sampler_.sample_cpu(now);  // Rates count from here.
  return found;
}

GroupUsage Loop::sample_groups(Instant now) {
  sampler_.sample_groups(now);
  auto usage = sampler_.group_usage();
  GroupUsage groups{usage[Target::root_group()], usage[Target::burstable_group()], usage[Target::best_effort_group()]};
  const Needs& needs = last_.plan.needs;
  if (!needs.wait_rise || needs.sample_soon || std::ranges::none_of(last_.snapshot.pods, &Pod::is_batch)) return groups;
  for (Workload& workload : inventory_.workloads.all()) {
    groups.rise_in_guaranteed_wait = std::max(groups.rise_in_guaranteed_wait, workload.rise_in_wait(now));
  }
  return groups;
}

void Loop::tick() {
  usage_.tick();
  platform_->tick();
  const Instant now = timing_.now();
  const Found found = refresh(now);
  if (found == Found::too_little) return;
  if (const int ticks = inventory_.ticks_between_samples; ticks > 1) {
    const GroupUsage groups = sample_groups(now);
    const Sampling sampling = sampling_for(last_.plan.needs, at_sample_, groups, last_.snapshot.node);
    if (++ticks_since_sample_ < ticks && sampling == Sampling::can_wait) {
      return found == Found::something_new ? run_round(now) : memory_watch_.look();
    }
    if (now - sampler_.cpu_sampled_at() < tick_period() / 2) return run_round(now);
    ticks_since_sample_ = sampling == Sampling::now_and_next_tick ? ticks - 1 : 0;
    at_sample_ = groups;
  }
  sampler_.sample_cpu(now);
  const Instant sampled = timing_.now();
  times_.add("read", sampled - now);
  run_round(sampled);
}

Snapshot Loop::measure(Instant now) {
  const Policy& policy = policy_in_force();
  Snapshot snapshot = sampler_.snapshot(policy, platform_->memory_limits(policy), now);
  snapshot.can_journal = !state_worker_.problem();
  for (const auto& source : sources_) source->fill(snapshot, policy, state_);
  platform_->describe(snapshot, policy);
  if (inventory_.policy) plugins_.advise(snapshot, policy);
  strategies::count_working_sets(snapshot, policy, state_.working_sets);
  return snapshot;
}

void Loop::round() {
  const Instant now = timing_.now();
  if (refresh(now) != Found::too_little) return run_round(now);
  for (const Recorder& recorder : std::exchange(recorders_, {})) recorder(nullptr);
}

void Loop::run_round(Instant now) {
  const std::vector<Recorder> recorders = std::exchange(recorders_, {});
  if (!recorders.empty()) recorded_at_ = now;
  Instant lap = now;
  const auto time_step = [&](std::string_view label) {
    const Instant began = std::exchange(lap, timing_.now());
    times_.add(label, lap - began);
  };
  last_ = {};  // So that two are never held at once.
  last_.snapshot = measure(now);
  time_step("read");
  std::shared_ptr<RecordedRound> recorded;
  if (!recorders.empty())
    recorded = std::make_shared<RecordedRound>(RoundInput{last_.snapshot, inventory_.policy, state_});
  strategies::Decision decision = strategies::decide(last_.snapshot, inventory_.policy, std::move(state_), time_step);
  last_.plan = std::move(decision.plan);
  state_ = std::move(decision.state);
  if (recorded) recorded->plan = last_.plan;
  for (const Recorder& recorder : recorders) recorder(recorded);

  if (inventory_.workloads.follow(last_.plan.needs.probes)) {
    if (refresh(now) == Found::too_little) return;
    round_after(0s);
  }
  if (!context_.options.dry_run) act(enacted());
  usage_.follow(last_.snapshot, inventory_);
  history_.note(last_.snapshot, state_.lending);
  if (last_.snapshot.node.cpu_used) plan_log_.update(last_.plan, last_.failures, context_.mounts.version, is_dry_run());
  platform_->publish();
  watch_memory();
  times_.end_round(now, timing_.now());
  const auto is_dying = [](const Pod& pod) { return pod.ending == Ending::killed || pod.ending == Ending::exiting; };
  if (std::ranges::any_of(last_.snapshot.pods, is_dying)) round_after(kWhileDying);
}

// The most urgent first.
void Loop::act(const Plan& plan) {
  const Locate locate = std::bind_front(&Inventory::cgroup_ref, &inventory_);
  if (platform_->act(plan, last_.snapshot.now)) round_at_once();  // To hurry the victims.
  executor_.apply(plan, locate);
  last_.failures = executor_.failures();
  for (Reclaimer* reclaimer : {&reclaimer_, &background_reclaimer_}) {
    reclaimer->apply(plan, locate);
    if (reclaimer->failure()) last_.failures.push_back(*reclaimer->failure());
  }

  std::vector<const kernel::CgroupDir*> watched;
  // To hear at once when the cgroup of a batch pod is made, and then its first child.
  for (const Pod& pod : last_.snapshot.pods) {
    if (!(pod.is_pending || pod.is_being_made) || !pod.may_be_batch() || !plan.needs.is_guarding) continue;
    const CgroupRef* parent = inventory_.cgroup_ref(pod.is_pending ? groups_above(pod).front() : Target::of(pod));
    if (parent == nullptr) continue;
    for (const auto& dir : parent->cgroup.dirs()) {
      if (dir) watched.push_back(dir.get());
    }
  }
  executor_.watch(std::move(watched));
}

void Loop::watch_memory() {
  const CgroupRef* root = inventory_.cgroup_ref(Target::root_group());
  memory_watch_.arm(policy_in_force().memory, root != nullptr ? root->cgroup.in(kernel::Hierarchy::memory) : nullptr,
                    last_.snapshot.node.memory.back().usable());
  memory_watch_.follow(last_.snapshot, last_.plan.needs.is_guarding && policy_in_force().memory.enabled);
}

}  // namespace sublet::agent
