#include "controller/admission/onboarding.h"

#include "base/text.h"
#include "objects/pod_reader.h"
#include "properties.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

namespace sublet::controller {
namespace {

// The API server's side of a patch, which fails where RFC 6902 says that it must.
Tree patched(Tree object, const Tree& patch) {
  for (const Tree& operation : patch.children) {
    Tree* place = &object;
    std::string key;
    const std::string& path = operation["path"].text;
    for (std::size_t at = 1; at < path.size(); ++at) {
      if (path[at] != '/') {
        key += path[at] != '~' ? path[at] : path[++at] == '1' ? '/' : '~';
        continue;
      }
      RC_ASSERT(place->kind == Tree::Kind::list || place->find(key) != nullptr);
      place = place->kind == Tree::Kind::list ? &place->children.at(std::stoul(key)) : &place->at(key);
      key.clear();
    }
    RC_ASSERT(operation["op"].text == "add" || place->find(key) != nullptr);
    operation["op"].text == "add" ? place->set(key, operation["value"]) : place->remove(key);
  }
  return object;
}

Tree any_containers(const std::string& stem, std::int64_t count) {
  Tree containers = Tree::list();
  for (; count > 0; --count) {
    Tree container = Tree::map({{"name", stem + std::to_string(count)}});
    for (const char* list : {"requests", "limits"}) {
      if (below(3) > 0) container.at("resources").at(list).set("cpu", fmt::format("{}m", 1 + below(3000)));
      if (below(3) > 0) container.at("resources").at(list).set("memory", fmt::format("{}Mi", 1 + below(3000)));
    }
    containers.push(std::move(container));
  }
  return containers;
}

Pod as_pod(const Tree& object) {
  Faults faults;
  Pod pod = read_pod({object, "pod", faults}).pod;
  RC_ASSERT(faults.result().has_value());
  return pod;
}

TEST(Onboarding, LendsWhatWasAskedAndChangesNothingOnASecondCall) {
  check([] {
    const Tree spec = Tree::map(
        {{"initContainers", any_containers("i", below(3))}, {"containers", any_containers("c", 1 + below(3))}});
    const Tree given = Tree::map({{"metadata", Tree::map({{"name", "job"}})}, {"spec", spec}});
    const std::array rules{AdmissionRule{.policy = "jobs",
                                         .share = 80_pct,
                                         .onboard = AdmissionRule::Onboard::always,
                                         .labels = {{"example.com/team", "a"}},
                                         .takes_ownerless = true}};
    AdmissionContext around{.has_quota = below(2) == 0, .draw = {below(10'000)}};
    const Tree first = patched(given, onboard(given, rules, around).patch);
    const Pod before = as_pod(given);
    const Pod after = as_pod(first);
    if (around.draw < 80_pct) {
      RC_ASSERT(after.lent.requests.cpu == before.reserved.cpu.value_or(100_mcpu));
      RC_ASSERT(after.lent.requests.memory == before.reserved.memory.value_or(200_MiB));
      RC_ASSERT(after.lent.limits == before.limits);
      RC_ASSERT(after.reserved.cpu <= Millicores{} && after.reserved.memory <= Bytes{});
      RC_ASSERT(first["metadata"]["labels"]["example.com/team"].text == "a");
    } else {
      RC_ASSERT(to_json_line(first["spec"]) == to_json_line(spec));
    }
    around.draw = {below(10'000)};
    RC_ASSERT(onboard(first, rules, around).patch.children.empty());
  });
}

TEST(Onboarding, ConvertsAContainerThatAnotherWebhookAdds) {
  const Tree pod = *parse_document(R"(
    metadata: {annotations: {sublet.io/admitted-by: jobs}}
    spec:
      containers:
        - {name: main, resources: {requests: {kubernetes.io/batch-cpu: "100"}}}
        - {name: proxy, resources: {requests: {cpu: "0.5"}}})",
                                   "pod");
  const std::array rules{AdmissionRule{.policy = "jobs", .onboard = AdmissionRule::Onboard::always}};
  EXPECT_EQ(to_json_line(onboard(pod, rules, {}).patch),
            R"([{"op":"add","path":"/spec/containers/1/resources/requests/kubernetes.io~1batch-cpu","value":"500"},)"
            R"({"op":"remove","path":"/spec/containers/1/resources/requests/cpu"}])"
            "\n");
  const std::array by_koordinator_priority{
      AdmissionRule{.policy = "jobs", .onboard = AdmissionRule::Onboard::by_koordinator_priority}};
  Tree in_prod = pod;
  in_prod.at("spec").set("priority", std::int64_t{9500});
  EXPECT_TRUE(onboard(in_prod, by_koordinator_priority, {}).patch.children.empty());
}

}  // namespace
}  // namespace sublet::controller
