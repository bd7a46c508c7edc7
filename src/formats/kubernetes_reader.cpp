#include "formats/kubernetes_reader.h"

#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"
#include "formats/selector_reader.h"

namespace sublet::formats {
namespace {

constexpr std::string_view kClassLabel = "sublet.io/class";
constexpr std::string_view kMirrorAnnotation = "kubernetes.io/config.mirror";
constexpr std::int32_t kSystemCriticalPriority = 2'000'000'000;

Result<std::string> parse_object_name(std::string_view text) {
  if (text.size() <= 253 && is_alphanumeric_or(text, ".-")) return std::string(text);
  return fail(R"({} is not a Kubernetes name; use up to 253 letters, digits, "." and "-")", quote(text));
}

// An extended resource is a count, and this one counts millicores. The scheduler rounds a fraction up.
std::optional<Millicores> read_batch_cpu(const Field& field) {
  const auto thousandths = field.parsed(parse_kubernetes_cpu);
  if (!thousandths) return std::nullopt;
  if (thousandths->count % 1000 != 0) {
    field.fault(fmt::format("{} is not a whole number of millicores; did you mean \"{}\"?", quote(*field.text()),
                            thousandths->count));
  }
  return (*thousandths + 999_mcpu) / 1000;
}

Resources ordinary(const Field& list) {
  return {list["cpu"].parsed(parse_kubernetes_cpu), list["memory"].parsed(parse_kubernetes_memory)};
}

Resources lent(const Field& list) {
  return {read_batch_cpu(list[kBatchCpu]), list[kBatchMemory].parsed(parse_kubernetes_memory)};
}

Resources first_given(const Resources& a, const Resources& b) {
  return {a.cpu ? a.cpu : b.cpu, a.memory ? a.memory : b.memory};
}

// A missing request defaults to the limit, as in the API server.
Demand read_demand(const Field& resources, Resources (*read)(const Field&)) {
  const Resources limits = read(resources["limits"]);
  return {first_given(read(resources["requests"]), limits), limits};
}

// One resource over a pod's life: sidecars add to all that starts after them, and other init containers run alone.
template <class Quantity>
class Peak {
 public:
  void add(std::optional<Quantity> amount, bool keeps_running) {
    all_given_ = all_given_ && amount;
    if (!amount) return;
    peak_ = std::max(peak_.value_or(Quantity{}), running_ + *amount);
    if (keeps_running) running_ += *amount;
  }

  [[nodiscard]] std::optional<Quantity> as_request() const { return peak_; }
  [[nodiscard]] std::optional<Quantity> as_limit() const { return all_given_ ? peak_ : std::nullopt; }

 private:
  Quantity running_;
  std::optional<Quantity> peak_;
  bool all_given_ = true;
};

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

// To Kubernetes, a limit of zero is no limit.
Resources without_zeros(Resources limits) {
  if (limits.cpu == Millicores{}) limits.cpu.reset();
  if (limits.memory == Bytes{}) limits.memory.reset();
  return limits;
}

// The API server's rule, for a manifest that has not been through it.
class QosRule {
 public:
  void add(const Demand& demand) {
    const Resources requests = without_zeros(demand.requests);
    const Resources limits = without_zeros(demand.limits);
    asks_ = asks_ || requests != Resources{} || limits != Resources{};
    exact_ = exact_ && limits.cpu && limits.memory && requests == limits;
  }
  [[nodiscard]] QosClass result() const {
    return !asks_ ? QosClass::best_effort : exact_ ? QosClass::guaranteed : QosClass::burstable;
  }

