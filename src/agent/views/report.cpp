#include "agent/views/report.h"

#include "base/log.h"
#include "kernel/cgroup/cache.h"

namespace sublet::agent {
namespace {

kernel::FileWrite file_write_of(const Write& write, kernel::CgroupVersion version) {
  // A protection is shown to the byte, as other products show it. The kernel keeps whole pages.
  kernel::Scale units{version};
  if (write.knob == Knob::memory_min || write.knob == Knob::memory_low) units.page_size = 1;
  return kernel::file_write(write.knob, kernel::to_raw_value(write.value, units), version);
}

const char* file_of(const Skip& skip, kernel::CgroupVersion version) {
  return skip.knob ? kernel::file_of(*skip.knob, version) : "";
}

Tree evictions_document(const std::vector<Eviction>& evictions) {
  Tree list = Tree::list();
  for (const Eviction& eviction : evictions) {
    list.push(Tree::map({{"pod", to_string(eviction.pod)},
                         {"plugin", eviction.plugin},
                         {"gracePeriodSeconds", std::chrono::ceil<std::chrono::seconds>(eviction.grace_period).count()},
                         {"reason", eviction.reason}}));
  }
  return list;
}

Tree pressures_document(const std::vector<Pressure>& pressures) {
  Tree list = Tree::list();
  for (const Pressure& pressure : pressures) {
    list.push(Tree::map({{"plugin", pressure.plugin},
                         {"severity", to_string(pressure.severity)},
                         {"lastedSeconds", pressure.lasted / 1s},
                         {"acts", pressure.acts},
                         {"reason", pressure.reason}}));
  }
  return list;
}

}  // namespace

std::vector<Skip> skips_and_failures(const Plan& plan, const std::vector<Skip>& failures) {
  std::vector<Skip> all = plan.skips;
  all.insert(all.end(), failures.begin(), failures.end());
  return all;
}

Tree plan_document(const Plan& plan, kernel::CgroupVersion version, const std::vector<Skip>& failures) {
  Tree writes = Tree::list();
  for (const Write& write : plan.writes) {
    const auto [file, text] = file_write_of(write, version);
    writes.push(
        Tree::map({{"target", to_string(write.target)}, {"file", file}, {"value", text}, {"reason", write.reason}}));
  }
  for (const Reclaim& reclaim : plan.reclaims) {
    writes.push(Tree::map({{"target", to_string(reclaim.target)},
                           {"file", kernel::reclaim_file(version)},
                           {"value", std::to_string(reclaim.amount.count)},
                           {"reason", reclaim.reason}}));
  }
  Tree skips = Tree::list();
  for (const Skip& skip : skips_and_failures(plan, failures)) {
    skips.push(
        Tree::map({{"target", to_string(skip.target)}, {"file", file_of(skip, version)}, {"reason", skip.reason}}));
  }
  for (const KnobOf& suspension : plan.suspensions) {
    skips.push(Tree::map({{"target", to_string(suspension.target)},
                          {"file", kernel::file_of(suspension.knob, version)},
                          {"reason", kSuspensionReason}}));
  }
  Tree document =
      Tree::map({{"reclaimable", Tree::map({{"cpuMilli", plan.lendable.cpu}, {"memoryBytes", plan.lendable.memory}})}});
  document.add("writes", std::move(writes));
  document.add("skips", std::move(skips));
  document.add("evictions", evictions_document(plan.evictions));
  document.add("dryRunEvictions", evictions_document(plan.dry_run_evictions));
  document.add("pressures", pressures_document(plan.pressures));
  return document;
}

Tree limits_document(const std::vector<HarmLimit>& limits) {
  Tree list = Tree::list();
  for (const HarmLimit& limit : limits) {
    const auto& [symptom, service, text] = limit.complaint;
    list.push(Tree::map({{"resource", to_string(limit.resource)},
                         {"device", limit.device},
                         {"amount", limit.amount},
                         {"limit", describe(limit)},
                         {"stage", to_string(limit.stage)},
                         {"lastedSeconds", limit.lasted / 1s},
                         {"symptom", to_string(symptom)},
                         {"service", service ? Tree(to_string(*service)) : Tree()},
                         {"reason", text}}));
  }
  return list;
}

Tree latency_document(const Pod& pod) {
  if (!pod.latency) return {};
  const Latency& latency = *pod.latency;
  return Tree::map({{"targetMicroseconds", latency.target / 1us},
                    {"microseconds", latency.value ? Tree(*latency.value / 1us) : Tree()},
                    {"problem", latency.problem.empty() ? Tree() : Tree(latency.problem)}});
}

Tree audit_document(const AuditEntry& entry) {
  return Tree::map({{"time", to_rfc3339(entry.time_ms)},
                    {"action", entry.action},
                    {"target", entry.target},
                    {"file", entry.file},
                    {"oldValue", entry.old_value},
                    {"value", entry.value},
                    {"reason", entry.reason}});
}

void PlanLog::update(const Plan& plan, const std::vector<Skip>& failures, kernel::CgroupVersion version, bool dry_run) {
  const std::set<std::string> earlier = std::exchange(said_, {});
  const auto say_once = [&](std::string what, std::string_view detail) {
    if (!earlier.contains(what)) log::info("{}{}", what, detail);
    said_.insert(std::move(what));
  };
  const auto named = [this](const Target& target) { return for_people(to_string(target), names_); };
  for (const Skip& skip : skips_and_failures(plan, failures)) {
    say_once(
        fmt::format("skip {}{}{}: {}", named(skip.target), skip.knob ? " " : "", file_of(skip, version), skip.reason),
        "");
  }
  for (const Pressure& pressure : plan.pressures) {
    say_once(fmt::format("{} threshold of {} met: ", to_string(pressure.severity), pressure.plugin), pressure.reason);
  }
  for (const Eviction& eviction : plan.dry_run_evictions) {
    say_once(fmt::format("{} is in dry run, and would evict {}: ", eviction.plugin, to_string(eviction.pod)),
             eviction.reason);
  }
  if (!dry_run) return;
  for (const Write& write : plan.writes) {
    const auto [file, text] = file_write_of(write, version);
    say_once(fmt::format("would write {} {}", named(write.target), file), fmt::format("={}: {}", text, write.reason));
  }
  for (const Reclaim& reclaim : plan.reclaims) {
    say_once(fmt::format("would reclaim from {}: ", named(reclaim.target)), reclaim.reason);
  }
  for (const Eviction& eviction : plan.evictions) {
    say_once(fmt::format("would evict {}: ", to_string(eviction.pod)), eviction.reason);
  }
}

}  // namespace sublet::agent
