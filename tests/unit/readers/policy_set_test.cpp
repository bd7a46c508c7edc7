#include "policy/policy_set.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "builders.h"
#include "objects/pod_reader.h"
#include "syntax/parser.h"

namespace sublet {
namespace {

template <class Read>
auto read_from(Read read, const std::string& text) {
  Faults faults;
  auto value = read(Field(parse_document(text, "f").value(), "f", faults));
  EXPECT_EQ(faults.result() ? "" : faults.result().error().message, "");
  return value;
}

PolicyObject policy(std::string_view name, std::string_view spec) {
  return read_from(read_policy_object,
                   fmt::format("{{apiVersion: sublet.io/v1alpha1, metadata: {{name: {}}}, spec: {{{}}}}}", name, spec));
}

TEST(PolicySet, OverlaysFieldByFieldByPriorityAndThenNameInAnyOrder) {
  std::vector policies{policy("a", "lending: {cpuMargin: 1%}, memory: {holdAt: 50%}"),
                       policy("b", "lending: {cpuMargin: 2%, memoryMargin: 3%}"),
                       policy("c", "priority: 1, memory: {evictAt: 95%}"),
                       policy("d", "priority: 2, memory: {gracePeriod: 1s}")};
  const Policy want{.name = "d,c,a,b",
                    .lending = {.cpu = {1_pct}, .memory = {3_pct}},
                    .memory = {.evict_at = 95_pct, .grace_period = 1s}};  // The thresholds come from one policy.
  do {
    EXPECT_EQ(values_of(combine(policies, "", {}).value()), want);
  } while (std::ranges::next_permutation(policies, {}, &PolicyObject::name).found);
}

TEST(PolicySet, SelectsNodesAsKubernetesDoes) {
  const struct {
    const char* selector;
    bool selected;
  } rows[] = {
      {"{}", true},
      {"{matchLabels: {zone: a, spot: ''}}", true},
      {"{matchLabels: {zone: a, gpu: ''}}", false},
      {"{matchExpressions: [{key: zone, operator: In, values: [b, a]}]}", true},
      {"{matchExpressions: [{key: zone, operator: NotIn, values: [a]}]}", false},
      {"{matchExpressions: [{key: gpu, operator: NotIn, values: [a]}]}", true},
      {"{matchExpressions: [{key: spot, operator: Exists}]}", true},
      {"{matchExpressions: [{key: spot, operator: DoesNotExist}]}", false},
  };
  for (const auto& row : rows) {
    const auto combined =
        combine({policy("p", fmt::format("nodeSelector: {}", row.selector))}, "", {{"zone", "a"}, {"spot", ""}});
    EXPECT_EQ(combined.has_value(), row.selected) << row.selector;
  }
}

TEST(PolicySet, AnExemptNodeHasNoPolicyUnlessItIsDrained) {
  EXPECT_FALSE(combine({policy("a", "exempt: true"), policy("b", "")}, "", {}));
  EXPECT_TRUE(combine({policy("a", "exempt: true"), policy("b", "priority: 1, exempt: false")}, "", {}));
  EXPECT_TRUE(combine({policy("a", "exempt: true"), policy("b", "drain: true")}, "", {}));
  EXPECT_FALSE(combine({policy("a", "namespaces: [jobs]")}, "", {})) << "a policy for pods turns nothing on";
}

TEST(PolicySet, PodsGetTheOverridesOfEveryPolicyThatSelectsThem) {
  const Policy combined =
      *combine({policy("node", ""), policy("slow", "namespaces: [jobs], exempt: true, memory: {gracePeriod: 1m}"),
                policy("etl", "priority: 1, podSelector: {matchLabels: {app: etl}}, exempt: false")},
               "", {});
  EXPECT_EQ(combined.memory.grace_period, 10s);
  Pod etl = batch("a", 0_MiB);
  etl.labels = std::make_shared<const Labels>(Labels{{"app", "etl"}});
  etl = under_policy(etl, combined);
  EXPECT_TRUE(etl.is_batch());
  EXPECT_EQ(etl.overrides, Overrides{.longest_grace = 1min});
  EXPECT_EQ(under_policy(batch("a", 0_MiB), combined).pod_class, PodClass::system);
  EXPECT_EQ(under_policy(service("web", 0_MiB), combined).pod_class, PodClass::service);
}

TEST(PodReader, WorksOutTheQosClassOfAManifest) {
  const struct {
    const char* spec;
    QosClass want;
  } rows[] = {
      {"containers: [{name: a, resources: {limits: {kubernetes.io/batch-cpu: 5}}}]", QosClass::best_effort},
      {"containers: [{name: a, resources: {requests: {cpu: 0}}}]", QosClass::best_effort},
      {"containers: [{name: a, resources: {limits: {cpu: 1, memory: 1Gi}}}]", QosClass::guaranteed},
      {"containers: [{name: a, resources: {limits: {cpu: 1, memory: 1Gi}}}, {name: b}]", QosClass::burstable},
      {"resources: {limits: {cpu: 1, memory: 1Gi}}, containers: [{name: a}]", QosClass::guaranteed},
      {"resources: {requests: {cpu: 1}}, containers: [{name: a}]", QosClass::burstable},
  };
  for (const auto& row : rows) {
    const PodObject read = read_from(read_pod, fmt::format("{{metadata: {{name: p}}, spec: {{{}}}}}", row.spec));
    EXPECT_EQ(read.pod.qos_class, row.want) << row.spec;
  }
}

}  // namespace
}  // namespace sublet
