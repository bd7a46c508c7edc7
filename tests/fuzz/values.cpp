// Targets for what is a word or a line long.
#include "base/quantity.h"
#include "harness.h"
#include "kube/encoding.h"
#include "model/cpus.h"
#include "objects/selector_reader.h"
#include "targets.h"

namespace sublet::fuzz {
namespace {

void check_amounts(std::string_view text) {
  if (const auto cpu = parse_kubernetes_cpu(text); accepted(cpu)) {
    require(must(parse_cpu(to_string(*cpu))) == *cpu, "CPU reads back", text);
  }
  if (const auto bytes = parse_kubernetes_memory(text); accepted(bytes)) {
    require(must(parse_memory(std::to_string(bytes->count))) == *bytes, "memory reads back", text);
  }
  if (const auto cpu = parse_cpu(text); accepted(cpu)) {
    require(must(parse_kubernetes_cpu(text)) == *cpu, "our CPU is Kubernetes'", text);
  }
  if (const auto bytes = parse_memory(text); accepted(bytes)) {
    require(must(parse_kubernetes_memory(text)) == *bytes, "our memory is Kubernetes'", text);
  }
  // It is printed through a double.
  if (const auto share = parse_percent(text); accepted(share) && std::abs(share->count) < 1'000'000'000'000) {
    require(must(parse_percent(to_string(*share))) == *share, "a percentage reads back", text);
  }
}

void check_times(std::string_view text) {
  if (const auto length = parse_duration(text); accepted(length)) {
    require(must(parse_duration(to_string(*length))) == *length - *length % 1ms, "a duration reads back", text);
  }
  constexpr UnixSeconds kYear10000 = 253'402'300'800;
  if (const auto time = parse_rfc3339(text); accepted(time) && *time >= 0 && *time < kYear10000) {
    require(must(parse_rfc3339(to_rfc3339(*time * 1000))) == *time, "a time reads back", text);
  }
}

std::string spell(const Selector::Requirement& each) {
  if (each.values.empty()) return (each.negated ? "!" : "") + each.key;
  if (each.values.size() == 1) return each.key + (each.negated ? "!=" : "=") + each.values.front();
  return fmt::format("{} {} ({})", each.key, each.negated ? "notin" : "in", join(each.values, ","));
}

}  // namespace

void fuzz_quantities(std::string_view input) {
  for (const std::string_view text : parts_of(input, 1)) {
    check_amounts(text);
    check_times(text);
    if (const auto cpus = parse_cpu_set(text); accepted(cpus)) {
      require(must(parse_cpu_set(to_string(*cpus))) == *cpus, "a list of CPUs reads back", text);
    }
    require(kube::from_base64(kube::to_base64(text)) == text, "base64 reads back", text);
  }
}

void fuzz_selectors(std::string_view input) {
  for (const std::string_view text : parts_of(input, 1)) {
    const auto selector = parse_selector(text);
    if (!accepted(selector)) continue;
    std::vector<std::string> spelt;
    for (const Selector::Requirement& each : selector->requirements) {
      must(parse_label_key(each.key));
      for (const std::string& value : each.values) must(parse_label_value(value));
      const Labels labels{{each.key, each.values.empty() ? "" : each.values.back()}};
      require(Selector{{each}}.matches(labels) != each.negated, "a requirement judges its own label", text);
      spelt.push_back(spell(each));
    }
    require(must(parse_selector(join(spelt, ","))) == *selector, "a selector reads back", text);
  }
}

}  // namespace sublet::fuzz
