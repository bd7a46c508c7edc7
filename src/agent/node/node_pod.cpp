#include "agent/node/node_pod.h"

#include <algorithm>
#include <utility>

namespace sublet::agent {
namespace {

using kernel::Hierarchy;

constexpr Duration kMissingTooLong = 5s;
constexpr Duration kStuckAfter = 1s;
constexpr Duration kForgetKillAfter = 30s;
constexpr Duration kOverdueAfter = 30s;
constexpr Duration kLongestLag = 30s;  // Of the watch, behind the runtime.
constexpr Bytes kNegligibleMemory = 4_MiB;
constexpr Millicores kNegligibleCpu = 10_mcpu;

// On v1 the folders are made one after another, and it takes them all.
std::optional<Site> open_site(const std::optional<kernel::CgroupPaths>& paths) {
  const auto cgroup = paths ? kernel::Cgroup::open(*paths) : fail("it has no path");
  const auto is_there = [&](Hierarchy hierarchy) { return (*paths)[hierarchy].empty() || cgroup->in(hierarchy); };
  if (!cgroup || !std::ranges::all_of(std::array{Hierarchy::cpu, Hierarchy::cpuacct, Hierarchy::memory}, is_there)) {
    return std::nullopt;
  }
  return Site{*cgroup, kernel::unit_of((*paths)[Hierarchy::memory])};
}

}  // namespace

void NodePod::update(formats::PodObject object, std::string fault) {
  // A label can make a pod batch that was measured, by its annotation, in a static pod's cgroup.
  if (object.cgroup_uid != object_.cgroup_uid) forget_cgroups();
  object_ = std::move(object);
  fault_ = std::move(fault);
  note_deletion();
  std::erase_if(announced_, [&](const formats::RunningContainer& each) {
    const Site* found = site(each.name);
    return found == nullptr || found->cgroup.membership()->is_gone() ||
           std::ranges::count(object_.running, each.id, &formats::RunningContainer::id) > 0;
  });
  take_announced();
}

void NodePod::announce(const formats::RunningContainer& container) {
  if (std::ranges::count(object_.running, container.id, &formats::RunningContainer::id) > 0) return;
  std::erase_if(announced_, [&](const formats::RunningContainer& each) { return each.name == container.name; });
  announced_.push_back(container);
  take_announced();
}

void NodePod::expect_cpu_limit(const std::string& container, Millicores limit, Instant now) {
  resizes_[container] = {limit, now + kLongestLag};
}

void NodePod::take_announced() {
  for (const formats::RunningContainer& container : announced_) {
    std::erase_if(object_.running, [&](const formats::RunningContainer& each) { return each.name == container.name; });
    object_.running.push_back(container);
  }
  std::erase_if(containers_, [&](const auto& each) {
    return std::ranges::count(object_.running, each.second.id, &formats::RunningContainer::id) == 0;
  });
}

void NodePod::forget_cgroups() {
  site_.reset();
  containers_.clear();
  usage_ = {};
  kill_.reset();
}

void NodePod::orphan() {
  orphan_ = true;
  object_.pod.deleting = true;
  object_.pod.deletion_grace = 0s;
  note_deletion();
}

void NodePod::note_deletion() {
  if (!object_.pod.deleting) return;
  due_at_ = std::min(due_at_.value_or(Instant::max()), Clock::now() + object_.pod.deletion_grace);
}

Pod NodePod::describe(const Policy& policy, Instant now) const {
  Pod pod = under_policy(object_.pod, policy);
  pod.usage = usage_;
  for (Container& container : pod.containers) {
    const auto found = probe_ ? containers_.find(container.name) : containers_.end();
    if (found != containers_.end()) container.usage = found->second.usage;
    const auto resize = resizes_.find(container.name);
    std::optional<Millicores>& limit = container.own.limits.cpu;
    if (resize == resizes_.end() || now > resize->second.until || limit <= resize->second.limit) continue;
    if (pod.own.limits.cpu) *pod.own.limits.cpu -= *limit - resize->second.limit;
    limit = resize->second.limit;
  }
  pod.memory_scope = MemoryScope::kubepods;
  pod.eviction = now < request_until_ ? request_ : EvictionRequest::none;
  // Until the watch shows what grace it was given.
  const bool is_unseen = pod.eviction == EvictionRequest::accepted && !pod.deleting;
  if (is_unseen || pod.eviction == EvictionRequest::sent) pod.ending = Ending::terminating;
  pod.deleting = pod.deleting || is_unseen;
  if (due_at_ && now - *due_at_ > kOverdueAfter) {
    pod.ending = Ending::no;
    pod.eviction = EvictionRequest::overdue;
  }
  if (kill_) pod.ending = now - kill_->progress_at < kStuckAfter ? Ending::killed : Ending::stuck;
  return pod;
}

const Site* NodePod::site(const std::string& container) const {
  if (container.empty()) return site_ ? &*site_ : nullptr;
  const auto found = containers_.find(container);
  return found != containers_.end() ? &found->second.site : nullptr;
}

bool NodePod::misses_a_cgroup() const {
  return !orphan_ && (!site_ || (needs_containers() && containers_.size() < object_.running.size()));
}

bool NodePod::locate(const kernel::Kubepods& kubepods, Instant now) {
  const std::size_t before = containers_.size() + (site_ ? 1 : 0);
  if (misses_a_cgroup() && !site_) {
    site_ = open_site(kubepods.pod(*object_.pod.qos_class, object_.cgroup_uid));
    meter_ = {};
    sample_cpu(now);
  }
  if (misses_a_cgroup() && site_) {
    kernel::CgroupPaths parent = site_->cgroup.paths();
    // On v1 each takes a descriptor, and only a service's use is ever read.
    if (parent[Hierarchy::unified] != parent[Hierarchy::cpu]) parent[Hierarchy::unified].clear();
    if (object_.pod.may_be_batch()) parent[Hierarchy::cpuacct].clear();
    for (const auto& [name, id] : object_.running) {
      if (containers_.contains(name)) continue;
      if (auto found = open_site(kernel::find_container(parent, id))) {
        sample(containers_.insert({name, {id, *found}}).first->second, now);
      }
    }
  }
  const bool missed = misses_a_cgroup() && !object_.running.empty() && !object_.pod.deleting;
  missing_since_ = missed ? std::optional(missing_since_.value_or(now)) : std::nullopt;
  return containers_.size() + (site_ ? 1 : 0) > before;
}

void NodePod::add_skips(std::vector<Skip>& skips, Instant now) const {
  const Pod& pod = object_.pod;
  if (!fault_.empty()) skips.push_back({Target::of(pod), std::nullopt, fault_, Skip::Kind::failed});
  if (!missing_since_ || now - *missing_since_ < kMissingTooLong) return;
  const auto report = [&](const Target& target) {
    skips.push_back(
        {target, std::nullopt, fmt::format("the cgroup of {} cannot be found", to_string(target)), Skip::Kind::failed});
  };
  if (!site_) return report(Target::of(pod));
  for (const auto& [name, id] : object_.running) {
    if (!containers_.contains(name)) report({Target::Kind::container, pod.name, name});
  }
}

bool NodePod::follow(std::optional<Probe> probe) {
  const auto wants = [](const std::optional<Probe>& of) {
    return std::tuple(of.has_value(), of && of->cpu, of ? of->memory_from : std::nullopt);
  };
  if (wants(probe) == wants(probe_)) return false;
  probe_ = std::move(probe);
  if (!needs_containers()) containers_.clear();
  for (auto& [name, container] : containers_) {
    container.meter = {};
    container.usage = {};
    sample(container, Clock::now());
  }
  return true;
}

std::vector<std::string> NodePod::take_new_faults() {
  std::vector<std::string> faults = object_.pod.annotated ? object_.pod.annotated->faults : std::vector<std::string>{};
  const std::vector<std::string> reported = std::exchange(reported_faults_, faults);
  std::erase_if(faults, [&](const std::string& fault) { return std::ranges::count(reported, fault) > 0; });
  return faults;
}

void NodePod::open_for_batch(const kernel::CgroupPaths& top) {
  if (!site_) return;
  site_->cgroup.open_in(Hierarchy::pids, top);
  site_->cgroup.open_in(Hierarchy::blkio, top);
}

void NodePod::open_io_of_containers(const kernel::CgroupPaths& top) {
  for (auto& [name, container] : containers_) container.site.cgroup.open_in(Hierarchy::blkio, top);
}

void NodePod::open_cpusets(const kernel::Kubepods& kubepods, const kernel::CgroupPaths& top, bool of_containers,
                           Instant now) {
  if (!std::exchange(confines_containers_, of_containers) && of_containers) locate(kubepods, now);
  if (of_containers) {
    for (auto& [name, container] : containers_) container.site.cgroup.open_in(Hierarchy::cpuset, top);
  } else if (site_) {
    site_->cgroup.open_in(Hierarchy::cpuset, top);
  }
}

void NodePod::close_cpusets() {
  confines_containers_ = false;
  if (!needs_containers()) containers_.clear();
  for (auto& [name, container] : containers_) container.site.cgroup.close_in(Hierarchy::cpuset);
  if (site_) site_->cgroup.close_in(Hierarchy::cpuset);
}

CpuSet NodePod::read_exclusive_cpus(const kernel::CgroupPaths& top, const CpuSet& all) {
  if (!site_ || object_.pod.qos_class != QosClass::guaranteed || object_.whole_cpus.empty()) return {};
  return exclusive_.read(object_, site_->cgroup.path_in(Hierarchy::cpuset, top), all);
}

void NodePod::sample(FoundContainer& container, Instant now) const {
  container.usage.memory = container.usage.cache = std::nullopt;  // The next snapshot reads them, if it needs them.
  if (!probe_ || !probe_->cpu) return;
  container.meter.record(kernel::read_counters(container.site.cgroup, kernel::Waiting::no), now, container.usage);
}

void NodePod::sample_memory_of_containers() {
  if (!probe_ || !probe_->memory_from || usage_.is_below(*probe_->memory_from)) return;
  for (auto& [name, container] : containers_) {
    if (container.usage.memory) continue;
    if (const auto use = kernel::read_memory_use(*container.site.cgroup.in(Hierarchy::memory))) {
      container.usage.memory = use->used;
      container.usage.cache = use->cache;
    }
  }
}

void NodePod::sample_cpu(Instant now) {
  if (!site_ || !meter_.is_due(now)) return;
  for (auto& [name, container] : containers_) sample(container, now);
  using kernel::Waiting;
  Waiting waiting = !object_.pod.is_batch() || (probe_ && probe_->memory_from) ? Waiting::if_cheap : Waiting::no;
  if (object_.pod.pod_class == PodClass::service) {
    waiting = usage_.cpu >= kNegligibleCpu ? Waiting::yes : Waiting::if_cheap;
  }
  kernel::Counters counters = kernel::read_counters(site_->cgroup, waiting);
  // Time under a container's own quota looks like waiting too, and is counted only on the container.
  for (const auto& [name, container] : containers_) {
    if (!waits_under_limit_ || !counters.throttled) break;
    *counters.throttled += kernel::read_throttled_time(*container.site.cgroup.in(Hierarchy::cpu)).value_or(0s);
  }
  meter_.record(counters, now, usage_);
  sampled_at_ = now;
  const std::size_t summed = waits_under_limit_ ? containers_.size() : 0;
  if (std::exchange(containers_summed_, summed) != summed) usage_.throttled.reset();  // The total has jumped.
  if (usage_.cpu_wait > 1_pct && object_.pod.has_cpu_limit) {
    waits_under_limit_ = true;
  }
}

BasisPoints NodePod::rise_in_wait(Instant now) {
  const Pod& pod = object_.pod;
  if (!site_ || pod.qos_class != QosClass::guaranteed || pod.pod_class != PodClass::service) return {};
  const auto total = kernel::read_cpu_wait(site_->cgroup);
  const auto before = std::exchange(wait_read_, total ? std::optional(std::pair(now, *total)) : std::nullopt);
  if (!before || !total || now <= before->first) return {};
  const BasisPoints wait{scale((*total - before->second).count(), (100_pct).count, (now - before->first).count())};
  return wait - usage_.cpu_wait.value_or(0_pct) - usage_.throttled.value_or(0_pct);
}

void NodePod::sample_disks(const kernel::CgroupPaths* top, Instant now) {
  if (!site_ || sampled_at_ != now) return;
  const bool are_wanted = top != nullptr && (object_.pod.may_be_batch() || usage_.io_stall != 0_pct);
  if (are_wanted) site_->cgroup.open_in(Hierarchy::blkio, *top);
  meter_.record_disks(site_->cgroup, are_wanted, usage_);
}

void NodePod::sample_memory(Instant now) {
  if (!site_) return;
  const kernel::CgroupDir& dir = *site_->cgroup.in(Hierarchy::memory);
  const auto use = meter_.record_memory(&dir, now, usage_);
  if (!use && dir.is_gone()) forget_cgroups();
  sample_memory_of_containers();
  if (!use || !kill_) return;

  if (use->used < kill_->least) kill_ = Kill{now, use->used};
  // The kubelet starts a killed container again, and the new one owes nothing.
  const Duration still_for = now - kill_->progress_at;
  const bool lives_again = use->used > kill_->least + kNegligibleMemory;
  if (still_for >= kForgetKillAfter || (still_for >= kStuckAfter && (lives_again || use->used < kNegligibleMemory))) {
    kill_.reset();
  }
}

void NodePod::note_request(EvictionRequest request, Instant until) {
  request_ = request;
  request_until_ = until;
}

void NodePod::note_kill(Instant now) { kill_ = Kill{now, usage_.memory.value_or(Bytes{})}; }

}  // namespace sublet::agent
