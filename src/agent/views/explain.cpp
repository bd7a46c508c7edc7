#include "agent/views/explain.h"

#include <algorithm>

#include "base/text.h"
#include "strategies/tuning/tuning.h"

namespace sublet::agent {
namespace {

Result<const Pod*> pod_called(const Snapshot& snapshot, std::string_view name) {
  std::vector<std::string> names;
  std::vector<std::string> namesakes;
  const Pod* found = nullptr;
  for (const Pod& pod : snapshot.pods) {
    names.push_back(name.contains('/') ? to_string(pod.name) : pod.name.name);
    if (names.back() != name) continue;
    found = &pod;
    namesakes.push_back(to_string(pod.name));
  }
  if (namesakes.size() == 1) return found;
  if (found != nullptr) return fail("{} could be {}; give its namespace", quote(name), join(namesakes, " or "));
  const auto meant = closest(name, std::vector<std::string_view>(names.begin(), names.end()));
  return fail("there is no {} here; {}", quote(name),
              meant ? fmt::format("did you mean {}?", quote(*meant)) : "sublet status lists what is");
}

bool bears_on(const Target& target, const Pod& pod) {
  if (target.kind >= Target::Kind::pod) return target.pod == pod.name;
  return target == Target::node() || std::ranges::count(groups_above(pod), target) > 0;
}

Tree setting_document(Loop& loop, const Write& write, const Pod& pod) {
  const kernel::CgroupVersion version = loop.context().mounts.version;
  const std::optional<Policy>& policy = loop.inventory().policy;
  const auto dir = folder_of(loop.inventory().cgroup_ref(write.target), write.knob);
  const kernel::Scale units = dir ? kernel::scale_of(*dir, write.knob) : kernel::Scale{version};
  const kernel::FileWrite wanted = kernel::file_write(write.knob, kernel::to_raw_value(write.value, units), version);
  const auto shown = [&](const std::optional<kernel::RawValue>& raw) {
    if (!raw) return Tree();
    const auto [file, text] = kernel::file_write(write.knob, *raw, version);
    return Tree(std::string_view(file) == wanted.file ? text : fmt::format("{}={}", file, text));
  };
  const auto found = dir ? kernel::read_knob(*dir, write.knob) : fail("it has no cgroup");
  const Pod* owner = write.target.pod == pod.name ? &pod : nullptr;
  return Tree::map({{"target", to_string(write.target)},
                    {"file", wanted.file},
                    {"value", wanted.text},
                    {"source", policy ? strategies::source_of(write.knob, owner, *policy) : "a flag"},
                    {"reason", write.reason},
                    {"kernel", found ? shown(*found) : Tree()},
                    {"original", dir ? shown(loop.executor().original_of(*dir, write.knob)) : Tree()},
                    {"supervised", write.lifetime == Lifetime::leased}});
}

Tree explanation_of(Loop& loop, const Pod& pod) {
  const Plan& plan = loop.last().plan;
  const std::optional<Policy>& policy = loop.inventory().policy;
  Tree settings = Tree::list();
  for (const Write& write : plan.writes) {
    if (bears_on(write.target, pod)) settings.push(setting_document(loop, write, pod));
  }
  Plan rest;
  std::ranges::copy_if(skips_and_failures(plan, loop.last().failures), std::back_inserter(rest.skips),
                       [&](const Skip& skip) { return bears_on(skip.target, pod); });
  std::ranges::copy_if(plan.evictions, std::back_inserter(rest.evictions),
                       [&](const Eviction& eviction) { return eviction.pod == pod.name; });
  // A service is shown the limits that are there for its sake, or for that of every service.
  std::ranges::copy_if(plan.limits, std::back_inserter(rest.limits), [&](const HarmLimit& limit) {
    return pod.is_batch() || limit.complaint.service.value_or(pod.name) == pod.name;
  });
  const Tree planned = plan_document(rest, loop.context().mounts.version);
  return Tree::map({{"pod", to_string(pod.name)},
                    {"class", to_string(pod.pod_class)},
                    {"exempt", pod.overrides.is_exempt},
                    {"policy", policy ? Tree(policy->names_for(pod)) : Tree()},
                    {"dryRun", loop.is_dry_run()},
                    {"settings", settings},
                    {"latency", latency_document(pod)},
                    {"harmLimits", limits_document(rest.limits)},
                    {"skips", planned["skips"]},
                    {"evictions", planned["evictions"]}});
}

// For a disk's line, the change must be to that disk and key.
Tree with_times(Journal& journal, Tree explanation) {
  for (Tree& setting : std::ranges::find(explanation.children, "settings", &Tree::key)->children) {
    const std::string& value = setting["value"].text;
    const std::size_t last = value.find_last_of(" =");
    const auto time = journal.last_change(setting["target"].text, setting["file"].text,
                                          last != std::string::npos ? value.substr(0, last + 1) : "");
    setting.add("changedAt", time && *time ? Tree(to_rfc3339(**time)) : Tree());
  }
  return explanation;
}

}  // namespace

void explain(Loop& loop, std::string_view name, const Respond& respond) {
  const auto pod = pod_called(loop.last().snapshot, name);
  if (!pod) return respond(std::unexpected(pod.error()));
  loop.state_worker().post(
      [explanation = explanation_of(loop, **pod)](StateStore& store) { return with_times(store.journal, explanation); },
      respond);
}

}  // namespace sublet::agent
