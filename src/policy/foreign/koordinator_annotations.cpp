#include "policy/foreign/koordinator_annotations.h"

#include <algorithm>

#include "base/text.h"
#include "objects/pod_reader.h"
#include "policy/foreign/embedded_json.h"
#include "policy/foreign/koordinator_strategies.h"
#include "policy/foreign/policy_writer.h"
#include "policy/settings/parts.h"

namespace sublet {
namespace {

constexpr std::size_t kLongestTuning = 4096;
constexpr std::size_t kMostNotesOfAPod = 8;

Tree annotated_memory_qos(const Settings& annotation) {
  const Field policy = annotation["policy"];
  const auto choice = policy.text() == "" ? std::nullopt : policy.one_of({"default", "auto", "none"});
  const Tree given = memory_qos_given_by(annotation, "pod");
  if (choice == 2U) return off();
  return choice == 1U ? laid_over(default_memory_qos(false), given) : given;
}

// As a canary would spell it.
std::optional<Tree> translated(const Tree& annotations, std::string_view name, Tree (*translate)(const Settings&),
                               Annotated& annotated) {
  if (annotations[name].is_null()) return std::nullopt;
  constexpr std::string_view kOutcome = "its annotation is ignored";
  // Without its position, so that a pod's fault reads the same from a file and from the server.
  const Tree holder = Tree::map({{name, annotations[name].text}});
  Faults faults;
  const Field text = Field(holder, kOutcome, faults)[name];
  const bool fits = holder[name].text.size() <= kLongestTuning;
  if (!fits) text.fault(fmt::format("longer than the limit of {} bytes", kLongestTuning));
  if (!annotations[name].is_scalar()) text.fault("expected JSON in a string");
  const Tree json = Tree::map({{name, fits ? read_embedded_json(text, faults, kOutcome) : Tree()}});
  ReadLog read_log(ReadLog::Case::any);
  Tree spec = translate({Field(json, kOutcome, faults)[name], std::string(name), read_log});
  if (const Result<> checked = faults.result(); !checked) {
    annotated.faults.emplace_back(first_line(checked.error().message));
    return std::nullopt;
  }
  if (json[name].is_null()) return std::nullopt;
  std::vector<std::string> notes = read_log.notes();
  notes.resize(std::min(notes.size(), kMostNotesOfAPod));
  std::ranges::move(notes, std::back_inserter(annotated.notes));
  return spec;
}

}  // namespace

std::shared_ptr<const Annotated> read_tuning_annotations(const Tree& annotations) {
  Annotated annotated;
  Faults none;
  if (const auto spec = translated(annotations, kBurstAnnotation, burst_given_by, annotated)) {
    annotated.advice.push_back(
        {.source = fmt::format("annotation {}", kBurstAnnotation), .burst = burst_settings().parse({*spec, "", none})});
  }
  if (const auto spec = translated(annotations, kMemoryAnnotation, annotated_memory_qos, annotated)) {
    annotated.advice.push_back({.source = fmt::format("annotation {}", kMemoryAnnotation),
                                .memory = memory_settings().parse({*spec, "", none})});
  }
  for (const std::string_view name : kUnusedAnnotations) {
    if (!annotations[name].is_null()) annotated.notes.push_back(fmt::format("its annotation {} has no effect", name));
  }
  if (annotated.advice.empty() && annotated.faults.empty() && annotated.notes.empty()) return nullptr;
  return std::make_shared<const Annotated>(std::move(annotated));
}

}  // namespace sublet
