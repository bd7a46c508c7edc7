#include <algorithm>
#include <span>
#include <utility>

#include "base/text.h"
#include "cli/top/widgets.h"

namespace sublet::cli {
namespace {

constexpr std::size_t kLabelWidth = 10;
constexpr std::size_t kWidestName = 60;

struct Section {
  Line heading;
  Frame rows;
};

Line node_title(const Tree& status) {
  const Tree& policy = status["policy"]["name"];
  Line title{{printable(status["node"].text), Tone::strong},
             {printable(fmt::format("  {}, cgroup {}", policy.is_null() ? "no policy" : "policy " + policy.text,
                                    status["cgroupMode"].text))}};
  if (status["dryRun"].text == "true") title.push_back({"  DRY RUN", Tone::wary});
  return title;
}

// The two worst things that there are to say, if any.
Frame alarm_lines(const Tree& status) {
  Frame lines;
  const auto add = [&](const char* label, const std::string& text, Tone tone) {
    lines.push_back(fitted({{label, tone}}, kLabelWidth) + Line{{printable(text), tone}});
  };
  for (const Tree& problem : status["problems"].children) add("not ready", problem.text, Tone::bad);
  for (const Tree& each : status["pressures"].children) {
    add("threshold",
        fmt::format("{} for {}s: {}", each["plugin"].text, each["lastedSeconds"].text, each["reason"].text),
        each["acts"].text == "true" ? Tone::bad : Tone::wary);
  }
  for (const Tree& each : status["harmLimits"].children) {
    add("limit", fmt::format("{}: {}", each["limit"].text, each["reason"].text), Tone::wary);
  }
  if (const Tree& error = status["policy"]["error"]; !error.is_null()) add("refused", error.text, Tone::wary);
  lines.resize(std::min<std::size_t>(lines.size(), 2));
  return lines;
}

Line stall_line(const Tree& stalls) {
  Line line = fitted({{"pressure"}}, kLabelWidth);
  for (const Tree& stall : stalls.children) line = line + Line{{printable(stall.key) + " "}, share(stall), {"   "}};
  return line;
}

// Two lines at most. With many nodes, the bars give way to percentages.
Frame numa_lines(const Tree& nodes, const ViewState& view) {
  const std::size_t count = nodes.children.size();
  const std::size_t room = view.width - std::min(view.width, kLabelWidth);
  const std::size_t across = std::max<std::size_t>((count + 1) / 2, 2);
  const std::size_t each = std::max<std::size_t>(room / across, 8);
  Frame lines;
  for (std::size_t at = 0; at < count; ++at) {
    if (at % across == 0) lines.push_back(fitted({{at == 0 ? "NUMA" : ""}}, kLabelWidth));
    const Tree& node = nodes.children[at];
    const std::int64_t capacity = std::max<std::int64_t>(node["capacityBytes"].integer().value_or(0), 1);
    const std::string id = printable(node["id"].text) + " ";
    const std::string size = each >= 30 ? fmt::format(" {:>7}", figure<Bytes>(node["usedBytes"])) : "";
    const std::string percent = fmt::format(" {:>3}%  ", scale(node["usedBytes"].integer().value_or(0), 100, capacity));
    const std::size_t text = id.size() + size.size() + percent.size();
    lines.back() = lines.back() + fitted(Line{{id}} +
                                             bar(node["usedBytes"].integer(), capacity, each - std::min(each, text),
                                                 Tone::service, view) +
                                             Line{{size}, {percent, Tone::faint}},
                                         std::max(each, text));
  }
  return lines;
}

std::vector<const Tree*> pods_in_order(const Tree& pods, bool of_batch, Order order) {
  std::vector<const Tree*> chosen;
  for (const Tree& pod : pods.children) {
    if ((pod["class"].text == "batch") == of_batch) chosen.push_back(&pod);
  }
  const char* key = order == Order::cpu ? "cpuMilli" : order == Order::memory ? "memoryBytes" : "cpuWaitBasisPoints";
  if (order == Order::name) return chosen;
  std::ranges::stable_sort(chosen, std::greater(), [&](const Tree* pod) { return (*pod)["usage"][key].integer(); });
  return chosen;
}

Section pod_section(const Tree& pods, bool of_batch, const ViewState& view) {
  const std::vector<const Tree*> chosen = pods_in_order(pods, of_batch, view.order);
  const char* bound = of_batch ? "LIMIT" : "RESERVED";
  const std::vector<Column> columns{{fmt::format("{} ({})", of_batch ? "BATCH" : "SERVICES", chosen.size())},
                                    {"CPU", 6},
                                    {bound, 8, 72},
                                    {"WAIT", 6, 50},
                                    {"THROTTLED", 9, 60},
                                    {"MEMORY", 7},
                                    {bound, 8, 80},
                                    {"STALL", 6, 100},
                                    {"CACHE", 7, 110},
                                    {"DISK WAIT", 9, 120}};
  std::size_t widest = 24;
  for (const Tree& pod : pods.children) widest = std::clamp(pod["pod"].text.size() + 14, widest, kWidestName);
  Section section{table_line(columns, {}, widest, view)};
  for (const Tree* pod : chosen) {
    const Tree& usage = (*pod)["usage"];
    const Tree& bounds = (*pod)[of_batch ? "limits" : "reserved"];
    const std::string& state = (*pod)["state"].text;
    const Span name = state == "running" ? Span{printable((*pod)["pod"].text), of_batch ? Tone::batch : Tone::plain}
                                         : Span{printable(fmt::format("({}) {}", state, (*pod)["pod"].text)),
                                                state == "terminating" || state == "killed" ? Tone::bad : Tone::faint};
    section.rows.push_back(table_line(columns,
                                      {name,
                                       {figure<Millicores>(usage["cpuMilli"])},
                                       {figure<Millicores>(bounds["cpuMilli"]), Tone::faint},
                                       share(usage["cpuWaitBasisPoints"]),
                                       share(usage["throttledBasisPoints"]),
                                       {figure<Bytes>(usage["memoryBytes"])},
                                       {figure<Bytes>(bounds["memoryBytes"]), Tone::faint},
                                       share(usage["memoryStallBasisPoints"]),
                                       {figure<Bytes>(usage["cacheBytes"]), Tone::faint},
                                       share(usage["ioStallBasisPoints"])},
                                      widest, view));
  }
  return section;
}

Section action_section(const Tree& recent) {
  Section section{{{"LATEST ACTIONS (UTC)", Tone::strong}}};
  for (const Tree& entry : recent.children) {
    const auto text = [&](const char* key) { return printable(entry[key].text); };
    const std::string time = text("time");
    const std::string action = text("action");
    const std::string change = text("file").empty() ? "" : fmt::format(" {}={}", text("file"), text("value"));
    section.rows.push_back(
        {{time.substr(std::min(time.find('T') + 1, time.size()), 8) + " ", Tone::faint},
         {fmt::format("{:8} ", action), action == "evict" || action.ends_with("kill") ? Tone::bad : Tone::plain},
         {text("target") + change},
         {" " + text("reason"), Tone::faint}});
  }
  std::ranges::reverse(section.rows);
  return section;
}

// Rows are dealt out one at a time, so that a short section leaves its room to the others.
std::vector<std::size_t> share_rows(const std::vector<Section>& sections, std::size_t room) {
  std::vector<std::size_t> shares(sections.size());
  for (bool dealt = true; std::exchange(dealt, false);) {
    for (std::size_t at = 0; at < sections.size() && room > 0; ++at) {
      if (shares[at] == sections[at].rows.size()) continue;
      ++shares[at];
      --room;
      dealt = true;
    }
  }
  return shares;
}

}  // namespace

Frame draw_node(const Tree& status, ViewState& view) {
  Frame frame{node_title(status)};
  const Tree& machine = status["machine"];
  for (const Frame& part : {account_bars(status, view), numa_lines(machine["numaNodes"], view),
                            Frame{stall_line(machine["stallBasisPoints"])}, alarm_lines(status)}) {
    frame.insert(frame.end(), part.begin(), part.end());
  }
  std::vector<Section> sections{pod_section(status["pods"], false, view), pod_section(status["pods"], true, view),
                                action_section(status["recent"])};
  if (!view.height) sections.back().rows.resize(std::min<std::size_t>(sections.back().rows.size(), 8));
  if (view.pane != Pane::all) sections = {Section(sections[static_cast<std::size_t>(view.pane) - 1])};

  const std::size_t height = view.height.value_or(SIZE_MAX);
  const bool is_roomy = height >= 30;
  const std::size_t taken = frame.size() + sections.size() * (is_roomy ? 2 : 1) + (is_roomy ? 0 : 1);
  const std::vector<std::size_t> shares = share_rows(sections, height - std::min(height, taken));
  view.row = view.pane == Pane::all ? 0 : std::min(view.row, sections[0].rows.size() - shares[0]);
  for (std::size_t at = 0; at < sections.size(); ++at) {
    if (is_roomy || at == 0) frame.emplace_back();
    frame.push_back(sections[at].heading);
    std::ranges::copy(std::span(sections[at].rows).subspan(view.row, shares[at]), std::back_inserter(frame));
  }
  frame.resize(std::min(frame.size(), height));
  for (Line& line : frame) line = fitted(line, view.width);
  return frame;
}

}  // namespace sublet::cli
