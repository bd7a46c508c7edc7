#include <algorithm>

#include "base/file.h"
#include "base/log.h"
#include "base/quantity.h"
#include "base/text.h"
#include "cli/flags/command_line.h"
#include "cli/inputs.h"
#include "cli/output/output.h"
#include "cli/output/progress.h"
#include "cli/output/replay_report.h"
#include "offline/trace_reader.h"
#include "state/history/history_store.h"

namespace sublet::cli {
namespace {

struct ReplayArguments {
  std::string state_dir;
  std::vector<std::string> files;
  std::vector<std::string> traces;
  std::vector<std::string> margins;
  std::optional<std::string> cpu_capacity;
  std::optional<std::string> memory_capacity;
  std::string batch = "fill";
  std::string job_length = "1h";
  std::optional<std::string> plot;
  bool series = false;
};

constexpr std::size_t kMostMargins = 16;

// Stands in where the user gives none, for policies to select. The trace or a flag has the capacity.
constexpr const char* kPlainNode =
    "{apiVersion: v1, kind: Node, metadata: {name: replay}, status: {capacity: {cpu: 1, memory: 1Gi}}}";

struct Setup {
  Policy policy;
  std::optional<Node> node;
};

Result<Setup> read_setup(const std::vector<std::string>& files) {
  ASSIGN_OR_RETURN(auto inputs, read_inputs(files));
  ASSIGN_OR_RETURN(auto read, offline::read_offline_node(inputs));
  Setup setup;
  if (read.snapshot) {
    setup.node = read.snapshot->node;
  } else {
    inputs.push_back({"<node>", "---\n" + std::string(kPlainNode)});
    ASSIGN_OR_RETURN(read, offline::read_offline_node(inputs));
  }
  for (const std::string& note : read.notes) log::warning("{}", note);
  for (const std::string& note : read.foreign_notes) log::warning("{}", note);
  if (read.has_policies && !read.policy) {
    return fail("no policy covers {}", setup.node ? "that Node" : "a Node without labels; add yours with -f");
  }
  if (!read.has_policies && !files.empty()) log::warning("the files have no policy, so the built-in one is replayed");
  setup.policy = read.policy.value_or(Policy{});
  return setup;
}

Result<Trace> read_trace(const ReplayArguments& arguments) {
  if (arguments.traces.empty()) {
    auto store = agent::HistoryStore::visit(agent::HistoryStore::path_in(arguments.state_dir));
    if (!store) return std::unexpected(store.error().during("with no --trace"));
    return store->trace();
  }
  std::vector<offline::Input> inputs;
  for (const std::string& file : arguments.traces) {
    ASSIGN_OR_RETURN(auto input, read_input(file, offline::kLargestTraceFile));
    inputs.push_back(std::move(input));
  }
  std::vector<std::string> notes;
  auto trace = offline::read_trace(inputs, notes);
  if (!trace) return trace;
  for (const std::string& note : notes) log::warning("{}", note);
  return trace;
}

// A flag overrules the Node, which overrules the trace. A resource that the trace has no use of gets no capacity.
template <class Quantity>
Result<> set_capacity(Trace& trace, std::optional<Quantity> Resources::* resource, std::string_view flag,
                      const std::optional<std::string>& text, Result<Quantity> (*parse)(std::string_view),
                      std::optional<std::pair<Quantity, Quantity>> of_node) {
  std::optional<Quantity> capacity = of_node ? std::optional(of_node->first) : std::nullopt;
  RETURN_IF_FAILED(take_flag(flag, text, parse, capacity));
  if (text && capacity == Quantity{}) return fail("{} must be more than 0", flag);
  const auto has_use = [&](const Trace::Reading& reading) { return (reading.use.*resource).has_value(); };
  if (std::ranges::none_of(trace.steps,
                           [&](const auto& step) { return std::ranges::any_of(step.readings, has_use); })) {
    return {};
  }
  bool known = false;
  for (Trace::Step& step : trace.steps) {
    if (capacity) step.capacity.*resource = capacity;
    if (of_node) step.set_aside.*resource = of_node->second;
    known = known || step.capacity.*resource;
  }
  return known ? Result<>{} : fail("the node's size is not known; give {}, or its Node with -f", flag);
}

Result<> set_capacities(Trace& trace, const ReplayArguments& arguments, const std::optional<Node>& node) {
  RETURN_IF_FAILED(
      set_capacity(trace, &Resources::cpu, "--cpu-capacity", arguments.cpu_capacity, parse_cpu,
                   node ? std::optional(std::pair(node->cpu_capacity, node->cpu_reserved)) : std::nullopt));
  return set_capacity(
      trace, &Resources::memory, "--memory-capacity", arguments.memory_capacity, parse_memory,
      node ? std::optional(std::pair(node->memory[0].capacity, node->memory[0].reserved)) : std::nullopt);
}

Result<BasisPoints> parse_margin(std::string_view text) {
  const auto margin = parse_flag("--margin", text, parse_percent);
  if (margin && *margin > 100_pct) return fail("--margin: {} is more than 100%", quote(text));
  return margin;
}

Result<std::vector<ReplayRun>> runs_for(const std::vector<std::string>& margins, const LendingPolicy& lending) {
  if (margins.empty()) return std::vector<ReplayRun>{{lending.cpu.margin, lending.memory.margin}};
  if (margins.size() > kMostMargins) return fail("--margin takes at most {} margins", kMostMargins);
  std::vector<ReplayRun> runs;
  for (const std::string_view text : margins) {
    const std::size_t slash = text.find('/');
    ASSIGN_OR_RETURN(const auto cpu, parse_margin(text.substr(0, slash)));
    ASSIGN_OR_RETURN(const auto memory, slash == std::string_view::npos ? cpu : parse_margin(text.substr(slash + 1)));
    runs.push_back({cpu, memory});
  }
  return runs;
}

void warn_if_over_capacity(const offline::Timeline& timeline, std::string_view resource) {
  std::size_t over = 0;
  for (std::size_t step = 0; step < timeline.use.size(); ++step) {
    if (timeline.capacity[step] && timeline.use[step] > timeline.capacity[step]) ++over;
  }
  if (over > 0)
    log::warning("{} use is over the node's capacity in {} of {} steps", resource, over, timeline.use.size());
}

Result<> replay_command(const ReplayArguments& arguments, Format format) {
  ASSIGN_OR_RETURN(const auto job_length, parse_flag("--job-length", arguments.job_length, parse_duration));
  if (job_length < 1s || job_length > 168h) return fail("--job-length must be from 1s to 168h");
  ASSIGN_OR_RETURN(auto setup, read_setup(arguments.files));
  ASSIGN_OR_RETURN(auto runs, runs_for(arguments.margins, setup.policy.lending));
  ASSIGN_OR_RETURN(auto trace, read_trace(arguments));
  RETURN_IF_FAILED(set_capacities(trace, arguments, setup.node));
  const offline::Timelines timelines = offline::timelines_of(trace, job_length);
  if (!std::ranges::max(timelines.cpu.use) && !std::ranges::max(timelines.memory.use)) {
    return fail("at no time does the trace give the cpu or memory that the services use");
  }

  using enum offline::BatchSource;
  const offline::BatchSource batch = arguments.batch == "fill" ? fill : arguments.batch == "recorded" ? recorded : none;
  warn_if_over_capacity(timelines.cpu, "CPU");
  warn_if_over_capacity(timelines.memory, "memory");
  if (batch == recorded && std::ranges::count(trace.workloads, PodClass::batch, &Trace::Workload::pod_class) == 0) {
    log::warning("the trace has no batch, so nothing can be evicted; try --batch fill");
  }
  for (ReplayRun& run : runs) {
    setup.policy.lending.cpu.margin = run.cpu_margin;
    setup.policy.lending.memory.margin = run.memory_margin;
    const Progress progress(fmt::format("replaying margin {} of {}", &run - runs.data() + 1, runs.size()));
    run.replay = offline::replay(trace, setup.policy, batch, job_length);
  }
  if (arguments.plot) RETURN_IF_FAILED(write_file(*arguments.plot, plot_as_svg(trace, timelines, runs)));
  RETURN_IF_FAILED(print(replay_document(trace, timelines, runs, job_length, arguments.series), format, replay_tables));
  return format == Format::table ? write_all(STDOUT_FILENO, plot_for_terminal(trace, timelines, runs)) : Result<>{};
}

constexpr std::string_view kReplayDescription = R"(
This puts one node's past use through the agent's own decisions, to help you choose a margin. It
reads the 14 days of history that the agent keeps, or a CSV file. It changes nothing, and can run
beside the agent.

The past use is called a trace, and each sample in it is a step. By default, the replay fills the
lendable capacity with jobs, each of which is 5% of the node and uses all that it requests. `--batch
recorded` replays the trace's own batch instead. The result has these figures, under `trace` and
`runs` in JSON:

- `knownSteps` of `steps` is how many steps have a known use. The means are over those.
- `meanUse` and `peakUse` are the use of all but batch.
- `meanRoom` is what could be lent with perfect foresight.
- `meanLendable` is what the policy would lend, and `meanLent` is what the jobs requested of it.
- `overrunSteps` of `judgedSteps` is how often more was lendable than there turned out to be room
  for. `worstOverrun` is the largest such excess.
- `finishedJobs` is how many jobs ran their full length.
- `evictions` and `dryRunEvictions` count the evicted jobs, by plugin.

A replay sees nothing between two steps, and no page cache or waiting. Its forecast starts with no
history. In the agent's history all services count as one, so the formula `maxUsageRequest` lends
more in a replay than it would live.

A CSV file has a header and these columns. Only `time` is required.

- `time` is in Unix seconds or milliseconds, or is a date such as `2026-01-15T10:00:00Z`.
- `cpu` and `memory` are the use, in cores and in bytes without page cache, or as Kubernetes
  quantities.
- `cpu_request` and `memory_request` are the requests, in the same units. Each applies until a later
  row changes it.
- `namespace` and `pod` name the pod. Without them, a row is the sum for its class.
- `class` is `service` (the default), `batch`, or `system` for what runs outside pods.
- `node`, if it is there, must be the same in every row.

Cells can be separated by commas, semicolons or tabs, and rows can come in any order. Several files
are joined on `time`, `namespace`, `pod` and `class`. An empty cell or `NaN` is unknown, and not
zero. If a pod has no data for up to three steps, it is assumed to use all that it requests. After
that it is taken to have ended.
)";

}  // namespace

