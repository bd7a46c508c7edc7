#include "kernel/cgroup/kubepods.h"

#include <algorithm>

#include "base/text.h"
#include "kernel/cgroup/cgroup_dir.h"

namespace sublet::kernel {
namespace {

constexpr std::string_view kSlice = ".slice";
constexpr std::size_t kMostGroupsSearched = 4096;

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view without_suffix(std::string_view name) { return name.substr(0, name.rfind('.')); }

bool is_root(std::string_view name) {
  return name == "kubepods" || name == "kubepods.slice" || name.ends_with("-kubepods.slice");
}

}  // namespace

std::vector<std::string> Kubepods::roots_beneath(const std::string& top) {
  std::vector<std::string> roots;
  std::vector<std::string> groups{top};
  for (std::size_t next = 0; next < std::min(groups.size(), kMostGroupsSearched); ++next) {
    for (std::string& child : child_cgroups(groups[next])) {
      (is_root(name_of(child)) ? roots : groups).push_back(std::move(child));
    }
  }
  return roots;
}

Result<Kubepods> Kubepods::find(const CgroupPaths& top, const std::set<std::string>& uids) {
  const std::string& searched = top[Hierarchy::memory];
  const std::vector<std::string> roots = roots_beneath(searched);
  std::optional<Kubepods> best;
  std::ptrdiff_t most = 0;
  for (const std::string& root : roots) {
    const Kubepods candidate(beneath(top, root.substr(searched.size() + 1)));
    const std::vector<std::string> held = candidate.pod_uids();
    const auto ours = std::ranges::count_if(held, [&](const std::string& uid) { return uids.contains(uid); });
    if (ours > most || (held.empty() && roots.size() == 1)) best = candidate;
    most = std::max(most, ours);
  }
  if (best) return *best;
  if (roots.empty()) return fail("there is no kubepods cgroup beneath {}", searched);
  return fail("none of this node's pods is in {}", join(roots, " or "));
}

// systemd puts a slice's whole ancestry in its name, with "-" between.
CgroupPaths Kubepods::child(const CgroupPaths& parent, std::string name) const {
  if (!uses_systemd()) return beneath(parent, name);
  std::ranges::replace(name, '-', '_');
  return beneath(parent, fmt::format("{}-{}{}", without_suffix(name_of(parent[Hierarchy::memory])), name, kSlice));
}

CgroupPaths Kubepods::group(QosClass qos_class) const {
  if (qos_class == QosClass::guaranteed) return root_;
  return child(root_, qos_class == QosClass::burstable ? "burstable" : "besteffort");
}

std::optional<CgroupPaths> Kubepods::pod(QosClass qos_class, const std::string& uid) const {
  if (!is_alphanumeric_or(uid, "-")) return std::nullopt;
  return child(group(qos_class), "pod" + uid);
}

std::vector<std::string> Kubepods::pod_uids() const {
  std::vector<std::string> uids;
  for (const QosClass qos_class : {QosClass::guaranteed, QosClass::burstable, QosClass::best_effort}) {
    for (const std::string& path : child_cgroups(group(qos_class)[Hierarchy::memory])) {
      std::string name(without_suffix(name_of(path)));
      if (uses_systemd()) name.erase(0, name.rfind('-') + 1);
      std::ranges::replace(name, '_', '-');
      if (name.starts_with("pod")) uids.push_back(name.substr(3));
    }
  }
  return uids;
}

std::string unit_of(std::string_view path) {
  return path.ends_with(kSlice) || path.ends_with(".scope") ? std::string(name_of(path)) : "";
}

bool is_container_monitor(std::string_view path) { return name_of(path).contains("conmon"); }

std::optional<CgroupPaths> find_container(const CgroupPaths& pod, std::string_view id) {
  if (id.empty()) return std::nullopt;
  for (const std::string& path : child_cgroups(pod[Hierarchy::memory])) {
    const std::string_view name = without_suffix(name_of(path));
    if (name.substr(name.rfind('-') + 1) == id && !is_container_monitor(path)) return beneath(pod, name_of(path));
  }
  return std::nullopt;
}

}  // namespace sublet::kernel
