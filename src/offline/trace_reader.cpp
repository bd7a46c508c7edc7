#include "offline/trace_reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <map>

#include "base/quantity.h"
#include "base/text.h"
#include "syntax/csv.h"
#include "syntax/source_text.h"

namespace sublet::offline {
namespace {

enum Column : std::size_t { kTime, kNode, kNamespace, kPod, kClass, kCpu, kMemory, kCpuRequest, kMemoryRequest };
constexpr std::array<std::string_view, 9> kColumns = {"time", "node",   "namespace",   "pod",           "class",
                                                      "cpu",  "memory", "cpu_request", "memory_request"};
constexpr std::size_t kLongestAbsence = 3;  // In steps. A pod that is missing for longer had left.
constexpr std::int64_t kEndOf2199 = 7'258'118'400;

std::string lowercase(std::string text) {
  for (char& letter : text) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return text;
}

std::optional<std::int64_t> parse_date(std::string text) {
  if (text.size() > 10 && text[10] == 'T') text[10] = ' ';
  std::tm date{};
  const char* rest = ::strptime(text.c_str(), "%Y-%m-%d %H:%M", &date);
  if (rest != nullptr && *rest == ':') rest = ::strptime(rest, ":%S", &date);
  if (rest != nullptr && *rest == '.') rest += 1 + std::string(rest + 1).append("x").find_first_not_of("0123456789");
  if (rest != nullptr && *rest != '\0') rest = ::strptime(rest, "%z", &date);
  if (rest != text.c_str() + text.size()) return std::nullopt;
  const std::int64_t ahead = date.tm_gmtoff;
  const int day = date.tm_mday;
  const std::int64_t seconds = ::timegm(&date);
  return date.tm_mday == day ? std::optional(seconds - ahead) : std::nullopt;
}

Result<std::int64_t> parse_time(const std::string& text) {
  const auto number = parse_real(text);
  std::optional<std::int64_t> seconds = number ? std::nullopt : parse_date(text);
  // Grafana counts milliseconds.
  if (number >= 0 && number < 1e15) seconds = std::llround(*number >= 1e11 ? *number / 1000 : *number);
  if (seconds >= 0 && seconds < kEndOf2199) return *seconds;
  return fail("{} is neither Unix time nor like 2026-01-15T10:00:00Z", quote(text));
}

template <class Quantity>
Result<> set_amount(std::optional<Quantity>& amount, const std::string& text,
                    Result<Quantity> (*parse)(std::string_view)) {
  if (text.empty() || text == "NaN" || text == "null") return {};
  ASSIGN_OR_RETURN(const auto parsed, parse(text));
  if (amount && amount != parsed) {
    return fail("{} differs from an earlier row for this time; sum containers by pod, and export one node",
                quote(text));
  }
  amount = parsed;
  return {};
}

class TraceAssembler {
 public:
  explicit TraceAssembler(std::vector<std::string>& notes) : notes_(notes) {}

  Result<> read(const Input& input) {
    const std::string text = to_plain_text(input.text);
    CsvReader reader(text);
    std::vector<std::string> cells;
    width_ = 0;
    while (true) {
      const Result<bool> more = reader.next(cells);
      if (more == false) return width_ > 0 ? Result<>{} : fail("{} is empty", printable(input.file));
      const Result<> taken = !more         ? std::unexpected(more.error())
                             : width_ == 0 ? take_heading(cells)
                                           : take_row(cells);
      if (!taken) return std::unexpected(taken.error().during("{}:{}", printable(input.file), reader.line()));
    }
  }

  Result<Trace> finish() && {
    if (series_.empty()) return fail("the trace has no rows");
    Trace trace;
    std::vector<std::int64_t> times;
    for (const auto& [workload, readings] : series_) {
      for (const auto& [time, reading] : readings) times.push_back(time);
    }
    std::ranges::sort(times);
    times.erase(std::ranges::unique(times).begin(), times.end());
    if (times.size() < 2) return fail("the trace has only one time");
    std::vector<std::int64_t> intervals;
    for (const std::int64_t time : times) {
      if (!trace.steps.empty()) intervals.push_back(time - trace.steps.back().unix_seconds);
      trace.steps.push_back({time});
    }
    std::ranges::sort(intervals);
    trace.period = 1s * intervals[(intervals.size() - 1) / 2];
    if (trace.period > 24h) return fail("the trace's step is over a day; is its time in seconds?");

    for (const auto& [workload, readings] : series_) {
      lay_out(readings, workload.first == "/", trace);
      trace.workloads.push_back({workload.first, workload.second});
    }
    if (skips_ > adjacent_) return fail("the pods are not sampled at the same times; export them with one range query");
    return trace;
  }

 private:
  using Readings = std::map<std::int64_t, Trace::Reading>;