void add_replay_command(CommandLine& line) {
  auto& arguments = line.keep<ReplayArguments>();
  CLI::App& command = line.add({"replay", "Show what a policy would have lent and evicted, given past use",
                                "sudo sublet replay --margin 5%,10%,20% --plot margins.svg", kReplayDescription},
                               [&] { return replay_command(arguments, line.format()); });
  describe_state(line.with_output(command), arguments.state_dir);
  const ValueFlags option{command};
  option("--trace", arguments.traces, "FILE", "Past use as CSV, in place of the agent's own history");
  option("-f,--filename", arguments.files, "FILE", "Policies, and the Node; by default the built-in policy");
  option("--margin", arguments.margins, "LIST", "Margins to compare, such as 5%,10% or, as CPU/memory, 5%/20%")
      ->delimiter(',');
  option("--cpu-capacity", arguments.cpu_capacity, "QUANTITY", "The node's CPU");
  option("--memory-capacity", arguments.memory_capacity, "QUANTITY", "The node's memory");
  command
      .add_option("--batch", arguments.batch,
                  "Simulate jobs that take all that is lendable, replay the trace's own batch, or run none")
      ->check(CLI::IsMember({"fill", "recorded", "none"}))
      ->capture_default_str();
  option("--job-length", arguments.job_length, "DURATION", "How long a simulated job runs")->capture_default_str();
  option("--plot", arguments.plot, "FILE", "Also draw the result as SVG");
  command.add_flag("--series", arguments.series, "Put each step's figures in JSON and YAML");
}

}  // namespace sublet::cli
