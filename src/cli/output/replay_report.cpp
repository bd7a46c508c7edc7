#include "cli/output/replay_report.h"

#include <algorithm>

#include "base/text.h"
#include "cli/output/output.h"

namespace sublet::cli {
namespace {

using offline::Series;

std::int64_t known_in(const Series& series) {
  return std::ranges::count_if(series, [](const auto& each) { return each.has_value(); });
}

std::optional<std::int64_t> mean_of(const Series& series) {
  __int128 sum = 0;
  for (const auto& each : series) sum += each.value_or(0);
  const std::int64_t known = known_in(series);
  return known > 0 ? std::optional(static_cast<std::int64_t>(sum / known)) : std::nullopt;
}

Tree map_of(const std::map<std::string, std::int64_t>& counts) {
  Tree map = Tree::map();
  for (const auto& [name, count] : counts) map.add(name, count);
  return map;
}

Tree timeline_document(const offline::Timeline& timeline, bool with_series) {
  Tree document = Tree::map({{"capacity", std::ranges::max(timeline.capacity)},
                             {"knownSteps", known_in(timeline.use)},
                             {"judgedSteps", known_in(timeline.room)},
                             {"meanUse", mean_of(timeline.use)},
                             {"peakUse", std::ranges::max(timeline.use)},
                             {"meanRoom", mean_of(timeline.room)}});
  if (with_series)
    document.add("series", Tree::map({{"use", list_of(timeline.use)}, {"room", list_of(timeline.room)}}));
  return document;
}

Tree lending_document(const offline::Timeline& timeline, const offline::Lending& lending, BasisPoints margin,
                      bool with_series) {
  std::int64_t overruns = 0;
  std::int64_t worst = 0;
  for (std::size_t step = 0; step < timeline.room.size(); ++step) {
    if (!timeline.room[step] || lending.lendable[step] <= timeline.room[step]) continue;
    ++overruns;
    worst = std::max(worst, *lending.lendable[step] - *timeline.room[step]);
  }
  Tree document = Tree::map({{"margin", fmt::format("{:g}%", static_cast<double>(margin.count) / 100)},
                             {"meanLendable", mean_of(lending.lendable)},
                             {"meanLent", mean_of(lending.lent)},
                             {"overrunSteps", overruns},
                             {"worstOverrun", worst}});
  if (with_series) {
    document.add("series", Tree::map({{"lendable", list_of(lending.lendable)}, {"lent", list_of(lending.lent)}}));
  }
  return document;
}

// Counts the steps that are missing too.
std::int64_t steps_spanned(const Trace& trace) {
  std::int64_t steps = 1;
  for (std::size_t step = 1; step < trace.steps.size(); ++step) {
    const Duration interval = 1s * (trace.steps[step].unix_seconds - trace.steps[step - 1].unix_seconds);
    steps += std::max<std::int64_t>((interval + trace.period / 2) / trace.period, 1);
  }
  return steps;
}

std::string share_text(const Tree& part, const Tree& whole) {
  if (whole.integer() <= 0) return {};
  return fmt::format("{:.2f}%", 100 * static_cast<double>(*part.integer()) / static_cast<double>(*whole.integer()));
}

std::string counts_text(const Tree& counts) {
  return join(counts.children, ", ", [](const Tree& count) { return count.key + ' ' + count.text; });
}

}  // namespace

Tree replay_document(const Trace& trace, const offline::Timelines& timelines, std::span<const ReplayRun> runs,
                     Duration job_length, bool with_series) {
  Tree about = Tree::map({{"from", to_rfc3339(trace.steps.front().unix_seconds * 1000)},
                          {"to", to_rfc3339(trace.steps.back().unix_seconds * 1000)},
                          {"stepSeconds", trace.period / 1s},
                          {"steps", steps_spanned(trace)},
                          {"jobSeconds", job_length / 1s}});
  about.add("cpuMilli", timeline_document(timelines.cpu, with_series));
  about.add("memoryBytes", timeline_document(timelines.memory, with_series));
  if (with_series) about.add("times", list_of(trace.steps, &Trace::Step::unix_seconds));
  Tree results = Tree::list();
  for (const auto& [cpu_margin, memory_margin, replay] : runs) {
    Tree run = Tree::map();
    run.add("cpuMilli", lending_document(timelines.cpu, replay.cpu, cpu_margin, with_series));
    run.add("memoryBytes", lending_document(timelines.memory, replay.memory, memory_margin, with_series));
    run.add("finishedJobs", replay.finished_jobs);
    run.add("evictions", map_of(replay.evictions));
    run.add("dryRunEvictions", map_of(replay.dry_run_evictions));
    if (with_series) run.add("evicted", list_of(replay.evicted));
    results.push(std::move(run));
  }
  Tree document = Tree::map();
  document.add("trace", std::move(about));
  document.add("runs", std::move(results));
  return document;
}

std::string replay_tables(const Tree& document) {
  const struct {
    const char* name;
    const char* key;
    std::string (*text)(const Tree&);
  } resources[] = {{"cpu", "cpuMilli", amount_text<Millicores>}, {"memory", "memoryBytes", amount_text<Bytes>}};
  const Tree& trace = document["trace"];
  std::vector<Row> uses;
  std::vector<Row> loans;
  for (const auto& [name, key, text] : resources) {
    const Tree& timeline = trace[key];
    uses.push_back({name, text(timeline["capacity"]), share_text(timeline["knownSteps"], trace["steps"]),
                    text(timeline["meanUse"]), text(timeline["peakUse"]), text(timeline["meanRoom"])});
    for (const Tree& run : document["runs"].children) {
      const Tree& loan = run[key];
      if (loan["meanLendable"].is_null()) continue;
      loans.push_back({name, loan["margin"].text, text(loan["meanLendable"]), text(loan["meanLent"]),
                       share_text(loan["overrunSteps"], timeline["judgedSteps"]), text(loan["worstOverrun"])});
    }
  }
  std::vector<Row> endings;
  for (const Tree& run : document["runs"].children) {
    endings.push_back({run["cpuMilli"]["margin"].text + '/' + run["memoryBytes"]["margin"].text,
                       run["finishedJobs"].text, counts_text(run["evictions"]), counts_text(run["dryRunEvictions"])});
  }
  return fmt::format("From {} to {}, in steps of {}s\n", trace["from"].text.substr(0, 19) + 'Z',
                     trace["to"].text.substr(0, 19) + 'Z', trace["stepSeconds"].text) +
         table({"RESOURCE", "CAPACITY", "KNOWN", "MEAN USE", "PEAK USE", "MEAN ROOM"}, uses) +
         table({"RESOURCE", "MARGIN", "MEAN LENDABLE", "MEAN LENT", "OVERRUNS", "WORST"}, loans) +
         table({"MARGINS", "JOBS DONE", "EVICTIONS", "IN DRY RUN"}, endings);
}

}  // namespace sublet::cli
