#include "syntax/schema/schema.h"

#include <gtest/gtest.h>

#include "policy/policy_reader.h"
#include "syntax/parser.h"
#include "syntax/schema/kinds.h"

namespace sublet {
namespace {

struct Fan {
  BasisPoints speed = 40_pct;
  Duration rest = 2min;
};

struct Cooler {
  bool enabled = true;
  Fan fan;
};

// The fan's fields come before the section that they lie in is described.
SchemaNode cooler_schema(SchemaNode root) {
  const Schema<Cooler> cooler(root);
  const Schema<Fan> fan = cooler.part([](Cooler& whole) -> Fan& { return whole.fan; });
  fan.field("cooling.fan.speed", &Fan::speed, percent(1, 100), Scope::cluster_node, "How fast it turns");
  fan.field("cooling.fan.rest", &Fan::rest, duration(1h), Scope::cluster_node, "It rests for {default}.");
  cooler.section("cooling", "Keeps it cool.").field("enabled", &Cooler::enabled, boolean(), "Whether it does.");
  return root;
}

std::string faults_of_cooler(std::string_view text, Cooler& cooler) {
  const Tree document = *parse_document(text, "f");
  Faults faults;
  cooler_schema({}).read(Field(document, "f", faults), &cooler);
  return faults.result() ? "" : faults.result().error().message;
}

TEST(Schema, LaysGivenFieldsOverTheRest) {
  Cooler cooler{.enabled = false};
  EXPECT_EQ(faults_of_cooler("cooling: {enabled: null, fan: {speed: 5%}}", cooler), "");
  EXPECT_EQ(std::tuple(cooler.enabled, cooler.fan.speed, cooler.fan.rest), std::tuple(false, 5_pct, Duration(2min)));
}

TEST(Schema, FaultsValuesAndUnknownFields) {
  Cooler cooler;
  EXPECT_EQ(faults_of_cooler("cooling: {fan: {speed: 0%, rset: 1s}}", cooler),
            "f:1:24: cooling.fan.speed: \"0%\" is out of range; use a value from 1% to 100%\n"
            "f:1:28: cooling.fan.rset: unknown field; did you mean \"rest\"?");
}

TEST(Schema, DescriptionsGetTheRangeAndTheInitialiser) {
  const Tree cooling = cooler_schema({.keywords = std::make_unique<Tree>()}).openapi()["properties"]["cooling"];
  const Tree& fan = cooling["properties"]["fan"]["properties"];
  EXPECT_EQ(cooling["description"].text, "Keeps it cool.");
  EXPECT_EQ(cooling["properties"]["enabled"]["description"].text, "Whether it does. The default is true.");
  EXPECT_EQ(fan["speed"]["description"].text, "How fast it turns, from 1% to 100%. The default is 40%.");
  EXPECT_EQ(fan["rest"]["description"].text, "It rests for 2m.");
}

TEST(Schema, ASectionIsAllowedWhereverOneOfItsFieldsIs) {
  using Paths = std::map<std::string, Scope>;
  const SchemaNode root = cooler_schema({});
  EXPECT_EQ(root.outside(Scope::cluster_node), Paths{});
  EXPECT_EQ(root.outside(Scope::host), (Paths{{"cooling.fan", Scope::cluster_node}}));
  EXPECT_EQ(root.outside(Scope::cluster_pods), (Paths{{"cooling", Scope::node}}));
}

TEST(Schema, APlainHostTakesBurstAndCanaries) {
  const auto policy = read_policy_file(
      "{apiVersion: sublet.io/v1alpha1, kind: QoSPolicy, metadata: {name: a}, spec: {cpu: {burst: {mode: kernel}}, "
      "canaries: [{name: faster, percent: 10%, cpuBurst: {mode: both}}]}}",
      "f");
  ASSERT_TRUE(policy) << policy.error().message;
  EXPECT_EQ((*policy)->burst.settings.mode, BurstMode::kernel);
  EXPECT_EQ((*policy)->canaries.at(0).burst->mode, BurstMode::both);
}

}  // namespace
}  // namespace sublet
