#include <unistd.h>

#include <cstdlib>
#include <future>
#include <utility>

#include "base/file.h"
#include "base/text.h"
#include "cli/agent_link.h"
#include "cli/cluster/fleet_status.h"
#include "cli/flags/command_line.h"
#include "cli/inputs.h"
#include "cli/output/output.h"
#include "cli/output/progress.h"
#include "cli/top/screen.h"
#include "cli/top/widgets.h"

namespace sublet::cli {
namespace {

struct TopArguments {
  std::optional<std::string> interval;
  bool once = false;
};

constexpr Duration kBetweenLooks = 100ms;

// A node or the fleet, read on another thread so that keys never wait for it.
class StatusFeed {
 public:
  static Result<std::unique_ptr<StatusFeed>> open(const AgentTarget& where, std::optional<Duration> interval) {
    auto feed = std::make_unique<StatusFeed>();
    feed->names_ = where.target_names();
    feed->interval_ = interval.value_or(where.is_fleet() ? 15s : where.is_remote() ? 2s : 1s);
    if (where.is_fleet()) {
      ASSIGN_OR_RETURN(feed->session_, open_session(where.cluster));
    } else {
      ASSIGN_OR_RETURN(feed->link_, AgentLink::open(where));
    }
    return feed;
  }

  [[nodiscard]] bool is_fleet() const { return !link_; }
  [[nodiscard]] bool is_reading() const { return reading_.valid(); }
  [[nodiscard]] const Tree& latest() const { return latest_; }
  [[nodiscard]] const std::string& problem() const { return problem_; }

  Result<> read_now() {
    take(read());
    return problem_.empty() ? Result<>{} : fail("{}", problem_);
  }

  // True when there is news.
  bool follow(bool is_shown) {
    if (is_reading() && reading_.wait_for(0s) == std::future_status::ready) {
      take(reading_.get());
      return true;
    }
    if (is_shown && !is_reading() && Clock::now() >= due_)
      reading_ = std::async(std::launch::async, &StatusFeed::read, this);
    return false;
  }

  Frame draw(ViewState& view) const {
    if (latest_.is_null()) return {};
    return is_fleet() ? draw_fleet(latest_, view) : draw_node(latest_, view);
  }

 private:
  Result<Tree> read() { return link_ ? link_->ask("status") : fleet_status(*session_); }

  void take(Result<Tree> reading) {
    problem_ = reading ? "" : reading.error().message;
    if (reading) latest_ = with_names(std::move(*reading), names_);
    due_ = Clock::now() + interval_;
  }

  std::optional<AgentLink> link_;
  std::unique_ptr<Session> session_;
  TargetNames names_{};
  Duration interval_{};
  Instant due_;
  Tree latest_;
  std::string problem_;
  std::future<Result<Tree>> reading_;
};

template <class Choice>
Choice next_of_four(Choice choice) {
  return static_cast<Choice>((static_cast<int>(choice) + 1) % 4);
}

class LiveView {
 public:
  LiveView(AgentTarget where, std::optional<Duration> interval, std::unique_ptr<StatusFeed> first, ViewState view)
      : where_(std::move(where)), interval_(interval), view_(view) {
    feeds_[""] = std::move(first);
  }

  void run() {
    for (Key key = Key::resized; key != Key::quit; key = Screen::await_key(kBetweenLooks)) {
      obey(key);
      bool has_news = key != Key::none;
      for (const auto& [name, feed] : feeds_) has_news = feed->follow(name == shown_) || has_news;
      std::erase_if(feeds_, [&](const auto& each) {
        return !each.first.empty() && each.first != shown_ && !each.second->is_reading();
      });
      if (!has_news) continue;
      Screen::measure(view_);
      Screen::show(shown().draw(view_), fitted(footer(), view_.width - 1));
    }
  }

  [[nodiscard]] bool is_reading() const {
    return std::ranges::any_of(feeds_, [](const auto& each) { return each.second->is_reading(); });
  }

 private:
  [[nodiscard]] const StatusFeed& shown() const { return *feeds_.at(shown_); }

  void obey(Key key) {
    if (key != Key::none) complaint_.clear();
    const std::size_t step = key == Key::up || key == Key::down ? 1 : 10;
    if (key == Key::up || key == Key::page_up) view_.row -= std::min(view_.row, step);
    if (key == Key::down || key == Key::page_down) view_.row += step;
    if (key == Key::next_order) view_.order = next_of_four(view_.order);
    if (key == Key::next_pane && !shown().is_fleet()) view_.pane = next_of_four(view_.pane);
    if (key == Key::next_order || key == Key::next_pane) view_.row = 0;
    if (key == Key::enter && shown().is_fleet()) open_chosen_node();
    if (key == Key::back && !shown_.empty()) {
      shown_.clear();
      view_ = fleet_view_;
    }
  }