 private:
  bool asks_ = false;
  bool exact_ = true;
};

void read_resources(const Field& spec, Pod& pod) {
  Peaks reserved;
  Peaks limits;
  QosRule qos;
  Peaks lent_requests;
  Peaks lent_limits;
  const auto read_container = [&](const Field& field, bool keeps_running) {
    Container container{field["name"].required("name: app").parsed(parse_object_name).value_or(""),
                        read_demand(field["resources"], lent)};
    container.lent.limits = without_zeros(container.lent.limits);
    const Demand own = read_demand(field["resources"], ordinary);
    pod.has_cpu_limit = pod.has_cpu_limit || own.limits.cpu > Millicores{};
    qos.add(own);
    reserved.add(own.requests, keeps_running);
    limits.add(without_zeros(own.limits), keeps_running);
    lent_requests.add(container.lent.requests, keeps_running);
    lent_limits.add(container.lent.limits, keeps_running);
    if (keeps_running) pod.containers.push_back(std::move(container));
  };
  for (const Field& field : spec["initContainers"].items()) {
    read_container(field, field["restartPolicy"].text() == "Always");
  }
  for (const Field& field : spec["containers"].items()) read_container(field, true);

  Peaks with_overhead;
  with_overhead.add(first_given(ordinary(spec["resources"]["requests"]), reserved.as_request()), true);
  with_overhead.add(ordinary(spec["overhead"]), true);
  pod.reserved = with_overhead.as_request();
  pod.lent = {lent_requests.as_request(), lent_limits.as_limit()};

  const Demand whole = read_demand(spec["resources"], ordinary);
  pod.limits = first_given(without_zeros(whole.limits), limits.as_limit());
  if (whole.requests != Resources{}) (qos = {}).add(whole);
  pod.qos_class = qos.result();
}

// The status keeps the CPU that a container runs with, until a resize has gone through.
bool is_resizing(const Field& containers, const Field& status) {
  return std::ranges::any_of(containers.items(), [&](const Field& container) {
    if (!status["resources"] || container["name"].text() != status["name"].text()) return false;
    // The kubelet reports the least that the kernel takes in place of anything smaller.
    const auto cpu = [](const Field& of, const char* kind) {
      return std::max(ordinary(of["resources"][kind]).cpu.value_or(Millicores{}), kLeastCpuLimit);
    };
    return cpu(container, "requests") != cpu(status, "requests") ||
           (container["resources"]["limits"]["cpu"] && cpu(container, "limits") != cpu(status, "limits"));
  });
}

void read_statuses(const Field& containers, const Field& statuses, PodObject& read) {
  for (const Field& status : statuses.items()) {
    if (!status["state"]["running"]) continue;
    const std::string id = status["containerID"].text().value_or("");  // "containerd://5f3a..."
    read.running.push_back({status["name"].text().value_or(""), id.substr(id.rfind('/') + 1)});
    read.pod.resizing = read.pod.resizing || is_resizing(containers, status);
  }
}

// Anybody can write the annotation. So it never leads to a cgroup that we would write to, nor can it spell a UID.
std::string cgroup_uid_of(const Pod& pod, const Field& metadata) {
  const std::string hash = metadata["annotations"][kMirrorAnnotation].text().value_or("");
  return !pod.is_batch() && is_alphanumeric_or(hash, "") ? hash : pod.uid;
}

Duration read_seconds(const Field& field, std::int64_t otherwise) {
  constexpr std::int64_t kAsGoodAsForEver = std::numeric_limits<std::int32_t>::max();
  return 1s *
         std::min(field.integer(0, std::numeric_limits<std::int64_t>::max()).value_or(otherwise), kAsGoodAsForEver);
}

PodClass classify(const Field& label, const Pod& pod) {
  constexpr PodClass kClasses[] = {PodClass::service, PodClass::batch, PodClass::system};
  const auto labelled = label.one_of({"service", "batch", "system"});
  if (pod.borrows()) return PodClass::batch;
  if (labelled) return kClasses[*labelled];
  return pod.priority >= kSystemCriticalPriority ? PodClass::system : PodClass::service;
}

}  // namespace

NodeObject read_node(const Field& object) {
  const Field listed = object["status"]["capacity"];
  const Millicores cpu = listed["cpu"].required("cpu: 16").parsed(parse_kubernetes_cpu).value_or(Millicores{});
  const Bytes memory = listed["memory"].required("memory: 64Gi").parsed(parse_kubernetes_memory).value_or(Bytes{});
  const Resources allocatable = ordinary(object["status"]["allocatable"]);
  Node node{
      .name = object["metadata"]["name"].required("name: worker-1").parsed(parse_object_name).value_or(""),
      .cpu_capacity = cpu,
      .cpu_reserved = at_least_zero(cpu - allocatable.cpu.value_or(cpu)),
      .memory = {{.capacity = memory, .reserved = at_least_zero(memory - allocatable.memory.value_or(memory))}},
      .kubelet = Kubelet{},
  };
  const auto lending = object["metadata"]["annotations"][kLendingAnnotation].text();
  if (lending) node.kubelet->offered = lent(listed);
  return {std::move(node), object["metadata"]["uid"].text().value_or(""), read_labels(object), lending,
          lent(listed),    lent(object["status"]["allocatable"])};
}

FieldMask node_mask() {
  return {"",
          {{"metadata", {{"name"}, {"uid"}, {"labels"}, {"annotations", {{kLendingAnnotation}}}}},
           {"status", {{"capacity"}, {"allocatable"}}}}};
}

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
  pod.ending = pod.deleting ? Ending::terminating : Ending::no;
  read_resources(spec, pod);
  pod.pod_class = classify(metadata["labels"][kClassLabel], pod);

  const Field status = object["status"];
  if (const auto given = status["qosClass"].one_of({"Guaranteed", "Burstable", "BestEffort"})) {
    pod.qos_class = static_cast<QosClass>(*given);
  }
  PodObject read{pod, spec["nodeName"].text().value_or(""), status["phase"].text().value_or(""), read_labels(object),
                 cgroup_uid_of(pod, metadata)};
  read.deletion_grace = read_seconds(metadata["deletionGracePeriodSeconds"], 0);
  read_statuses(spec["initContainers"], status["initContainerStatuses"], read);
  read_statuses(spec["containers"], status["containerStatuses"], read);
  return read;
}

FieldMask pod_mask() {
  const std::vector<FieldMask> container{{"name"}, {"restartPolicy"}, {"resources"}};
  const std::vector<FieldMask> status{{"name"}, {"containerID"}, {"resources"}, {"state", {{"running"}}}};
  return {"",
          {{"metadata",
            {{"name"},
             {"namespace"},
             {"uid"},
             {"labels"},
             {"deletionTimestamp"},
             {"deletionGracePeriodSeconds"},
             {"annotations", {{kMirrorAnnotation}}}}},
           {"spec",
            {{"priority"},
             {"terminationGracePeriodSeconds"},
             {"resources"},
             {"overhead"},
             {"initContainers", container},
             {"containers", container}}},
           {"status", {{"phase"}, {"qosClass"}, {"initContainerStatuses", status}, {"containerStatuses", status}}}}};
}

Resources read_node_metrics(const Field& object) { return ordinary(object["usage"]); }

Resources read_pod_metrics(const Field& object) {
  Peaks sum;
  for (const Field& container : object["containers"].items()) sum.add(ordinary(container["usage"]), true);
  return sum.as_limit();
}

}  // namespace sublet::formats
