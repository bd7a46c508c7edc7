#include "formats/tree.h"

#include "base/text.h"

namespace sublet::formats {

Tree Tree::list() {
  Tree tree;
  tree.kind = Kind::list;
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

std::optional<std::int64_t> Tree::integer() const { return kind == Kind::number ? parse_integer(text) : std::nullopt; }

}  // namespace sublet::formats
