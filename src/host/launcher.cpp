#include "host/launcher.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "kernel/cgroup/processes.h"

namespace sublet::agent {
namespace {

constexpr std::size_t kNoticesKept = 256;

PodName pod_name(const std::string& name) { return {std::string(kLaunchedNamespace), name}; }

// Returns those that are still there.
std::vector<Launch> remove_all(StateStore& store, std::vector<Launch> launches) {
  std::erase_if(launches, [&](const Launch& launch) {
    if (!remove_if_empty(store.systemd, launch.group).value_or(false)) return false;
    const auto lock_journal = store.lock_journal();
    return store.journal.forget(launch).has_value();
  });
  return launches;
}

}  // namespace

Result<Launch> read_launch(const Tree& request) {
  const auto pod_class = parse_pod_class(request["class"].text);
  Launch launch{request["uid"].text,
                request["name"].text,
                pod_class.value_or(PodClass::system),
                {request["cpuMilli"].amount<Millicores>(), request["memoryBytes"].amount<Bytes>()}};
  if (!is_workload_name(launch.uid)) return fail("{} is not a valid uid", quote(launch.uid));
  if (!is_workload_name(launch.name)) return fail("{} is not a valid name; {}", quote(launch.name), kWorkloadNameRule);
  if (launch.pod_class == PodClass::system) return fail("the class must be service or batch");
  if (launch.resources.cpu.value_or(1_mcpu).count <= 0 || launch.resources.memory.value_or(1_MiB).count <= 0) {
    return fail("CPU and memory must be above zero");
  }
  return launch;
}

Launcher::Launcher(StateWorker& state_worker, PoolLayout layout, Workloads& workloads, Callback placed)
    : state_worker_(state_worker), layout_(std::move(layout)), workloads_(workloads), placed_(std::move(placed)) {}

void Launcher::inherit(const std::vector<Launch>& launches) {
  for (const Launch& launch : launches) {
    if (!make_room_for(launch) || !add(launch)) retired_.push_back(launch);
  }
}

std::vector<Launch> Launcher::launches() const {
  std::vector<Launch> launches = retired_;
  for (const auto& [name, launch] : running_) launches.push_back(launch);
  return launches;
}

StandaloneWorkload* Launcher::workload_of(const std::string& name) const {
  return find_standalone(workloads_, pod_name(name));
}

Result<> Launcher::add(const Launch& launch) {
  ASSIGN_OR_RETURN(const auto cgroup, kernel::Cgroup::open(launch.group.paths, kernel::kHostHierarchies));
  const PodName name = pod_name(launch.name);
  workloads_.add(to_string(name),
                 std::make_unique<StandaloneWorkload>(Pod{name, launch.uid, launch.pod_class}, launch.resources,
                                                      CgroupRef{cgroup, launch.group.unit}));
  running_[launch.name] = launch;
  return {};
}

Result<> Launcher::make_room_for(const Launch& launch) {
  const auto namesake = running_.find(launch.name);
  // The same uid is the same client, asking again because the last agent died before it answered.
  const bool another = namesake != running_.end() && namesake->second.uid != launch.uid;
  if (placing_.contains(launch.name) || (another && workload_of(launch.name)->is_populated())) {
    return fail("a workload named {} is already running; choose another --name", quote(launch.name));
  }
  if (another) retire(launch.name);
  if (running_.size() + placing_.size() >= kMostLaunches)
    return fail("the limit of {} workloads is reached", kMostLaunches);
  return {};
}

bool Launcher::has_placed(const Launch& launch) const {
  return running_.contains(launch.name) && running_.at(launch.name).uid == launch.uid;
}

void Launcher::launch(Caller caller, Launch launch, const Respond& respond) {
  if (const auto room = make_room_for(launch); !room) return respond(std::unexpected(room.error()));
  if (caller.pid <= 0) return respond(fail("the agent cannot see this process from its PID namespace"));
  const auto earlier = running_.find(launch.name);
  launch.group = earlier != running_.end() ? earlier->second.group : layout_.group_of(launch);
  placing_[launch.name] = launch.pod_class == PodClass::batch ? launch.resources.memory.value_or(Bytes{}) : Bytes{};
  state_worker_.post_for_systemd(
      [layout = layout_, launch, pid = caller.pid, process = std::make_shared<Fd>(kernel::open_process(caller.pid))](
          StateStore& store) { return place(store, layout, launch, pid, *process); },
      [this, respond, launch](Result<> placed) {
        placing_.erase(launch.name);
        if (placed) placed = add(launch);
        if (!placed) {
          log::warning("could not place {}: {}", to_string(pod_name(launch.name)), placed.error().message);
          retired_.push_back(launch);
          return respond(std::unexpected(placed.error()));
        }
        log::info("placed {} as {}", to_string(pod_name(launch.name)), to_string(launch.pod_class));
        waiting_.emplace_back(respond, Target{Target::Kind::pod, pod_name(launch.name)});
        placed_();
      });
}

void Launcher::release_waiting(const Executor& executor, bool evicting) {
  if (waiting_.empty() || executor.is_working_on(Target::root_group()) ||
      executor.is_working_on(Target::best_effort_group())) {
    return;
  }
  std::erase_if(waiting_, [&](const auto& waiter) {
    const auto& [respond, target] = waiter;
    if (executor.is_working_on(target)) return false;
    Tree warnings = Tree::list();
    for (const Skip& failure : executor.failures()) {
      if (failure.target == target || failure.target.kind < Target::Kind::pod) warnings.push(failure.reason);
    }
    const Workload* workload = workload_of(target.pod.name);
    const bool expendable = evicting && workload != nullptr && workload->pod().is_batch();
    respond(Tree::map({{"pod", to_string(target.pod)}, {"expendable", expendable}, {"warnings", warnings}}));
    return true;
  });
}

void Launcher::watch(Caller caller, const Tree& request, const Respond& respond) {
  const std::string& uid = request["uid"].text;
  watchers_[caller.connection] = {uid, respond};
  Tree missed = Tree::map({{"notice", Tree()}});
  for (const auto& [about, notice] : notices_) {
    if (about != uid) continue;
    for (const Tree& part : notice.children) missed.set(part.key, part);
  }
  missed.add("ending", std::ranges::any_of(running_, [&](const auto& each) {
               return each.second.uid == uid && workload_of(each.first)->departure() &&
                      workload_of(each.first)->is_populated();
             }));
  respond(missed);
}

void Launcher::notify(const Pod& pod, const std::string& text, std::string_view kind) {
  const Tree notice = Tree::map({{"notice", text}, {kind, true}});
  for (const auto& [connection, watcher] : watchers_) {
    if (watcher.first == pod.uid) watcher.second(notice);
  }
  notices_.emplace_back(pod.uid, notice);
  if (notices_.size() > kNoticesKept) notices_.pop_front();
}

bool Launcher::forget(Caller caller) { return watchers_.erase(caller.connection) > 0; }

void Launcher::retire(const std::string& name) {
  const StandaloneWorkload& workload = *workload_of(name);
  log::info("{} {}", to_string(pod_name(name)),
            workload.departure()       ? "has been ended"
            : workload.oom_kills() > 0 ? "has ended, after a kill by the kernel"
                                       : "has finished");
  workloads_.remove(to_string(pod_name(name)));
  retired_.push_back(std::move(running_.extract(name).mapped()));
}

void Launcher::retire_finished() {
  std::vector<std::string> finished;
  for (const auto& [name, launch] : running_) {
    if (workload_of(name)->has_finished() && !placing_.contains(name)) finished.push_back(name);
  }
  for (const std::string& name : finished) retire(name);
  if (!finished.empty()) sweep();
}

void Launcher::sweep() {
  if (retired_.empty()) return;
  state_worker_.post_for_systemd(
      [launches = std::exchange(retired_, {})](StateStore& store) { return remove_all(store, launches); },
      [this](const std::vector<Launch>& left) { retired_.insert(retired_.end(), left.begin(), left.end()); });
}

}  // namespace sublet::agent