  void open_chosen_node() {
    const std::vector<const Tree*> nodes = nodes_in_order(shown().latest(), view_.order);
    if (view_.row >= nodes.size()) return;
    where_.node = (*nodes[view_.row])["node"].text;
    auto feed = StatusFeed::open(where_, interval_);
    if (!feed) {
      complaint_ = feed.error().message;
      return;
    }
    shown_ = *where_.node;
    feeds_.try_emplace(shown_, std::move(*feed));
    fleet_view_ = view_;
    view_.row = 0;
  }

  [[nodiscard]] Line footer() const {
    if (const std::string& problem = complaint_.empty() ? shown().problem() : complaint_; !problem.empty()) {
      return {{printable((shown().latest().is_null() ? "" : "Out of date: ") + problem), Tone::bad}};
    }
    const bool is_fleet = shown().is_fleet();
    const std::array orders = {"CPU", "memory", is_fleet ? "issues" : "wait", "name"};
    const std::array panes = {"all", "services", "batch", "actions"};
    std::string keys = fmt::format("q quit   s sort: {}", orders.at(static_cast<std::size_t>(view_.order)));
    keys += is_fleet ? "   arrows choose   Enter open"
                     : fmt::format("   Tab show: {}", panes.at(static_cast<std::size_t>(view_.pane)));
    if (!is_fleet && view_.pane != Pane::all) keys += "   arrows scroll";
    if (!shown_.empty()) keys += "   Esc back";
    return {{keys, Tone::faint}};
  }

  AgentTarget where_;
  std::optional<Duration> interval_;
  ViewState view_;
  ViewState fleet_view_;
  // By the node opened from the fleet. The first has no name.
  std::map<std::string, std::unique_ptr<StatusFeed>> feeds_;
  std::string shown_;
  std::string complaint_;
};

std::string frame_as_text(const Frame& frame) {
  std::string text;
  for (const Line& line : frame) {
    for (const Span& span : line) text += in_tone(span.tone, span.text);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

Result<> top_command(const TopArguments& arguments, const AgentTarget& where, Format format) {
  if (format != Format::table) return status_command(where, format);
  std::optional<Duration> interval;
  if (arguments.interval) {
    ASSIGN_OR_RETURN(interval, parse_flag_duration("--interval", *arguments.interval, 200ms, 1h));
  }
  ASSIGN_OR_RETURN(auto feed, StatusFeed::open(where, interval));
  // Before the screen is taken, since a credential plugin may have something to say.
  RETURN_IF_FAILED(with_progress("reading", [&] { return feed->read_now(); }));
  const bool is_terminal = ::isatty(STDOUT_FILENO) != 0;
  ViewState view{.width = is_terminal ? terminal_width() : 132, .has_unicode = is_terminal && can_show_unicode()};
  if (arguments.once || !is_capable_terminal(STDOUT_FILENO) || ::isatty(STDIN_FILENO) == 0) {
    return write_all(STDOUT_FILENO, frame_as_text(feed->draw(view)));
  }
  ASSIGN_OR_RETURN(auto screen, Screen::open());
  LiveView live(where, interval, std::move(feed), view);
  live.run();
  screen.reset();
  if (live.is_reading()) std::_Exit(0);  // A server that does not answer must not hold the user up.
  return {};
}

constexpr std::string_view kTopDescription = R"(
This is a live view of what `sublet status` shows. Press `s` to change the order, Tab and the arrows
to scroll through a section, and `q` to quit. In a cluster, Enter opens a node and Esc goes back.

`pressure` is the share of the last ten seconds in which some task stalled. `WAIT`, `THROTTLED` and
`STALL` are the shares of a pod's time that it lost to waiting for a CPU, to its own CPU limit, and
to memory. A wider terminal gets more columns. `-o json` prints what `sublet status` does.
)";

}  // namespace

void add_top_command(CommandLine& line) {
  auto& arguments = line.keep<TopArguments>();
  CLI::App& command = line.add({"top", "Watch services, batch and what is done to them",
                                "sudo sublet top\n  kubectl sublet top --node worker-1", kTopDescription},
                               [&] { return top_command(arguments, line.where, line.format()); });
  line.with_agent(line.with_output(command));
  const ValueFlags option{command};
  option("--interval", arguments.interval, "DURATION",
         "The time between readings; by default 1s, 2s with --node, and 15s for a cluster");
  command.add_flag("--once", arguments.once, "Print one frame and end, as when the output is piped");
}

}  // namespace sublet::cli
