#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/http/metric_table.h"

namespace sublet {

// One scrape. The number of series must have a bound, so no label's value comes from a pod or a policy without one.
class MetricSet {
 public:
  using Labels = std::vector<std::pair<std::string, std::string>>;

  static constexpr const char* kContentType = "text/plain; version=0.0.4; charset=utf-8";

  void add(const Metric& metric, double value, Labels labels = {});

  [[nodiscard]] std::string text() const;

 private:
  struct Family {
    MetricFacts facts{};
    std::vector<std::pair<Labels, double>> series;
  };

  std::map<std::string_view, Family> families_;
};

}  // namespace sublet
