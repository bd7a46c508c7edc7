#include "objects/pod_reader.h"

#include <algorithm>
#include <utility>

#include "base/quantity.h"
#include "base/text.h"
#include "objects/amounts_reader.h"
#include "objects/hints_reader.h"
#include "objects/numa/claim_reader.h"
#include "objects/pod_totals.h"
#include "objects/selector_reader.h"

namespace sublet {
namespace {

constexpr std::string_view kMirrorAnnotation = "kubernetes.io/config.mirror";

Resources first_given(const Resources& a, const Resources& b) {
  return {a.cpu ? a.cpu : b.cpu, a.memory ? a.memory : b.memory};
}

Resources sum_of(const Resources& a, const Resources& b) {
  Resources sum = first_given(a, b);
  if (a.cpu && b.cpu) *sum.cpu += *b.cpu;
  if (a.memory && b.memory) *sum.memory += *b.memory;
  return sum;
}

// A pod that asks under both names has its place under both, and can use the sum.
Resources lent(const Field& list) {
  return sum_of(read_lent_amounts(list, NameSet::batch), read_lent_amounts(list, NameSet::reclaimed));
}

// A missing request defaults to the limit, as in the API server.
Demand read_demand(const Field& resources, auto read) {
  const Resources limits = read(resources["limits"]);
  return {first_given(read(resources["requests"]), limits), limits};
}

struct Peaks {
  Peak<Millicores> cpu;
  Peak<Bytes> memory;

