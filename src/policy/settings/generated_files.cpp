#include <algorithm>

#include "base/text.h"
#include "policy/settings/spec.h"
#include "syntax/printer.h"

namespace sublet {
namespace {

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

// The table has columns for the range and the default, which the CRD can give only in the description.
std::string meaning_of(const Tree& field) {
  std::string meaning = field["description"].text;
  for (const std::string& repeated : {fmt::format(" The default is {}.", field[kDefaultKeyword].text),
                                      fmt::format(", {}", field[kValuesKeyword].text)}) {
    const std::size_t at = meaning.rfind(repeated);
    if (at != std::string::npos && repeated.size() > 2) meaning.erase(at, repeated.size());
  }
  return meaning;
}

struct ReferenceText {
  std::string rows;
  std::string sections;

  [[nodiscard]] std::string whole() const {
    constexpr const char* kHeading = "\n| Field | Values | Default | Allowed for | Meaning |\n|---|---|---|---|---|\n";
    return (rows.empty() ? "" : kHeading) + rows + sections;
  }
};

// A map in the top two levels gets a section. The fields of a value that is given whole have that value's scope.
void add_reference(ReferenceText& text, const Tree& field, const std::string& path, Scope scope, bool is_required) {
  const Tree& item = field["items"];
  const Tree& inner = item.is_null() ? field : item;
  const std::size_t depth = split(path, '.').size();
  const bool has_section =
      depth <= 2 && !inner["properties"].children.empty() && !path.contains('[') && !path.contains("Selector");
  if (!has_section) {
    std::string values = inner[kValuesKeyword].text;
    if (values.empty()) values = inner["type"].text == "string" ? "text" : "a map";
    if (!item.is_null()) values = "a list, each " + (inner["enum"].is_null() ? values : "one of " + values);
    const std::string& shown = field[kDefaultKeyword].text;
    const std::string initial = shown.empty() ? "" : fmt::format("`{}`", shown);
    text.rows += fmt::format("| `{}` | {} | {} | {} | {} |\n", path, values, is_required ? "required" : initial,
                             places_of(scope), meaning_of(field));
  }
  ReferenceText own;
  const bool is_whole = field.find(kDefaultKeyword) != nullptr || scope != scope_in(field);
  for (const Tree& child : inner["properties"].children) {
    add_reference(has_section ? own : text, child, fmt::format("{}{}.{}", path, item.is_null() ? "" : "[]", child.key),
                  is_whole ? scope : scope_in(child),
                  std::ranges::count(inner["required"].children, child.key, &Tree::text) > 0);
  }
  if (has_section) {
    text.sections +=
        fmt::format("\n{} `{}`\n\n{}\n{}", std::string(depth + 1, '#'), path, field["description"].text, own.whole());
  }
}

}  // namespace

std::string crd_spec_yaml() {
  Tree spec = spec_openapi();
  keep_for_cluster(spec);
  std::string text;
  for (const std::string yaml = to_yaml(spec); const std::string_view written : split(yaml, '\n')) {
    std::string line(written);
    // A Tree holds a fraction as text.
    if (trim(line).starts_with("minimum: ") || trim(line).starts_with("maximum: ")) std::erase(line, '"');
    text += line + '\n';
  }
  return text;
}

std::string reference_page() {
  constexpr const char* kIntroduction = R"(# Policy fields

These are all the fields under a QoSPolicy's `spec`. A field marked as required is needed only if you
use its section. If a field shows no default, it is unset, and its description says what happens then.
[Write a policy](../how-to/write-a-policy.md) has examples, and says how several policies combine.

| Allowed for | Means |
|---|---|
| nodes | a node policy in a cluster |
| pods | a pod policy, which is one that sets `podSelector` or `namespaces` |
| host | the policy of a plain host |
| host service | a service's entry in [`hostWorkloads`](../how-to/run-on-a-host.md#name-existing-workloads) |

## Top-level fields
)";
  ReferenceText text;
  for (const Tree spec = spec_openapi(); const Tree& part : spec["properties"].children) {
    add_reference(text, part, part.key, scope_in(part), false);
  }
  return kIntroduction + text.whole();
}

}  // namespace sublet
