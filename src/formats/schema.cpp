#include "formats/schema.h"

#include <algorithm>

#include "base/text.h"

namespace sublet::formats {

Tree with_rule(Tree openapi, const CelRule& rule) {
  Tree entry = Tree::map({{"rule", rule.rule}, {"message", rule.message}});
  if (!rule.field_path.empty()) entry.add("fieldPath", "." + rule.field_path);
  if (rule.forbids) entry.add("reason", "FieldValueForbidden");
  Tree& rules = openapi.at("x-kubernetes-validations");
  rules.kind = Tree::Kind::list;
  rules.push(std::move(entry));
  return openapi;
}

SchemaNode& SchemaNode::at(std::string_view path) {
  SchemaNode* node = this;
  for (const std::string_view key : split(path, '.')) {
    const auto found = std::ranges::find(node->children, key, &SchemaNode::name);
    node = found != node->children.end() ? &*found : &node->children.emplace_back(SchemaNode{std::string(key)});
    if (keywords && !node->keywords) node->keywords = std::make_unique<Tree>();
  }
  return *node;
}

void SchemaNode::add(Reader next) {
  if (reader) {
    next = [first = std::move(reader), second = std::move(next)](const Field& field, const std::any& root) {
      first(field, root);
      second(field, root);
    };
  }
  reader = std::move(next);
}

void SchemaNode::document(Tree openapi, std::string description, const std::string& shown, bool states_default) {
  constexpr std::string_view kPlaceholder = "{default}";
  const std::string values = openapi[kValuesKeyword].text;
  if (!description.ends_with('.')) description += values.starts_with("from ") ? fmt::format(", {}.", values) : ".";
  if (const std::size_t place = description.find(kPlaceholder); place != std::string::npos) {
    description.replace(place, kPlaceholder.size(), shown);
  } else if (states_default && !shown.empty() && !description.contains("default")) {
    description += fmt::format(" The default is {}.", shown);
  }
  keywords->set("description", description);
  keywords->set(kDefaultKeyword, shown);
  for (const Tree& keyword : openapi.children) keywords->set(keyword.key, keyword);
}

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
  if (reader) reader(field, root);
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

}  // namespace sublet::formats
