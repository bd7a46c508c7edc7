#include "base/http/metric_table.h"
#include "cli/manual/pages.h"

namespace sublet::cli {
namespace {

// In the order of MetricFacts::Server.
constexpr std::array kMetricHeadings = {
    R"(## Every agent

The chart's agents listen on port 9847, and a standalone agent listens where `--listen` says. `/healthz` passes while
the agent's loop runs. `/readyz` fails with a line for each reason why the agent cannot do all of its job. A refused
policy does not fail it, because that would stall an upgrade. An unknown value is left out, and is not reported as 0.)",
    "## An agent on Kubernetes", "## The controller\n\nThe chart's controller listens on port 9848.",
    R"(## The descheduler

The descheduler listens on port 10258, over HTTPS with a self-signed certificate unless it is given one. A one-off run
listens only inside a pod, or with `--secure-port`.)"};

}  // namespace

std::string metric_reference() {
  std::string page =
      "# Metrics\n\nEach program serves `/metrics`, `/healthz` and `/readyz`, without authentication. A name that ends "
      "in `_total` is a counter.\n[Monitor sublet](../how-to/monitor.md) sets up the dashboard and the alerts.\n";
  std::optional<MetricFacts::Server> server;
  for (const MetricFacts& metric : kMetrics) {
    if (std::exchange(server, metric.server) != metric.server) {
      page += fmt::format("\n{}\n\n| Metric | Labels | Meaning |\n|---|---|---|\n",
                          kMetricHeadings.at(std::to_underlying(metric.server)));
    }
    page += fmt::format("| `{}` | {} | {} |\n", metric.name, metric.labels, metric.help);
  }
  return page;
}

}  // namespace sublet::cli
