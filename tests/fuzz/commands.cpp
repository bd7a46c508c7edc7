// Targets that go as far as a command does: what its readers accept must be fit to decide on.
#include <algorithm>

#include "agent/sources/grey_control.h"
#include "agent/views/report.h"
#include "descheduler/plan/plan.h"
#include "descheduler/readers/descheduler_policy.h"
#include "descheduler/readers/object_store.h"
#include "harness.h"
#include "kernel/cgroup/knobs.h"
#include "objects/objects.h"
#include "offline/replay.h"
#include "offline/trace_reader.h"
#include "policy/policy_reader.h"
#include "strategies/decide.h"
#include "syntax/parser.h"
#include "syntax/printer.h"
#include "targets.h"

namespace sublet::fuzz {
namespace {

std::vector<offline::Input> files_in(std::string_view input) {
  std::vector<offline::Input> files;
  for (const std::string_view part : parts_of(input, 1)) files.push_back({"input", std::string(part)});
  return files;
}

void check_plan(Snapshot& snapshot, const std::optional<Policy>& policy, kernel::CgroupVersion version) {
  snapshot.node.kernel = kernel::mainline_features(version);
  const Plan plan = strategies::decide(snapshot, policy, {}).plan;
  require(plan.lendable.cpu >= Millicores{} && plan.lendable.memory >= Bytes{}, "no less than nothing is lent");
  const Tree document = agent::plan_document(plan, version);
  require(policy || document["writes"].children.empty(), "with no policy nothing is written");
  std::set<std::string> evicted;
  for (const Tree& eviction : document["evictions"].children) {
    require(evicted.insert(eviction["pod"].text).second, "a pod is evicted once", eviction["pod"].text);
  }
  for (const Tree& write : document["writes"].children) {
    const std::string& value = write["value"].text;
    require(value == "-1" || !value.starts_with('-'), "the kernel takes the value", write["file"].text + ' ' + value);
  }
}

}  // namespace

void fuzz_plan(std::string_view input) {
  const std::vector<offline::Input> files = files_in(input);
  if (files.size() == 1 && !input.contains("kind: Node")) accepted(read_policy_file(input, "input"));
  auto node = offline::read_offline_node(files);
  if (!accepted(node) || !node->snapshot) return;
  agent::GreyControl plugins = agent::GreyControl::standard();
  plugins.start({});
  if (node->policy) plugins.advise(*node->snapshot, *node->policy);
  check_plan(*node->snapshot, node->policy, kernel::CgroupVersion::v1);
  check_plan(*node->snapshot, node->policy, kernel::CgroupVersion::v2);
}

void fuzz_convert(std::string_view input) {
  const auto conversion = offline::read_conversion(files_in(input));
  if (!accepted(conversion)) return;
  for (const auto& [origin, document] : conversion->translation.policies) {
    const Tree read = must(parse_document(to_yaml_comment(origin) + to_manifest(document), "out"));
    require_same(to_json_line(read), to_json_line(document), "a converted policy reads back");
    Faults faults;
    read_policy_object(Field(read, "converted", faults));
    must(faults.result());
  }
}

// A cluster, and then a policy.
void fuzz_deschedule(std::string_view input) {
  const std::vector<std::string_view> parts = parts_of(input, 2);
  const auto policy = descheduler::read_descheduler_policy(parts[1], "policy");
  if (!accepted(policy)) return;
  const auto documents = parse_documents(parts[0], "cluster");
  if (!accepted(documents)) return;
  descheduler::ObjectStore store;
  Faults faults;
  for (const auto& [kind, field] : objects_in(*documents, "cluster", faults)) {
    if (descheduler::ObjectStore::keeps(kind, "")) store.put(kind, field.tree(), "cluster", faults);
  }
  accepted(faults.result());  // A live descheduler goes on.
  descheduler::cluster::Snapshot snapshot = store.snapshot(1'800'000'000);
  snapshot.steady = true;
  const auto plan = descheduler::plan_cycle({.snapshot = snapshot, .policy = *policy, .memory = {}});
  if (!accepted(plan)) return;
  std::set<const descheduler::cluster::Pod*> evicted;
  for (const auto& victim : plan->victims) require(evicted.insert(&*victim.pod).second, "a pod is evicted once");
}

void fuzz_trace(std::string_view input) {
  std::vector<std::string> notes;
  auto trace = offline::read_trace(files_in(input), notes);
  if (!accepted(trace)) return;
  require(trace->period > 0s && std::ranges::is_sorted(trace->steps, {}, &Trace::Step::unix_seconds), "time goes on");
  for (Trace::Step& step : trace->steps) step.capacity = {8000_mcpu, 16_GiB};
  offline::timelines_of(*trace, 10min);
  for (const auto batch : {offline::BatchSource::fill, offline::BatchSource::recorded}) {
    require(offline::replay(*trace, {}, batch, 10min).evicted.size() == trace->steps.size(), "each step is replayed");
  }
}

}  // namespace sublet::fuzz