  Result<> take_heading(const std::vector<std::string>& cells) {
    places_.fill(std::nullopt);
    width_ = cells.size();
    for (std::size_t place = 0; place < cells.size(); ++place) {
      std::string name = lowercase(cells[place]);
      std::ranges::replace_if(name, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
      const auto column = static_cast<std::size_t>(std::ranges::find(kColumns, name) - kColumns.begin());
      if (name.empty()) continue;
      if (column == kColumns.size()) {
        notes_.push_back(fmt::format("left out the column {}{}", quote(cells[place]), did_you_mean(name, kColumns)));
        continue;
      }
      if (std::exchange(places_[column], place)) return fail("a second column {}", quote(name));
    }
    if (!places_[kTime]) return fail("there is no column \"time\"; the first row must name the columns");
    if (std::exchange(by_pod_, places_[kPod].has_value()) == !places_[kPod].has_value()) {
      return fail("either every file has a column \"pod\" or none has");
    }
    return {};
  }

  Result<> take_row(const std::vector<std::string>& cells) {
    if (cells.size() != width_) return fail("{} cells, and the first row has {}", cells.size(), width_);
    const auto cell = [&](Column column) { return places_[column] ? cells[*places_[column]] : std::string(); };
    const auto in = [](Column column, const Error& error) {
      return std::unexpected(error.during("{}", kColumns[column]));
    };
    const auto time = parse_time(cell(kTime));
    if (!time) return in(kTime, time.error());
    if (node_.empty()) node_ = cell(kNode);
    if (!cell(kNode).empty() && cell(kNode) != node_)
      return fail("node: a second one, after {}; keep one", quote(node_));
    const auto pod_class = cell(kClass).empty() ? PodClass::service : parse_pod_class(lowercase(cell(kClass)));
    if (!pod_class) return fail("class: {} is not service, batch or system", quote(cell(kClass)));
    Trace::Reading& reading = series_[{cell(kNamespace) + '/' + cell(kPod), *pod_class}][*time];
    for (const auto& [column, outcome] : {
             std::pair{kCpu, set_amount(reading.use.cpu, cell(kCpu), parse_kubernetes_cpu)},
             std::pair{kMemory, set_amount(reading.use.memory, cell(kMemory), parse_kubernetes_memory)},
             std::pair{kCpuRequest, set_amount(reading.requests.cpu, cell(kCpuRequest), parse_kubernetes_cpu)},
             std::pair{kMemoryRequest,
                       set_amount(reading.requests.memory, cell(kMemoryRequest), parse_kubernetes_memory)},
         }) {
      if (!outcome) return in(column, outcome.error());
    }
    return {};
  }

  // A pod that misses a few steps is there with unknown use, and keeps its requests. A whole class never leaves.
  void lay_out(const Readings& readings, bool workload_is_class, Trace& trace) {
    const std::size_t workload = trace.workloads.size();
    std::optional<std::size_t> last;
    Resources requests;
    for (auto [time, reading] : readings) {
      const auto step = static_cast<std::size_t>(
          std::ranges::lower_bound(trace.steps, time, {}, &Trace::Step::unix_seconds) - trace.steps.begin());
      const std::size_t missed = last ? step - *last - 1 : 0;
      if (last) ++(missed == 0 ? adjacent_ : skips_);
      for (std::size_t back = 1; back <= missed && (missed <= kLongestAbsence || workload_is_class); ++back) {
        trace.steps[step - back].readings.push_back({workload, {}, requests});
      }
      if (reading.requests.cpu) requests.cpu = reading.requests.cpu;
      if (reading.requests.memory) requests.memory = reading.requests.memory;
      trace.steps[step].readings.push_back({workload, reading.use, requests});
      last = step;
    }
  }

  std::vector<std::string>& notes_;
  std::string node_;
  std::array<std::optional<std::size_t>, kColumns.size()> places_;
  std::size_t width_ = 0;
  std::optional<bool> by_pod_;
  std::map<std::pair<std::string, PodClass>, Readings> series_;
  std::size_t adjacent_ = 0;
  std::size_t skips_ = 0;
};

}  // namespace

Result<Trace> read_trace(std::span<const Input> inputs, std::vector<std::string>& notes) {
  std::int64_t lines = 0;
  for (const Input& input : inputs) {
    lines += std::max(std::ranges::count(input.text, '\n'), std::ranges::count(input.text, '\r'));
  }
  if (lines > kMostTraceLines) return fail("the trace has more than {} lines; use a longer step", kMostTraceLines);
  TraceAssembler assembler(notes);
  for (const Input& input : inputs) RETURN_IF_FAILED(assembler.read(input));
  return std::move(assembler).finish();
}

}  // namespace sublet::offline
