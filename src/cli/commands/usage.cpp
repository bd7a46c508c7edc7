#include <map>

#include "base/text.h"
#include "cli/agent_link.h"
#include "cli/flags/command_line.h"
#include "cli/inputs.h"
#include "cli/output/output.h"
#include "controller/usage/usage_store.h"
#include "objects/selector_reader.h"

namespace sublet::cli {
namespace {

struct UsageArguments {
  std::optional<std::string> since = "30d";
  std::optional<std::string> until;
  std::optional<std::string> space;
};

// The latest of each namespace's, since one that is being moved is there twice.
Result<std::map<std::string, Tree>> find_statuses(const UsageArguments& arguments, const AgentTarget& where) {
  std::map<std::string, Tree> statuses;
  const auto take = [&](const Tree& object) {
    const std::string& name = object["metadata"]["name"].text;
    if (name != arguments.space.value_or(name)) return;
    Tree& known = statuses[name];
    if (object["status"]["updated"].text >= known["updated"].text) known = object["status"];
  };
  if (!where.is_remote()) {
    ASSIGN_OR_RETURN(auto link, AgentLink::open(where));
    ASSIGN_OR_RETURN(const auto list, link.ask("usage"));
    std::ranges::for_each(list["items"].children, take);
    return statuses;
  }
  ASSIGN_OR_RETURN(const auto session, open_session(where.cluster));
  const std::string path = arguments.space
                               ? fmt::format("/apis/sublet.io/v1alpha1/namespaces/{}/batchusages", *arguments.space)
                               : controller::kUsagePath;
  const auto listed = session->list({path}, take);
  if (!listed && listed.error().status == 404) return fail("this cluster keeps no usage; install or upgrade the chart");
  if (!listed) {
    return fail("{}{}", explain(listed.error(), "list", controller::kUsageResource),
                listed.error().status == 403 && !arguments.space ? "; for your own namespace, give -n" : "");
  }
  // That of a deleted namespace is elsewhere, for those who may look there.
  if (arguments.space && statuses.empty()) {
    std::ignore = session->list({controller::kUsagePath, "", "metadata.name=" + *arguments.space}, take);
  }
  return statuses;
}

Tree row_of(const std::string& space, const UsageFigures& figures, const Tree& present) {
  using enum Figure;
  const auto hours = [&](Figure figure) {
    Tree number = fmt::format("{:.6f}", figures[figure] / 3600);
    number.kind = Tree::Kind::number;
    return number;
  };
  const auto whole = [&](Figure figure, std::int64_t unit = 1) {
    return static_cast<std::int64_t>(std::min(std::round(figures[figure] * static_cast<double>(unit)), 9e18));
  };
  const bool has_peaks = !present.is_null();
  return Tree::map({{"namespace", space},
                    {"usedCoreHours", hours(used_core_seconds)},
                    {"requestedCoreHours", hours(requested_core_seconds)},
                    {"usedGibHours", hours(used_gib_seconds)},
                    {"requestedGibHours", hours(requested_gib_seconds)},
                    {"waitedSeconds", whole(waited_seconds)},
                    {"overflows", whole(overflows)},
                    {"evictions", whole(evictions)},
                    {"lostCoreHours", hours(lost_core_seconds)},
                    {"peakCpuMilli", has_peaks ? Tree(whole(peak_cores, 1000)) : Tree()},
                    {"capCpuMilli", present["capCpuMilli"]},
                    {"peakMemoryBytes", has_peaks ? Tree(whole(peak_gib, (1_GiB).count)) : Tree()},
                    {"capMemoryBytes", present["capMemoryBytes"]}});
}

template <class Quantity>
std::string against_cap(const Tree& peak, const Tree& cap) {
  return amount_text<Quantity>(peak) + (cap.is_null() ? "" : " of " + amount_text<Quantity>(cap));
}

std::string usage_for_people(const Tree& usage) {
  std::vector<Row> rows;
  for (const Tree& row : usage["namespaces"].children) {
    const auto hours = [&](const char* key) { return fmt::format("{:.2f}", parse_real(row[key].text).value_or(0)); };
    const std::int64_t waited = row["waitedSeconds"].integer().value_or(0);
    rows.push_back({row["namespace"].text, hours("usedCoreHours"), hours("requestedCoreHours"), hours("usedGibHours"),
                    hours("requestedGibHours"),
                    fmt::format("{}:{:02}:{:02}", waited / 3600, waited / 60 % 60, waited % 60), row["overflows"].text,
                    row["evictions"].text, hours("lostCoreHours"),
                    against_cap<Millicores>(row["peakCpuMilli"], row["capCpuMilli"]),
                    against_cap<Bytes>(row["peakMemoryBytes"], row["capMemoryBytes"])});
  }
  const std::string period = fmt::format("from {} to {}", usage["since"].text, usage["until"].text);
  if (rows.empty()) return fmt::format("No batch is recorded {}.\n", period);
  return fmt::format("Batch {}\n", period) +
         table({"NAMESPACE", "CORE-HOURS", "REQUESTED", "GIB-HOURS", "REQUESTED", "WAITED", "OVERFLOWS", "EVICTIONS",
                "LOST CORE-HOURS", "PEAK CPU", "PEAK MEMORY"},
               std::move(rows));
}

// A spreadsheet would take a name such as "2024-01" or "1e5" for a date or a number, and others for a formula.
std::string name_as_text(const std::string& name) {
  std::string cell = printable(name);
  std::ranges::replace_if(cell, [](char letter) { return letter == '"' || letter == ','; }, '_');
  const bool is_a_word = is_alphanumeric_or(cell, "-") && cell.front() >= 'a' && cell != "true" && cell != "false";
  constexpr std::string_view kMonths = "jan feb mar apr may jun jul aug sep oct nov dec";
  const bool is_a_date =
      has_word(kMonths, ' ', cell.substr(0, 3)) && cell.find_first_of("0123456789") != std::string::npos;
  return is_a_word && !is_a_date ? cell : '\'' + cell;
}

std::string usage_as_csv(const Tree& usage) {
  std::string text = fmt::format("since,until,{}\n", join(row_of("", {}, {}).children, ",", &Tree::key));
  for (const Tree& row : usage["namespaces"].children) {
    const auto cell = [](const Tree& each) { return each.key == "namespace" ? name_as_text(each.text) : each.text; };
    text += fmt::format("{},{},{}\n", usage["since"].text, usage["until"].text, join(row.children, ",", cell));
  }
  return text;
}

Result<> usage_command(const UsageArguments& arguments, const AgentTarget& where, Format format, bool as_csv) {
  if (arguments.space) RETURN_IF_FAILED(parse_flag("--namespace", *arguments.space, parse_short_name));
  ASSIGN_OR_RETURN(const auto from, parse_moment("--since", arguments.since));
  ASSIGN_OR_RETURN(const auto to, parse_moment("--until", arguments.until));
  const UnixSeconds date = unix_milliseconds() / 1000;
  if (from > to.value_or(date * 1000 + 999)) return fail("--since is later than {}", to ? "--until" : "now");
  // Both go down to a boundary, so that periods which meet count nothing twice.
  const UnixSeconds since = UsageHistory::start_of(std::max(*from / 1000, date - UsageHistory::kKeptFor), date);
  const UnixSeconds until =
      to && *to / 1000 <= date ? std::max(UsageHistory::start_of(*to / 1000, date), since) : date + 1;
  ASSIGN_OR_RETURN(const auto statuses, find_statuses(arguments, where));

  Tree rows = Tree::list();
  for (const auto& [space, status] : statuses) {
    UsageHistory history(status["periods"]);
    history.age(date);
    const UsageFigures figures = history.between(since, until);
    Tree present = status["present"];
    for (Tree& each : present.children) each.text = std::to_string(each.integer().value_or(0));
    if (!figures.is_empty()) rows.push(row_of(space, figures, present));
  }
  const Tree usage = Tree::map(
      {{"since", to_rfc3339(since * 1000)}, {"until", to_rfc3339(std::min(until, date) * 1000)}, {"namespaces", rows}});
  return print(usage, format, as_csv ? usage_as_csv : usage_for_people);
}

constexpr std::string_view kUsageDescription = R"(
For each namespace, this shows what its batch has used and requested, how long it waited, and what
it lost to evictions. On a plain host, the namespace `run` is what `sublet run` started.

CORE-HOURS is CPU time from the cgroups' own counters, and GIB-HOURS is memory without page cache.
Each is followed by what the same pods requested while they ran. WAITED is the time that pods spent
without a node, and OVERFLOWS counts those that were sent to ordinary resources. LOST CORE-HOURS is
the CPU time of the pods that agents evicted. The peaks are the most that the namespace requested at
one time, beside its present cap.

On Kubernetes, the controller keeps these figures in a BatchUsage in each namespace, and they trail
by a minute or two. Whoever can view a namespace can read its own with `-n`. Figures are kept for 100
days: by the hour for today and the two days before, and otherwise by the day, in UTC. Both ends of
the period are rounded down to match.

The JSON has `since`, `until` and `namespaces`. Each of those has `namespace`, `usedCoreHours`,
`requestedCoreHours`, `usedGibHours`, `requestedGibHours`, `waitedSeconds`, `overflows`, `evictions`,
`lostCoreHours`, `peakCpuMilli`, `capCpuMilli`, `peakMemoryBytes` and `capMemoryBytes`. The CSV has
the same columns. There, a name that a spreadsheet would take for a number or a date starts with an
apostrophe.
)";

}  // namespace

void add_usage_command(CommandLine& line) {
  auto& arguments = line.keep<UsageArguments>();
  CLI::App& command =
      line.add({"usage", "Show what each namespace's batch has used, waited and lost",
                "kubectl sublet usage --since 7d\n  kubectl sublet usage -n ci -o csv", kUsageDescription},
               [&] { return usage_command(arguments, line.where, line.format(), line.wants_csv()); });
  line.with_agent(line.with_output(command, {"table", "json", "yaml", "csv"}));
  command.remove_option(command.get_option("--node"));
  const ValueFlags option{command};
  option("-n,--namespace", arguments.space, "NAME", "Only this namespace");
  option("--since", arguments.since, "WHEN",
         "The start of the period: an age such as 2h or 7d, or a date or time in RFC 3339. The default is 30d");
  option("--until", arguments.until, "WHEN", "The end of the period, written like --since");
}

}  // namespace sublet::cli
