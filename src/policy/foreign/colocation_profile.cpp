#include "policy/foreign/colocation_profile.h"

#include <algorithm>

#include "base/text.h"
#include "model/draw.h"
#include "objects/selector_reader.h"

namespace sublet {
namespace {

constexpr std::string_view kSkipResources = "config.koordinator.sh/skip-update-resources";

Result<std::int64_t> parse_probability(std::string_view text) {
  const auto percent = parse_integer(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
  if (percent >= 0) return std::min<std::int64_t>(*percent, 100);
  return fail(R"({} is not a probability; write it like 50 or "50%")", quote(text));
}

// Koordinator takes an empty string for none.
std::optional<std::string> name_in(const Field& field, Result<std::string> (*parse)(std::string_view)) {
  return text_of(field).empty() ? std::nullopt : field.parsed(parse);
}

// A selector holds only text, whether or not it was written in quotes.
Tree as_text(Tree selector) {
  if (selector.is_scalar() && !selector.is_null()) selector.kind = Tree::Kind::string;
  for (Tree& child : selector.children) child = as_text(std::move(child));
  return selector;
}

std::string name_of_policy(const std::string& profile) {
  constexpr std::size_t kLongest = 63;
  std::string name = "koordinator-profile-" + profile;
  if (name.size() <= kLongest) return name;
  const std::string start = name.substr(0, kLongest - 9);
  return fmt::format("{}-{:08x}", start.substr(0, start.find_last_not_of('.') + 1), lasting_hash(profile) >> 32U);
}

}  // namespace

ColocationProfile read_colocation_profile(const Field& object) {
  ColocationProfile profile{object["metadata"]["name"].required("name: spark").parsed(parse_object_name).value_or("")};
  const Field spec = object["spec"];
  Tree admission = object["metadata"]["annotations"][kSkipResources]
                       ? Tree::map({{"onboard", "never"}})
                       : Tree::map({{"onboard", "byPriorityBand"}, {"whenFull", "wait"}, {"ownerless", true}});
  if (const auto percent = spec["probability"].parsed(parse_probability)) {
    admission.add("percent", fmt::format("{}%", *percent));
  }
  for (const char* name : {"selector", "namespaceSelector"}) read_selector(spec[name]);
  if (spec["namespaceSelector"]) admission.add("namespaceSelector", as_text(spec["namespaceSelector"].tree()));
  for (const auto& [key, value] : spec["labels"].entries()) {
    admission.at("labels").set(key, value.parsed(parse_label_value).value_or(""));
  }
  for (const auto& [key, value] : spec["annotations"].entries()) {
    admission.at("annotations").set(key, text_of(value));
  }
  for (const char* marks : {"labels", "annotations"}) {
    for (const auto& [key, value] : spec[marks].entries()) {
      if (const auto checked = parse_label_key(key); !checked) value.fault(checked.error().message);
    }
  }
  if (const auto qos = name_in(spec["qosClass"], parse_label_value)) {
    admission.at("labels").set("koordinator.sh/qosClass", *qos);
  }
  if (const auto priority = spec["koordinatorPriority"].integer(0, std::numeric_limits<std::int32_t>::max())) {
    admission.at("labels").set("koordinator.sh/priority", std::to_string(*priority));
  }
  for (const char* name : {"priorityClassName", "schedulerName"}) {
    if (const auto given = name_in(spec[name], parse_object_name)) admission.add(name, *given);
  }
  constexpr std::string_view kRead[] = {"selector",           "namespaceSelector", "probability",       "labels",
                                        "annotations",        "qosClass",          "priorityClassName", "schedulerName",
                                        "koordinatorPriority"};
  for (const auto& [key, value] : spec.entries()) {
    if (!value || std::ranges::count(kRead, key) > 0) continue;
    profile.notes.push_back(
        fmt::format("{} {}: spec.{} has no effect", kColocationProfile, profile.name, printable(key)));
  }
  profile.spec = Tree::map(
      {{"podSelector", spec["selector"] ? as_text(spec["selector"].tree()) : Tree::map()}, {"admission", admission}});
  return profile;
}

FieldMask colocation_profile_mask() {
  return {"", {{"metadata", {{"name"}, {"annotations", {{kSkipResources}}}}}, {"spec"}}};
}

// The last by name wins, except that any one can keep resources as they are.
Translation translate(std::vector<ColocationProfile> profiles) {
  std::ranges::sort(profiles, {}, [](const ColocationProfile& each) {
    return std::pair(each.spec["admission"]["onboard"].text == "never", each.name);
  });
  Translation translation;
  for (std::int64_t priority = -std::ssize(profiles); ColocationProfile& profile : profiles) {
    profile.spec.add("priority", priority++);
    const Tree metadata = Tree::map({{"name", name_of_policy(profile.name)}});
    translation.policies.push_back({fmt::format("{} {}", kColocationProfile, profile.name),
                                    object_of("sublet.io/v1alpha1", "QoSPolicy", metadata, "spec", profile.spec)});
    std::ranges::move(profile.notes, std::back_inserter(translation.notes));
  }
  return translation;
}

}  // namespace sublet
