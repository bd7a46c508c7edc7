#include "formats/kubernetes_reader.h"

#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"

namespace sublet::formats {
namespace {

constexpr std::string_view kClassLabel = "sublet.io/class";
constexpr std::string_view kBatchCpu = "kubernetes.io/batch-cpu";
constexpr std::string_view kBatchMemory = "kubernetes.io/batch-memory";
constexpr std::int32_t kSystemCriticalPriority = 2'000'000'000;

Result<std::string> parse_object_name(std::string_view text) {
  if (text.size() <= 253 && is_alphanumeric_or(text, ".-")) return std::string(text);
  return fail(R"({} is not a Kubernetes name; use up to 253 letters, digits, "." and "-")", quote(text));
}

// An extended resource is a count, and this one counts millicores.
Result<Millicores> parse_batch_cpu(std::string_view text) {
  const auto thousandths = parse_kubernetes_cpu(text);
  RETURN_IF_FAILED(thousandths);
  if (thousandths->count % 1000 == 0) return *thousandths / 1000;
  return fail("{} is not a whole number of millicores; did you mean \"{}\"?", quote(text), thousandths->count);
}

Resources ordinary(const Field& list) {
  return {list["cpu"].parsed(parse_kubernetes_cpu), list["memory"].parsed(parse_kubernetes_memory)};
}

Resources lent(const Field& list) {
  return {list[kBatchCpu].parsed(parse_batch_cpu), list[kBatchMemory].parsed(parse_kubernetes_memory)};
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

void read_resources(const Field& spec, Pod& pod) {
  Peaks reserved;
  Peaks lent_requests;
  Peaks lent_limits;
  const auto read_container = [&](const Field& field, bool keeps_running) {
    Container container{field["name"].required("name: app").parsed(parse_object_name).value_or(""),
                        read_demand(field["resources"], lent)};
    container.lent.limits = without_zeros(container.lent.limits);
    reserved.add(read_demand(field["resources"], ordinary).requests, keeps_running);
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
}

PodClass classify(const Field& label, const Pod& pod) {
  constexpr PodClass kClasses[] = {PodClass::service, PodClass::batch, PodClass::system};
  const auto labelled = label.one_of({"service", "batch", "system"});
  if (pod.lent.requests.cpu > Millicores{} || pod.lent.requests.memory > Bytes{}) return PodClass::batch;
  if (labelled) return kClasses[*labelled];
  return pod.priority >= kSystemCriticalPriority ? PodClass::system : PodClass::service;
}

}  // namespace

Node read_node(const Field& object) {
  const Field listed = object["status"]["capacity"];
  const Millicores cpu = listed["cpu"].required("cpu: 16").parsed(parse_kubernetes_cpu).value_or(Millicores{});
  const Bytes memory = listed["memory"].required("memory: 64Gi").parsed(parse_kubernetes_memory).value_or(Bytes{});
  const Resources allocatable = ordinary(object["status"]["allocatable"]);
  return {
      .name = object["metadata"]["name"].required("name: worker-1").parsed(parse_object_name).value_or(""),
      .cpu_capacity = cpu,
      .cpu_reserved = at_least_zero(cpu - allocatable.cpu.value_or(cpu)),
      .memory = {{.capacity = memory, .reserved = at_least_zero(memory - allocatable.memory.value_or(memory))}},
  };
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
  pod.grace_period = 1s * spec["terminationGracePeriodSeconds"].integer(0, Int32::max()).value_or(30);
  pod.ending = metadata["deletionTimestamp"] ? Ending::terminating : Ending::no;
  read_resources(spec, pod);
  pod.pod_class = classify(metadata["labels"][kClassLabel], pod);
  return {std::move(pod), spec["nodeName"].text().value_or(""), object["status"]["phase"].text().value_or("")};
}

Resources read_node_metrics(const Field& object) { return ordinary(object["usage"]); }

Resources read_pod_metrics(const Field& object) {
  Peaks sum;
  for (const Field& container : object["containers"].items()) sum.add(ordinary(container["usage"]), true);
  return sum.as_limit();
}

}  // namespace sublet::formats
