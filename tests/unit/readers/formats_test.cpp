#include <gtest/gtest.h>

#include "builders.h"
#include "offline/snapshot_reader.h"
#include "policy/policy_reader.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

namespace sublet {
namespace {

std::string as_json(std::string_view yaml) {
  const auto tree = parse_document(yaml, "f");
  return tree ? to_json_line(*tree) : tree.error().message + '\n';
}

Result<std::optional<Policy>> policy_with(std::string_view spec) {
  return read_policy_file(
      fmt::format("apiVersion: sublet.io/v1alpha1\nkind: QoSPolicy\nmetadata: {{name: built-in}}\nspec: {}\n", spec),
      "p");
}

Pod pod_with(std::string_view metadata, std::string_view spec) {
  const offline::Input input{
      "f", fmt::format("kind: Node\nmetadata: {{name: n}}\nstatus: {{capacity: {{cpu: 1, memory: 1}}}}\n---\n"
                       "kind: Pod\nmetadata: {{name: p, {}}}\nspec: {{{}}}\n",
                       metadata, spec)};
  return offline::read_offline_node({&input, 1}).value().snapshot->pods.at(0);
}

TEST(Parser, ResolvesYamlAsKubernetesDoes) {
  const std::pair<const char*, const char*> rows[] = {
      {"{a: 1, b: '1', c: ~, d: true, e: !!str 2}", R"({"a":1,"b":"1","c":null,"d":true,"e":"2"})"},
      {"{a: &x {k: 1, j: 2}, b: {<<: *x, k: 3}}", R"({"a":{"k":1,"j":2},"b":{"k":3,"j":2}})"},
      {"[&x {k: 1}, &y {k: 2, j: 2}, {<<: [*x, *y]}]", R"([{"k":1},{"k":2,"j":2},{"k":1,"j":2}])"},
      {R"({"a": "\ud83d\ude00 \\ud83d \/"})", R"({"a":"\ud83d\ude00 \\ud83d /"})"},
      {"[010, 09, 0x1F, 0o17, -0b11, 1_000, +5, 5., 2.592e+06, -0.0]", "[8,9,31,15,-3,1000,5,5,2592000,0]"},
      {"['010', 1:30, _1, 0x, +-1, 1e400, 0x1p4, 1.5, +inf]",
       R"(["010","1:30","_1","0x","+-1","1e400","0x1p4","1.5","+inf"])"},
      {"[True, yes, y, On, N, off]", "[true,true,true,true,false,false]"},
      {"{j: 1, <<: {j: 1, k: 2}}", R"({"j":1,"k":2})"},
      {"{<<: {k: 1}, <<: {k: 2}}",
       R"(f:1:14: Kubernetes would let this merge overrule the "k" before it; put one "<<" first)"},
      {"a: 1\na: 2", R"(f:2:1: "a" is given twice; remove one)"},
      {"a: &x [*x]", R"(f:1:8: no anchor "x" comes before this)"},
      {"a: {<<: 1}", R"(f:1:9: "<<" merges only maps)"},
      {"a: {{ x }}", "f:1:5: a key must be plain text; is this a template that was not filled in?"},
  };
  for (const auto& [yaml, want] : rows) EXPECT_EQ(as_json(yaml), std::string(want) + '\n') << yaml;
}

TEST(Parser, CountsNestingThroughAliases) {
  const auto nested = [](std::size_t depth, std::string_view inside) {
    return std::string(depth, '[') + std::string(inside) + std::string(depth, ']');
  };
  EXPECT_TRUE(parse_document(nested(64, "1"), "f"));
  EXPECT_TRUE(as_json(nested(65, "1")).contains("limit of 64 levels"));
  EXPECT_TRUE(as_json(fmt::format("[&a {}, {}]", nested(40, "1"), nested(40, "*a"))).contains("limit of 64 levels"));
}

TEST(Printer, WritesYamlThatKeepsItsTypes) {
  Tree list = Tree::list();
  list.push(Tree::map({{"value", "1"}, {"none", Tree::list()}}));
  EXPECT_EQ(to_yaml(Tree::map({{"count", 1_KiB}, {"writes", list}})),
            "count: 1024\nwrites:\n  - value: \"1\"\n    none: []\n");
  EXPECT_EQ(to_yaml(Tree::map({{"no", true}, {"10", true}})), "\"no\": true\n\"10\": true\n");
}

TEST(PolicyReader, AnEmptySpecIsTheBuiltInPolicy) {
  EXPECT_EQ(values_of(policy_with("{}").value().value()), Policy{});
  EXPECT_EQ(values_of(policy_with("").value().value()), Policy{});
  EXPECT_EQ(read_policy_file("# nothing\n---\n", "p").value(), std::nullopt);
}

TEST(PolicyReader, ReadsEveryField) {
  const auto policy = policy_with(
      "{hostWorkloads: [{name: db, class: service, unit: pg@1.service, cpu: 2, memory: 1Gi},"
      " {name: job, class: batch, cgroup: //a/b/, priority: -3}], lending: {cpuMargin: 1%, memoryMargin: 2%},"
      " cpu: {batchPriority: weight, cap: {enabled: off, serviceWait: 3%, minimum: 40m}},"
      " memory: {enabled: no, reclaimAt: 50%, holdAt: 60%, evictAt: 70%, killAt: 80%, longestHold: 1m, gracePeriod: "
      "2s}}");
  Policy want{
      .host_workloads = {{"db", PodClass::service, "pg@1.service", "", {2000_mcpu, 1_GiB}},
                         {"job", PodClass::batch, "", "/a/b", {}, -3}},
      .lending = {.cpu = {1_pct}, .memory = {2_pct}},
      .batch_priority = BatchPriority::weight,
      .memory = {false, 50_pct, 60_pct, 70_pct, 80_pct, 60s, 2s},
  };
  want.settings.of<strategies::CpuCap>() = {false, 3_pct, 40_mcpu};
  EXPECT_EQ(values_of(policy.value().value()), want);
}

TEST(PolicyReader, ThresholdsLeftOutMakeWayForThoseGiven) {
  EXPECT_EQ(policy_with("{memory: {evictAt: 70%}}").value()->memory,
            (MemoryPolicy{true, 70_pct, 70_pct, 70_pct, 97_pct}));
  EXPECT_EQ(policy_with("{memory: {holdAt: 98%}}").value()->memory,
            (MemoryPolicy{true, 80_pct, 98_pct, 98_pct, 98_pct}));
}

TEST(PolicyReader, RefusesWithACure) {
  const std::pair<const char*, const char*> rows[] = {
      {"{memory: {holdAt: 90%, evictAt: 80%}}", "spec.memory.evictAt: 80% is below holdAt (90%)"},
      {"{memory: 2Gi}", R"(spec.memory: found "2Gi"; write a map)"},
      {"{memory: {enabled: 'true'}}", "write true or false"},
      {"{cpu: {batchPriority: idel}}", R"(did you mean "idle"?)"},
      {"{hostWorkloads: {name: a}}", "write a list"},
      {"{hostWorkloads: [{name: a, class: batch}]}", "give exactly one of"},
      {"{hostWorkloads: [{name: a, unit: a.service}]}", "spec.hostWorkloads[0].class: missing"},
      {"{hostWorkloads: [{name: ../a, class: batch, unit: a.service}]}", "is not a valid name"},
      {"{hostWorkloads: [{name: a, class: batch, unit: nginx}]}", R"(did you mean "nginx.service"?)"},
      {"{hostWorkloads: [{name: a, class: batch, cgroup: /}]}", "the root cgroup contains everything"},
      {"{hostWorkloads: [{name: a, class: batch, cgroup: a/../..}]}", "is not a plain path"},
      {"{hostWorkloads: [{name: a, class: batch, cgroup: /sys/fs/cgroup/a}]}", "leave out /sys/fs/cgroup"},
      {"{hostWorkloads: [{name: a, class: batch, cgroup: a, memory: 512}]}", R"(did you mean "512Mi"?)"},
      {"{hostWorkloads: [{name: a, class: batch, cgroup: a}, {name: b, class: service, cgroup: a/b}]}", "overlaps"},
      {"{hostWorkloads: [{name: a, class: batch, cgroup: a}, {name: a, class: batch, cgroup: b}]}", "used twice"},
  };
  for (const auto& [spec, want] : rows) {
    const auto policy = policy_with(spec);
    ASSERT_FALSE(policy) << spec;
    EXPECT_TRUE(policy.error().message.contains(want)) << policy.error().message;
  }
}

TEST(PodReader, Classifies) {
  constexpr const char* kLent = "containers: [{name: a, resources: {limits: {kubernetes.io/batch-cpu: 1k}}}]";
  EXPECT_EQ(pod_with("", "containers: [{name: a}]").pod_class, PodClass::service);
  EXPECT_EQ(pod_with("labels: {sublet.io/class: batch}", "").pod_class, PodClass::batch);
  EXPECT_EQ(pod_with("labels: {sublet.io/class: service}", kLent).pod_class, PodClass::batch);
  for (const std::string label : {"sublet.io/class: batch", "koordinator.sh/qosClass: BE"}) {
    const std::string metadata = "annotations: {sublet.io/class: service}, labels: {" + label + "}";
    EXPECT_EQ(pod_with(metadata, "").pod_class, PodClass::service);
    EXPECT_EQ(pod_with(metadata, kLent).pod_class, PodClass::batch);
  }
  EXPECT_EQ(pod_with("", "priority: 2000001000").pod_class, PodClass::system);
  EXPECT_EQ(pod_with("", kLent).lent.requests.cpu, 1000_mcpu);
}

TEST(PodReader, CountsSidecarsInitContainersAndOverhead) {
  const Pod pod = pod_with("",
                           "overhead: {cpu: 10m}, initContainers: ["
                           "{name: side, restartPolicy: Always, resources: {requests: {cpu: 1, memory: 1Gi}}},"
                           "{name: init, resources: {requests: {cpu: 4, memory: 1Gi}}}],"
                           "containers: [{name: app, resources: {limits: {cpu: 2, memory: 2Gi}}}]");
  EXPECT_EQ(pod.reserved, (Resources{5010_mcpu, 3_GiB}));
  EXPECT_EQ(pod.containers.size(), 2);
}

TEST(PodReader, OneUnlimitedContainerLeavesThePodUnlimited) {
  const Pod pod =
      pod_with("", "containers: [{name: a, resources: {limits: {kubernetes.io/batch-memory: 1Gi}}}, {name: b}]");
  EXPECT_EQ(pod.lent.requests.memory, 1_GiB);
  EXPECT_EQ(pod.lent.limits.memory, std::nullopt);
}

}  // namespace
}  // namespace sublet
