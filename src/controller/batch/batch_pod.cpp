#include "controller/batch/batch_pod.h"

#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"
#include "controller/offers.h"
#include "objects/amounts_reader.h"
#include "objects/scheduling_reader.h"

namespace sublet::controller {
namespace {

// Beyond any node. Sums of these stay exact, so whatever a pod asks can be taken off again.
constexpr Amounts kLargestAsk{1'000'000'000_mcpu, 32'768_GiB};
constexpr std::string_view kJobIndex = "batch.kubernetes.io/job-completion-index";
constexpr std::string_view kIndexFailures = "batch.kubernetes.io/job-index-failure-count";

// Those that its containers name, other than Kubernetes' own cpu, memory and the like.
std::vector<std::string_view> resources_of(const Tree& spec) {
  std::vector<std::string_view> names;
  for (const char* kind : {"initContainers", "containers"}) {
    for (const Tree& container : spec[kind].children) {
      for (const Tree& amount : container["resources"]["requests"].children) {
        if (amount.key.contains('/') && amount.text != "0") names.push_back(amount.key);
      }
    }
  }
  return names;
}

Ask ask_for(const Resources& amounts, NameSet names, const Tree& spec) {
  Faults ignored;
  Ask ask{{std::min(amounts.cpu.value_or(Millicores{}), kLargestAsk.cpu),
           std::min(amounts.memory.value_or(Bytes{}), kLargestAsk.memory)},
          names,
          read_node_rules({spec, "pod", ignored})};
  ask.placement.preferred.clear();
  for (const std::string_view resource : resources_of(spec)) {
    if (!is_lent(resource)) ask.placement.node_selector.requirements.push_back({device_label(resource)});
  }
  return ask;
}

std::optional<Ask> read_would_request(const Tree& object) {
  const auto asked = parse_json(object["metadata"]["annotations"][kWouldRequest].text);
  if (!asked) return std::nullopt;
  Faults ignored;
  const NameSet names = (*asked)[kLentResources[NameSet::batch].cpu].is_null() ? NameSet::reclaimed : NameSet::batch;
  return ask_for(read_lent_amounts({*asked, "pod", ignored}, names), names, object["spec"]);
}

void read_progress(const Tree& object, BatchPod& pod) {
  const Tree& metadata = object["metadata"];
  const std::string& phase = object["status"]["phase"].text;
  pod.is_deleting = !metadata["deletionTimestamp"].is_null();
  pod.has_finished = phase == "Succeeded" || phase == "Failed";
  for (const Tree& gate : object["spec"]["schedulingGates"].children) {
    (gate["name"].text == kQueueGate ? pod.is_queued : pod.is_gated) = true;
  }
  for (const Tree& condition : object["status"]["conditions"].children) {
    if (condition["type"].text == "PodScheduled" && condition["reason"].text == "Unschedulable") {
      const std::string& message = condition["message"].text;
      pod.is_unschedulable = true;
      pod.lacks_ordinary_room = message.contains("Insufficient cpu") || message.contains("Insufficient memory");
    } else if (condition["type"].text == "DisruptionTarget" && condition["status"].text == "True") {
      pod.is_evicted = pod.is_deleting || phase == "Failed";
    }
  }
  // A kubelet refuses a pod that was bound just as its node's offer changed.
  const std::string& reason = object["status"]["reason"].text;
  if (phase == "Failed" && reason.starts_with("OutOf") && is_lent(reason.substr(5))) pod.is_evicted = true;
  pod.must_not_count = pod.is_evicted && phase != "Succeeded" && !pod.owner.has_failed_before &&
                       !metadata["annotations"][kRetriesKept].is_null() &&
                       std::ranges::count(metadata["finalizers"].children, kJobTracking, &Tree::text) > 0;
  if (pod.is_evicted && !pod.has_finished && metadata["annotations"][kRetriesKept].text == "true") {
    pod.awaited_from = parse_rfc3339(metadata["deletionTimestamp"].text).value_or(0);
  }
}

}  // namespace

std::string device_label(std::string_view resource) { return fmt::format("has {}", resource); }

Ask read_ask(const Tree& object) {
  const Pod pod = read_borrower(object);
  return ask_for(pod.lent.requests, pod.borrows_under(NameSet::batch) ? NameSet::batch : NameSet::reclaimed,
                 object["spec"]);
}

std::string to_annotation(const Ask& ask) {
  const auto& [cpu, memory] = kLentResources[ask.names];
  return fmt::format(R"({{"{}":{},"{}":{}}})", cpu, ask.amounts.cpu.count, memory, ask.amounts.memory.count);
}

Owner read_owner(const Tree& object) {
  const Tree& metadata = object["metadata"];
  for (const Tree& reference : metadata["ownerReferences"].children) {
    if (!reference["controller"].is_true()) continue;
    const std::string& version = reference["apiVersion"].text;
    const std::string& kind = reference["kind"].text;
    const bool is_built_in = version == "v1" || version == "apps/v1" || version == "batch/v1";
    const bool is_executor = kind == "Pod" && metadata["labels"]["spark-role"].text == "executor";
    return {.kind = is_built_in ? kind : fmt::format("{}.{}", kind, version.substr(0, version.find('/'))),
            .name = reference["name"].text,
            .uid = reference["uid"].text,
            .index = metadata["annotations"][kJobIndex].text,
            .replaces_pods =
                is_built_in && (is_executor || has_word("Job ReplicaSet StatefulSet ReplicationController", ' ', kind)),
            .has_failed_before = parse_integer(metadata["annotations"][kIndexFailures].text) > 0};
  }
  return {};
}

FieldMask batch_pod_mask() {
  const std::vector<FieldMask> container = {{"name"}, {"resources", {{"requests"}}}, {"restartPolicy"}};
  const FieldMask annotations{"annotations",
                              {{kAdmittedBy},
                               {kLeftAlone},
                               {kOverflowAfter},
                               {kWouldRequest},
                               {kReplaces},
                               {kEvictions},
                               {kReturns},
                               {kRetriesKept},
                               {kReplaceWith},
                               {kJobIndex},
                               {kIndexFailures}}};
  return {"",
          {{"metadata",
            {{"name"},
             {"namespace"},
             {"creationTimestamp"},
             {"deletionTimestamp"},
             {"finalizers"},
             {"ownerReferences"},
             {"labels", {{"spark-role"}}},
             annotations}},
           {"spec",
            {{"nodeName"},
             {"overhead"},
             {"containers", container},
             {"initContainers", container},
             {"nodeSelector"},
             {"tolerations"},
             {"affinity", {{"nodeAffinity", {{kRequiredTerms}}}}},
             {"schedulingGates"}}},
           {"status", {{"phase"}, {"reason"}, {"conditions", {{"type"}, {"status"}, {"reason"}, {"message"}}}}}}};
}

std::optional<BatchPod> read_batch_pod(const Tree& object) {
  const Tree& metadata = object["metadata"];
  const Tree& annotations = metadata["annotations"];
  const bool borrows = std::ranges::any_of(resources_of(object["spec"]), is_lent);
  const auto has = [&](std::string_view key) { return !annotations[key].is_null(); };
  if (!borrows && !has(kWouldRequest) && !has(kReplaces) && !has(kRetriesKept)) return std::nullopt;

  const auto count = [&](std::string_view key) {
    return std::clamp<std::int64_t>(parse_integer(annotations[key].text).value_or(0), 0, 1000);
  };
  BatchPod pod{.name = {metadata["namespace"].text, metadata["name"].text},
               .uid = metadata["uid"].text,
               .version = metadata["resourceVersion"].text,
               .node = object["spec"]["nodeName"].text,
               .owner = read_owner(object),
               .created = parse_rfc3339(metadata["creationTimestamp"].text).value_or(0),
               .borrows = borrows,
               .is_onboarded = borrows && has(kOverflowAfter),
               .replaces = annotations[kReplaces].text,
               .evictions = count(kEvictions),
               .returns = count(kReturns)};
  if (auto ask = borrows ? read_ask(object) : read_would_request(object))
    pod.ask = std::make_shared<Ask>(std::move(*ask));
  if (const auto wait = parse_duration(annotations[kOverflowAfter].text)) pod.overflow_after = *wait;
  if (has(kReplaceWith))
    pod.replace_with = annotations[kReplaceWith].text == "batch" ? RunsOn::batch : RunsOn::ordinary;
  read_progress(object, pod);
  return pod;
}

}  // namespace sublet::controller