  void add(const Resources& resources, bool keeps_running) {
    cpu.add(resources.cpu, keeps_running);
    memory.add(resources.memory, keeps_running);
  }
  [[nodiscard]] Resources as_request() const { return {cpu.as_request(), memory.as_request()}; }
  [[nodiscard]] Resources as_limit() const { return {cpu.as_limit(), memory.as_limit()}; }
};

// Gives the lent limits of its containers.
std::map<std::string, Resources> read_resources(const Field& spec, Pod& pod) {
  std::map<std::string, Resources> by_container;
  Peaks reserved;
  Peaks limits;
  QosRule qos;
  ByNameSet<Peaks> lent_requests;
  Peaks lent_limits;
  const Demand whole = read_demand(spec["resources"], read_amounts);
  const auto read_container = [&](const Field& field, bool keeps_running) {
    Container container{field["name"].required("name: app").parsed(parse_object_name).value_or(""),
                        read_demand(field["resources"], lent)};
    container.lent.limits = without_zeros(container.lent.limits);
    if (container.lent.limits != Resources{}) by_container[container.name] = container.lent.limits;
    const Demand own = read_demand(field["resources"], read_amounts);
    pod.has_cpu_limit = pod.has_cpu_limit || own.limits.cpu > Millicores{};
    container.own = {first_given(own.requests, whole.requests),
                     first_given(without_zeros(own.limits), without_zeros(whole.limits))};
    qos.add(own);
    reserved.add(own.requests, keeps_running);
    limits.add(without_zeros(own.limits), keeps_running);
    lent_limits.add(container.lent.limits, keeps_running);
    for (const NameSet names : kNameSets) {
      const auto read = [&](const Field& list) { return read_lent_amounts(list, names); };
      lent_requests[names].add(read_demand(field["resources"], read).requests, keeps_running);
    }
    if (keeps_running && own.requests.memory <= Bytes{}) pod.all_request_memory = false;
    if (keeps_running) pod.containers.push_back(std::move(container));
  };
  for (const Field& field : spec["initContainers"].items()) {
    read_container(field, field["restartPolicy"].text() == "Always");
  }
  for (const Field& field : spec["containers"].items()) read_container(field, true);

  const Field overhead = spec["overhead"];
  pod.reserved =
      sum_of(first_given(read_amounts(spec["resources"]["requests"]), reserved.as_request()), read_amounts(overhead));
  const auto borrowed = [&](NameSet names) {
    return sum_of(lent_requests[names].as_request(), read_lent_amounts(overhead, names));
  };
  pod.reclaimed = borrowed(NameSet::reclaimed);
  pod.lent = {sum_of(borrowed(NameSet::batch), pod.reclaimed),
              plus(plus(lent_limits.as_limit(), read_amounts(overhead)), lent(overhead))};

  pod.limits = first_given(without_zeros(whole.limits), limits.as_limit());
  pod.own = {pod.reserved, plus(pod.limits, read_amounts(overhead))};
  pod.shares_memory_limit = whole.limits.memory > Bytes{};
  pod.qos_class = qos.result(whole);
  return by_container;
}

// The status keeps the CPU that a container runs with, until a resize has gone through.
bool is_resizing(const Field& containers, const Field& status) {
  return std::ranges::any_of(containers.items(), [&](const Field& container) {
    if (!status["resources"] || container["name"].text() != status["name"].text()) return false;
    // The kubelet reports the least that the kernel takes in place of anything smaller.
    const auto cpu = [](const Field& of, const char* kind) {
      return std::max(read_amounts(of["resources"][kind]).cpu.value_or(Millicores{}), kLeastCpuLimit);
    };
    return cpu(container, "requests") != cpu(status, "requests") ||
           (read_amounts(container["resources"]["limits"]).cpu > Millicores{} &&
            cpu(container, "limits") != cpu(status, "limits"));
  });
}

// Gives what it took off.
template <class Quantity>
Quantity lower_to(std::optional<Quantity>& wanted, std::optional<Quantity> running) {
  if (!wanted || running <= Quantity{} || *running >= *wanted) return {};
  return *std::exchange(wanted, running) - *running;
}

// A rise counts once the kubelet has applied it, and a cut at once: burst and protection must be out of its way.
void hold_to_running(Pod& pod, const Field& status, const Field& whole) {
  const auto container = std::ranges::find(pod.containers, status["name"].text(), &Container::name);
  if (container == pod.containers.end()) return;
  for (const auto& [part, name] : {std::pair{&Demand::requests, "requests"}, {&Demand::limits, "limits"}}) {
    const Resources running = read_amounts(status["resources"][name]);
    Resources& of_pod = pod.own.*part;
    const Millicores cpu = lower_to((container->own.*part).cpu, running.cpu);
    const Bytes memory = lower_to((container->own.*part).memory, running.memory);
    if (of_pod.cpu && !whole[name]["cpu"]) *of_pod.cpu -= cpu;
    if (of_pod.memory && !whole[name]["memory"]) *of_pod.memory -= memory;
  }
}

void read_statuses(const Field& spec, const Field& containers, const Field& statuses, PodObject& read) {
  for (const Field& status : statuses.items()) {
    read.failures.restarts += status["restartCount"].integer(0, std::numeric_limits<std::int32_t>::max()).value_or(0);
    for (const Field& end : {status["state"]["terminated"], status["lastState"]["terminated"]}) {
      const std::string ended = end["containerID"].text().value_or("");
      if (end["reason"].text() == "OOMKilled") {
        read.failures.oom_kills.insert(ended);
      } else if (end["exitCode"].text() == "137") {
        read.failures.sigkills.insert(ended);
      }
    }
    if (!status["state"]["running"]) continue;
    const std::string id = status["containerID"].text().value_or("");  // "containerd://5f3a..."
    read.running.push_back({status["name"].text().value_or(""), id.substr(id.rfind('/') + 1)});
    read.pod.resizing = read.pod.resizing || is_resizing(containers, status);
    hold_to_running(read.pod, status, spec["resources"]);
  }
}

void read_whole_cpus(const Field& containers, PodObject& read) {
  if (read.pod.qos_class != QosClass::guaranteed) return;
  for (const Field& container : containers.items()) {
    const std::int64_t milli = read_demand(container["resources"], read_amounts).requests.cpu.value_or(0_mcpu).count;
    if (milli > 0 && milli % 1000 == 0) read.whole_cpus[container["name"].text().value_or("")] = milli / 1000;
  }
}

// Anybody can write the annotation. So it never leads batch to a cgroup, and the agent ignores one that names another
// pod.
std::string cgroup_uid_of(const Pod& pod, const Field& metadata) {
  const std::string hash = metadata["annotations"][kMirrorAnnotation].text().value_or("");
  return !pod.may_be_batch() && is_alphanumeric_or(hash, "-") ? hash : pod.uid;
}

Duration read_seconds(const Field& field, std::int64_t otherwise) {
  constexpr std::int64_t kAsGoodAsForEver = std::numeric_limits<std::int32_t>::max();
  return 1s *
         std::min(field.integer(0, std::numeric_limits<std::int64_t>::max()).value_or(otherwise), kAsGoodAsForEver);
}

void read_controller(const Field& metadata, PodObject& read) {
  for (const Field& owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].boolean() != true) continue;
    read.pod.owner = owner["uid"].text().value_or(text_of(owner["name"]));
    if (owner["apiVersion"].text() == "batch/v1" && owner["kind"].text() == "Job") read.job = text_of(owner["name"]);
    return;
  }
}

}  // namespace

