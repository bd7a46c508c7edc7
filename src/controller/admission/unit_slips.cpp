#include "controller/admission/unit_slips.h"

#include "base/quantity.h"
#include "base/text.h"
#include "objects/amounts_reader.h"

namespace sublet::controller {
namespace {

constexpr Bytes kLeastLikelyMemory = 1_MiB;

void check_cpu(const std::string& text, const std::string& where, UnitSlips& slips) {
  const std::int64_t thousandths = parse_kubernetes_cpu(text).value_or(Millicores{}).count;
  const std::string start = fmt::format("{} is {}, but it counts millicores", where, quote(text));
  if (thousandths % 1000 != 0) {
    slips.certain.push_back(fmt::format(R"({}; did you mean "{}"?)", start, thousandths));
  } else if (thousandths > 0 && thousandths / 1000 < kLeastCpuLimit.count) {
    slips.likely.push_back(
        fmt::format(R"({}; for {} write "{}")", start, counted(thousandths / 1000, "core"), thousandths));
  } else if (text.ends_with("Mi") || text.ends_with("Gi")) {
    slips.certain.push_back(fmt::format("{}, and that is an amount of memory", start));
  }
}

void check_memory(const std::string& text, const std::string& where, UnitSlips& slips) {
  const Bytes amount = parse_kubernetes_memory(text).value_or(Bytes{});
  if (amount == Bytes{} || amount >= kLeastLikelyMemory) return;
  const std::string start = fmt::format("{} is {}, which is {}", where, quote(text), counted(amount.count, "byte"));
  if (text.ends_with('m')) {
    slips.certain.push_back(fmt::format("{}; did you mean {}?", start, quote(text.substr(0, text.size() - 1) + "Mi")));
  } else {
    slips.likely.push_back(start + "; give it a unit such as Mi or Gi");
  }
}

}  // namespace

UnitSlips find_unit_slips(const Tree& spec, std::string_view path) {
  UnitSlips slips;
  for (const char* kind : {"initContainers", "containers"}) {
    for (int number = -1; const Tree& container : spec[kind].children) {
      ++number;
      for (const char* list : {"limits", "requests"}) {
        for (const Tree& amount : container["resources"][list].children) {
          if (!is_lent(amount.key)) continue;
          // The API server copies a limit to a request that is missing.
          if (list == std::string_view("requests") && amount.text == container["resources"]["limits"][amount.key].text)
            continue;
          const std::string where = fmt::format("{}.{}[{}].resources.{}[{}]", path, kind, number, list, amount.key);
          (amount.key.ends_with("cpu") ? check_cpu : check_memory)(amount.text, where, slips);
        }
      }
    }
  }
  return slips;
}

}  // namespace sublet::controller
