#pragma once

#include <map>
#include <string>
#include <vector>

namespace sublet {

// One scrape. No label's value may come from a pod or a policy, so that the number of series is fixed.
class MetricSet {
 public:
  using Labels = std::vector<std::pair<std::string, std::string>>;

  static constexpr const char* kContentType = "text/plain; version=0.0.4; charset=utf-8";

  // A name that ends in "_total" is a counter's, and any other a gauge's.
  void add(const std::string& name, const char* help, double value, Labels labels = {});

  [[nodiscard]] std::string text() const;

 private:
  struct Family {
    const char* help = "";
    std::vector<std::pair<Labels, double>> series;
  };

  std::map<std::string, Family> families_;
};

}  // namespace sublet