PodName read_pod_name(const Field& object) {
  const Field metadata = object["metadata"];
  return {metadata["namespace"].parsed(parse_object_name).value_or("default"),
          metadata["name"].required("name: web").parsed(parse_object_name).value_or("")};
}

PodObject read_pod(const Field& object) {
  using Int32 = std::numeric_limits<std::int32_t>;
  const Field metadata = object["metadata"];
  const Field spec = object["spec"];
  Pod pod{.name = read_pod_name(object)};
  pod.uid = metadata["uid"].text().value_or(to_string(pod.name));
  pod.priority = static_cast<std::int32_t>(spec["priority"].integer(Int32::min(), Int32::max()).value_or(0));
  pod.grace_period = read_seconds(spec["terminationGracePeriodSeconds"], 30);
  pod.deleting = static_cast<bool>(metadata["deletionTimestamp"]);
  pod.deletion_grace = read_seconds(metadata["deletionGracePeriodSeconds"], 0);
  auto lent_limits = read_resources(spec, pod);
  pod.hints = read_hints(metadata);
  pod.labels = std::make_shared<const Labels>(read_labels(object));
  pod.pod_class = classify(pod, {});
  pod.is_static = static_cast<bool>(metadata["annotations"][kMirrorAnnotation]);

  const Field status = object["status"];
  pod.reports_weight = static_cast<bool>(status["resources"]);
  pod.address = status["podIP"].text().value_or("");
  if (const auto given = status["qosClass"].one_of({"Guaranteed", "Burstable", "BestEffort"})) {
    pod.qos_class = static_cast<QosClass>(*given);
  }
  PodObject read{pod, spec["nodeName"].text().value_or(""), status["phase"].text().value_or(""),
                 cgroup_uid_of(pod, metadata)};
  read_controller(metadata, read);
  read.lent_limits = std::move(lent_limits);
  read_statuses(spec, spec["initContainers"], status["initContainerStatuses"], read);
  read_statuses(spec, spec["containers"], status["containerStatuses"], read);
  read.failures.is_evicted = status["reason"].text() == "Evicted";
  read_whole_cpus(spec["initContainers"], read);
  read_whole_cpus(spec["containers"], read);
  read.pod.claim = read_numa_claim(object, read);
  return read;
}

FieldMask pod_mask() {
  const std::vector<FieldMask> container{{"name"}, {"restartPolicy"}, {"resources"}};
  const FieldMask end{"terminated", {{"reason"}, {"exitCode"}, {"containerID"}}};
  const std::vector<FieldMask> status{
      {"name"}, {"containerID"}, {"resources"}, {"restartCount"}, {"state", {{"running"}, end}}, {"lastState", {end}}};
  std::vector<FieldMask> annotations = hint_annotations();
  annotations.insert(
      annotations.end(),
      {{kMirrorAnnotation}, {kBurstAnnotation}, {kMemoryAnnotation}, {kUnusedAnnotations[0]}, {kUnusedAnnotations[1]}});
  return {"",
          {{"metadata",
            {{"name"},
             {"namespace"},
             {"ownerReferences", {{"uid"}, {"controller"}, {"apiVersion"}, {"kind"}, {"name"}}},
             {"uid"},
             {"labels"},
             {"creationTimestamp"},
             {"deletionTimestamp"},
             {"deletionGracePeriodSeconds"},
             {"annotations", annotations}}},
           {"spec",
            {{"priority"},
             {"terminationGracePeriodSeconds"},
             {"resources"},
             {"overhead"},
             {"initContainers", container},
             {"containers", container}}},
           {"status",
            {{"phase"},
             {"reason"},
             {"qosClass"},
             {"podIP"},
             {"resources", {{"requests"}}},
             {"initContainerStatuses", status},
             {"containerStatuses", status}}}}};
}

Resources read_node_metrics(const Field& object) { return read_amounts(object["usage"]); }

Resources read_pod_metrics(const Field& object) {
  Peaks sum;
  for (const Field& container : object["containers"].items()) sum.add(read_amounts(container["usage"]), true);
  return sum.as_limit();
}

}  // namespace sublet
