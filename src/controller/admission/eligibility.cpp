#include "controller/admission/eligibility.h"

#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"

namespace sublet::controller {
namespace {

// In millicores or bytes.
std::optional<std::int64_t> amount_in(const Tree& list, const std::string& resource) {
  const std::string& text = list[resource].text;
  if (text.empty()) return std::nullopt;
  return resource == "cpu" ? parse_kubernetes_cpu(text).value_or(Millicores{}).count
                           : parse_kubernetes_memory(text).value_or(Bytes{}).count;
}

bool exceeds(const Tree& spec, const Pod& pod, const Tree& limit, const std::string& resource) {
  const auto most = amount_in(limit["max"], resource);
  if (!most) return false;
  if (limit["type"].text == "Pod") {
    return (resource == "cpu" ? pod.limits.cpu.value_or(Millicores{}).count
                              : pod.limits.memory.value_or(Bytes{}).count) > *most;
  }
  const auto is_over = [&](const Tree& container) {
    return amount_in(container["resources"]["limits"], resource) > most;
  };
  return std::ranges::any_of(spec["containers"].children, is_over) ||
         std::ranges::any_of(spec["initContainers"].children, is_over);
}

bool is_own_amount(const Tree& holder) {
  const std::string& resource = holder["resourceFieldRef"]["resource"].text;
  return resource.ends_with(".cpu") || resource.ends_with(".memory");
}

bool has_own_amounts(const Tree& volume) {
  return std::ranges::any_of(volume["downwardAPI"]["items"].children, is_own_amount) ||
         std::ranges::any_of(volume["projected"]["sources"].children, has_own_amounts);
}

// A pod shows only its class's name. These are the names in common use for runtimes that make ordinary containers.
bool is_sandboxed(const Tree& spec) {
  const std::string& name = spec["runtimeClassName"].text;
  return !spec["overhead"].children.empty() ||
         !(name.empty() || name == "runc" || name == "crun" || name.starts_with("nvidia"));
}

}  // namespace

// A zero meets a LimitRange's defaults and its maximum, but no minimum or ratio.
std::optional<std::string> why_range_forbids_borrowing(const Tree& range, const Tree& spec, const Pod& pod) {
  for (const Tree& limit : range["spec"]["limits"].children) {
    if (limit["type"].text != "Container" && limit["type"].text != "Pod") continue;
    for (const std::string resource : {"cpu", "memory"}) {
      const char* rule = amount_in(limit["min"], resource) > 0 ? "a min, which a pod without its own cannot meet"
                         : !limit["maxLimitRequestRatio"][resource].is_null()
                             ? "a maxLimitRequestRatio, which needs a request"
                         : exceeds(spec, pod, limit, resource) ? "a max, which the pod is over"
                                                               : nullptr;
      if (rule != nullptr) {
        return fmt::format("the LimitRange {} gives {} {}", quote(range["metadata"]["name"].text), resource, rule);
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> why_container_cannot_borrow(const Tree& container) {
  const std::string name = quote(container["name"].text);
  const auto is_huge = [](const Tree& amount) { return amount.key.starts_with("hugepages-"); };
  if (std::ranges::any_of(container["resources"]["limits"].children, is_huge)) {
    return fmt::format("the container {} has huge pages, which need ordinary cpu or memory", name);
  }
  if (std::ranges::any_of(container["env"].children,
                          [](const Tree& each) { return is_own_amount(each["valueFrom"]); })) {
    return fmt::format("the container {} reads its cpu or memory by resourceFieldRef, and would be told the node's",
                       name);
  }
  return std::nullopt;
}

std::optional<std::string> why_pod_cannot_borrow(const Tree& object, const Pod& pod, const AdmissionContext& context) {
  const Tree& spec = object["spec"];
  if (pod.hints.class_label.value_or(PodClass::batch) != PodClass::batch) {
    return fmt::format("it has the label sublet.io/class={}", to_string(*pod.hints.class_label));
  }
  const auto is_daemon_set = [](const Tree& owner) { return owner["kind"].text == "DaemonSet"; };
  if (!spec["nodeName"].text.empty() ||
      std::ranges::any_of(object["metadata"]["ownerReferences"].children, is_daemon_set)) {
    return "it is tied to one node, which may lend nothing";
  }
  if (spec["os"]["name"].text == "windows") return "it is for Windows";
  if (is_sandboxed(spec)) {
    return fmt::format("its runtime class {} may be a sandbox, which takes its size from ordinary limits",
                       quote(spec["runtimeClassName"].text));
  }
  if (!spec["resources"].children.empty())
    return "it has resources at pod level, where batch resources are not allowed";
  if (std::ranges::any_of(spec["volumes"].children, has_own_amounts)) {
    return "a volume gives its cpu or memory by resourceFieldRef, and would give the node's";
  }
  for (const char* kind : {"initContainers", "containers"}) {
    for (const Tree& container : spec[kind].children) {
      if (auto why = why_container_cannot_borrow(container)) return why;
    }
  }
  for (const Tree& range : context.limit_ranges) {
    if (auto why = why_range_forbids_borrowing(range, spec, pod)) return why;
  }
  return std::nullopt;
}

std::optional<std::string> why_eviction_would_lose_work(const Tree& object, const AdmissionRule& rule) {
  const Owner owner = read_owner(object);
  if (owner.kind.empty() && !rule.takes_ownerless.value_or(false)) {
    return "it has no owner, so nothing would replace it after an eviction; admission.ownerless allows that";
  }
  if (owner.kind == "Job" && object["metadata"]["annotations"][kRetriesKept].is_null()) {
    return "an eviction could fail its Job, which has its own rule about that or was created before it could be "
           "changed";
  }
  if (owner.has_failed_before) return "it retries a failed index, and replacing it would reset that index's retries";
  return std::nullopt;
}

}  // namespace sublet::controller
