#include <algorithm>

#include "base/text.h"
#include "policy/settings/spec.h"
#include "syntax/printer.h"

namespace sublet {
namespace {

constexpr const char* kGenerated = "Made from the settings in src/ by scripts/manifests. Do not edit.";

Scope scope_in(const Tree& field) { return static_cast<Scope>(field[kScopeKeyword].integer().value_or(0)); }

void keep_for_cluster(Tree& tree) {
  std::erase_if(tree.children, [](const Tree& child) {
    return child.key == kValuesKeyword || child.key == kDefaultKeyword || child.key == kScopeKeyword ||
           scope_in(child) == Scope::host;
  });
  for (Tree& child : tree.children) keep_for_cluster(child);
}

std::string places_of(Scope scope) {
  constexpr std::pair<Scope, const char*> kPlaces[] = {{Scope::cluster_node, "nodes"},
                                                       {Scope::cluster_pods, "pods"},
                                                       {Scope::host, "host"},
                                                       {Scope::host_service, "host service"}};
  std::vector<std::string> places;
  for (const auto& [place, name] : kPlaces) {
    if (overlap(scope, place)) places.emplace_back(name);
  }
  return join(places, ", ");
}

// The fields of a value that is given whole have that value's scope.
std::string reference_rows(const Tree& field, const std::string& path, Scope scope, bool is_required) {
  const Tree& item = field["items"];
  const Tree& inner = item.is_null() ? field : item;
  std::string values = inner[kValuesKeyword].text;
  if (values.empty()) values = inner["type"].text == "string" ? "text" : "a map";
  if (!item.is_null()) values = "a list, each " + (inner["enum"].is_null() ? values : "one of " + values);
  const std::string& shown = field[kDefaultKeyword].text;
  const std::string initial = shown.empty() ? "" : fmt::format("`{}`", shown);
  std::string rows = fmt::format("| `{}` | {} | {} | {} | {} |\n", path, values, is_required ? "required" : initial,
                                 places_of(scope), field["description"].text);
  const bool is_section = field.find(kDefaultKeyword) == nullptr && scope == scope_in(field);
  for (const Tree& child : inner["properties"].children) {
    rows += reference_rows(child, fmt::format("{}{}.{}", path, item.is_null() ? "" : "[]", child.key),
                           is_section ? scope_in(child) : scope,
                           std::ranges::count(inner["required"].children, child.key, &Tree::text) > 0);
  }
  return rows;
}

}  // namespace

std::string crd_spec_yaml() {
  Tree spec = spec_openapi();
  keep_for_cluster(spec);
  std::string text = fmt::format("# {}\n", kGenerated);
  for (const std::string yaml = to_yaml(spec); const std::string_view written : split(yaml, '\n')) {
    std::string line(written);
    // A Tree holds a fraction as text.
    if (trim(line).starts_with("minimum: ") || trim(line).starts_with("maximum: ")) std::erase(line, '"');
    text += line + '\n';
  }
  return text;
}

std::string reference_page() {
  std::string page = fmt::format(
      "<!-- {} -->\n# Policy reference\n\n"
      "These are all the fields under a QoSPolicy's `spec`. [The policy](policy.md) says how they combine.\n\n"
      "| Allowed for | Means |\n|---|---|\n"
      "| nodes | a cluster's policy that has neither `podSelector` nor `namespaces` |\n"
      "| pods | a cluster's policy that has either |\n"
      "| host | the policy of a plain host |\n"
      "| host service | a service's entry in [`hostWorkloads`](policy.md#hostworkloads) |\n",
      kGenerated);
  for (const Tree spec = spec_openapi(); const Tree& part : spec["properties"].children) {
    page += fmt::format("\n## `{}`\n\n| Field | Values | Default | Allowed for | Meaning |\n|---|---|---|---|---|\n{}",
                        part.key, reference_rows(part, part.key, scope_in(part), false));
  }
  return page;
}

}  // namespace sublet
