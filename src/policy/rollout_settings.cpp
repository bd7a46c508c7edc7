#include "policy/rollout_settings.h"

#include <algorithm>

#include "syntax/printer.h"

namespace sublet {
namespace {

bool is_setting(const Tree& part) {
  constexpr std::string_view kAtOnce[] = {"nodeSelector", "nodeNames", "podSelector", "namespaces", "priority",
                                          "exempt",       "drain",     "rollout",     "admission"};
  return std::ranges::count(kAtOnce, part.key) == 0;
}

// An empty map says nothing in any setting but a canary, which is an item of a list.
void normalise(Tree& tree, bool drops_empty_maps = true) {
  for (Tree& child : tree.children) normalise(child, drops_empty_maps && tree.kind == Tree::Kind::map);
  if (tree.kind != Tree::Kind::map) return;
  std::erase_if(tree.children, [&](const Tree& child) {
    return child.is_null() || (drops_empty_maps && child.kind == Tree::Kind::map && child.children.empty());
  });
  std::ranges::sort(tree.children, {}, &Tree::key);
}

std::string node_wide_part(Tree settings) {
  for (const char* name : {"mode", "amount", "ceiling", "budget"}) settings.at("cpu").at("burst").remove(name);
  Tree& qos = settings.at("memory").at("qos");
  std::erase_if(qos.children, [](const Tree& part) {
    return part.key != "minCeiling" && part.key != "bestEffortHigh" && part["oomGroup"].text != "class";
  });
  normalise(settings);
  return to_json_line(settings);
}

}  // namespace

Tree settings_in(const Tree& spec) {
  Tree settings = Tree::map();
  std::ranges::copy_if(spec.children, std::back_inserter(settings.children), is_setting);
  normalise(settings);
  return settings;
}

Tree with_settings(Tree spec, const Tree& settings) {
  spec.kind = Tree::Kind::map;
  std::erase_if(spec.children, is_setting);
  std::ranges::copy_if(settings.children, std::back_inserter(spec.children), is_setting);
  return spec;
}

bool differ_only_per_pod(Tree settings, Tree other) {
  return node_wide_part(std::move(settings)) == node_wide_part(std::move(other));
}

}  // namespace sublet
