#include "syntax/tree.h"

#include <algorithm>

#include "syntax/scalars.h"

namespace sublet {

Tree Tree::list(std::initializer_list<Tree> items) {
  Tree tree;
  tree.kind = Kind::list;
  tree.children = items;
  return tree;
}

Tree Tree::map(std::initializer_list<std::pair<std::string_view, Tree>> entries) {
  Tree tree;
  tree.kind = Kind::map;
  for (const auto& [name, value] : entries) tree.add(name, value);
  return tree;
}

void Tree::push(Tree item) { children.push_back(std::move(item)); }

void Tree::add(std::string_view name, Tree value) {
  value.key = name;
  push(std::move(value));
}

Tree& Tree::at(std::string_view name) {
  kind = Kind::map;
  const auto found = std::ranges::find(children, name, &Tree::key);
  if (found != children.end()) return *found;
  add(name, {});
  return children.back();
}

void Tree::set(std::string_view name, Tree value) {
  value.key = name;
  at(name) = std::move(value);
}

void Tree::remove(std::string_view name) {
  std::erase_if(children, [&](const Tree& child) { return child.key == name; });
}

const Tree* Tree::find(std::string_view name) const {
  if (kind != Kind::map) return nullptr;
  for (const Tree& child : children) {
    if (child.key == name) return &child;
  }
  return nullptr;
}

const Tree& Tree::operator[](std::string_view name) const {
  static const Tree kNull;
  const Tree* child = find(name);
  return child != nullptr ? *child : kNull;
}

std::optional<std::int64_t> Tree::integer() const { return kind == Kind::number ? plain_integer(text) : std::nullopt; }

bool Tree::says_the_same_as(const Tree& other) const {
  return kind == other.kind && text == other.text &&
         std::ranges::equal(children, other.children,
                            [](const Tree& a, const Tree& b) { return a.key == b.key && a.says_the_same_as(b); });
}

bool Tree::is_true() const { return kind == Kind::boolean && plain_boolean(text) == true; }

Tree object_of(std::string_view api_version, std::string_view kind, Tree metadata, std::string_view key, Tree content) {
  return Tree::map(
      {{"apiVersion", api_version}, {"kind", kind}, {"metadata", std::move(metadata)}, {key, std::move(content)}});
}

}  // namespace sublet
