#include "syntax/schema/schema.h"

#include <algorithm>

#include "base/text.h"

namespace sublet {
namespace {

// A new child comes last, so that they stay in the order in which they were stated.
SchemaNode& child_named(SchemaNode& parent, std::string_view name) {
  auto last = parent.children.before_begin();
  for (auto child = parent.children.begin(); child != parent.children.end(); last = child++) {
    if (child->name == name) return *child;
  }
  return *parent.children.insert_after(
      last, {.name = std::string(name), .keywords = parent.keywords ? std::make_unique<Tree>() : nullptr});
}

std::string whole_description(std::string text, const std::string& values, const std::string& shown,
                              bool adds_default) {
  constexpr std::string_view kPlaceholder = "{default}";
  if (!text.ends_with('.')) text += values.starts_with("from ") ? fmt::format(", {}.", values) : ".";
  if (const std::size_t place = text.find(kPlaceholder); place != std::string::npos) {
    text.replace(place, kPlaceholder.size(), shown);
  } else if (adds_default && !shown.empty() && !text.contains("default")) {
    text += fmt::format(" The default is {}.", shown);
  }
  return text;
}

}  // namespace

void SchemaNode::refuse_unknown(const Field& field) const {
  std::vector<std::string_view> names;
  for (const SchemaNode& child : children) names.emplace_back(child.name);
  if (!names.empty()) field.allow_only(names);
}

void SchemaNode::read(const Field& field, const std::any& root) const {
  for (const SchemaNode& child : children) {
    const Field given = child.example.empty() ? field[child.name] : field[child.name].required(child.example);
    if (!given) continue;
    child.refuse_unknown(given);
    child.read(given, root);
  }
  if (void* settings = find ? (*find)(root) : nullptr) {
    if (std::any value = parse(field); value.has_value()) store(settings, value);
  }
  for (const auto& [finder, run] : checks) {
    if (void* settings = (*finder)(root)) run(field, settings);
  }
}

Scope SchemaNode::scope() const {
  int bits = std::to_underlying(own_scope);
  for (const SchemaNode& child : children) bits |= std::to_underlying(child.scope());
  return static_cast<Scope>(bits);
}

std::map<std::string, Scope> SchemaNode::outside(Scope place) const {
  std::map<std::string, Scope> found;
  for (const SchemaNode& child : children) {
    if (const Scope allowed = child.scope(); !overlap(allowed, place)) {
      found[child.name] = allowed;
    } else {
      for (const auto& [path, inner] : child.outside(place)) found[child.name + '.' + path] = inner;
    }
  }
  return found;
}

Tree SchemaNode::openapi() const {
  Tree tree = *keywords;
  tree.set(kScopeKeyword, std::int64_t{std::to_underlying(scope())});
  if (children.empty()) return tree;
  Tree properties = Tree::map();
  Tree required = Tree::list();
  for (const SchemaNode& child : children) {
    properties.add(child.name, child.openapi());
    if (!child.example.empty()) required.push(child.name);
  }
  std::ranges::sort(properties.children, {}, &Tree::key);
  tree.set("type", "object");
  if (!required.children.empty()) tree.set("required", required);
  tree.set("properties", std::move(properties));
  return tree;
}

AnySchema AnySchema::of_root(SchemaNode& root, void* (*find_root)(const std::any&)) {
  return {&root, Scope::node, std::make_shared<SchemaNode::Finder::element_type>(find_root)};
}

AnySchema AnySchema::section(std::string_view path, std::string_view description) const {
  SchemaNode* inner = node;
  for (const std::string_view name : split(path, '.')) inner = &child_named(*inner, name);
  if (inner->keywords && !description.empty()) inner->keywords->set("description", description);
  return {inner, scope, find};
}

AnySchema AnySchema::part(std::function<void*(void*)> access) const {
  const auto find_part = [find_whole = find, access = std::move(access)](const std::any& root) {
    void* whole = (*find_whole)(root);
    return whole != nullptr ? access(whole) : nullptr;
  };
  return {node, scope, std::make_shared<SchemaNode::Finder::element_type>(find_part)};
}

void AnySchema::field(std::string_view path, SchemaNode::Store store, const AnyKind& kind, Scope allowed,
                      std::string_view description, const std::any& initial, bool is_optional) const {
  SchemaNode& leaf = *section(path, "").node;
  std::tie(leaf.own_scope, leaf.example, leaf.find, leaf.parse) = std::tie(allowed, kind.example, find, kind.parse);
  leaf.store = std::move(store);
  if (!leaf.keywords) return;
  const Tree openapi = kind.openapi();
  const std::any& usual = initial.has_value() ? initial : kind.unset;
  const std::string shown = usual.has_value() && kind.show ? kind.show(usual) : "";
  // A plain optional leaves the choice to another setting, so what it starts as is not called its default.
  leaf.keywords->set("description", whole_description(std::string(description), openapi[kValuesKeyword].text, shown,
                                                      !is_optional || kind.unset.has_value()));
  leaf.keywords->set(kDefaultKeyword, shown);
  for (const Tree& keyword : openapi.children) leaf.keywords->set(keyword.key, keyword);
}

void AnySchema::check(SchemaNode::Check run) const { node->checks.emplace_front(find, std::move(run)); }

void AnySchema::rule(const CelRule& cel) const {
  if (node->keywords) *node->keywords = with_rule(std::move(*node->keywords), cel);
}

}  // namespace sublet
