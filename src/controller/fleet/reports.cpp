#include "controller/fleet/reports.h"

#include <algorithm>

#include "objects/selector_reader.h"
#include "policy/rollout_status.h"

namespace sublet::controller {
namespace {

ReportedUsage read_usage(const Tree& object) {
  const Tree& given = object["status"]["batchUsage"];
  ReportedUsage usage{parse_rfc3339(given["since"].text).value_or(0),
                      parse_rfc3339(object["metadata"]["creationTimestamp"].text).value_or(0)};
  usage.namespaces.reserve(given["namespaces"].children.size());
  for (const Tree& row : given["namespaces"].children) {
    if (const auto space = parse_short_name(row["namespace"].text))
      usage.namespaces.emplace_back(*space, read_figures(row));
  }
  return usage;
}

}  // namespace

const UsageFigures* ReportedUsage::find(const std::string& space) const {
  const auto found = std::ranges::find(namespaces, space, [](const auto& each) -> auto& { return each.first; });
  return found != namespaces.end() ? &found->second : nullptr;
}

kube::Collection all_reports() {
  return {.path = "/apis/sublet.io/v1alpha1/nodereports",
          .resource = "nodereports.sublet.io",
          .mask = {"",
                   {{"metadata", {{"name"}, {"creationTimestamp"}}},
                    {"status",
                     {{"state"},
                      {"cpuMilli", {{"advertised"}, {"lendable"}}},
                      {"memoryBytes", {{"lendable"}}},
                      {"heartbeat"},
                      {"batchUsage"},
                      {"rollouts"}}}}},
          .page_size = 100};
}

Report read_report(const Tree& object, const Report* before) {
  const Tree& status = object["status"];
  const Tree& heartbeat = status["heartbeat"];
  const bool is_active = status["state"].text == "Active";
  // A report trails the offer, and the agent can die between the two.
  const bool is_about_to_offer =
      is_active && (status["cpuMilli"]["lendable"].integer() > 0 || status["memoryBytes"]["lendable"].integer() > 0);
  Report report{.has_offer = !status["cpuMilli"]["advertised"].is_null() || is_about_to_offer,
                .is_silent = heartbeat["missed"].text == "true",
                .beat = heartbeat["time"].text,
                .period = 1s * std::clamp<std::int64_t>(heartbeat["periodSeconds"].integer().value_or(0), 0, 24h / 1s)};
  report.is_lending = report.has_offer && !report.is_silent && is_active;
  report.heard_at = before != nullptr && before->beat == report.beat ? before->heard_at : Clock::now();
  report.evidence.reserve(status["rollouts"].children.size());
  for (const Tree& entry : status["rollouts"].children) {
    report.evidence.push_back(read_evidence(entry));
  }
  report.usage = read_usage(object);
  return report;
}

}  // namespace sublet::controller
