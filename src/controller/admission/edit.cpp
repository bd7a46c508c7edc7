#include "controller/admission/edit.h"

namespace sublet::controller {

Tree& Edit::parent_of(const Path& path) {
  Tree* place = &object_;
  for (std::size_t depth = 0; depth + 1 < path.size(); ++depth) {
    const bool is_in_list = place->kind == Tree::Kind::list;
    place = is_in_list ? &place->children.at(std::stoul(path[depth])) : &place->at(path[depth]);
    if (!place->is_null()) continue;
    place->kind = Tree::Kind::map;
    record("add", path, depth + 1, Tree::map());
  }
  return *place;
}

void Edit::set(const Path& path, const Tree& value) {
  Tree& parent = parent_of(path);
  if (parent[path.back()].says_the_same_as(value)) return;
  parent.set(path.back(), value);
  record("add", path, path.size(), value);
}

void Edit::remove(const Path& path) {
  Tree& parent = parent_of(path);
  if (parent.find(path.back()) == nullptr) return;
  parent.remove(path.back());
  record("remove", path, path.size(), {});
}

void Edit::record(std::string_view operation, const Path& path, std::size_t depth, const Tree& value) {
  std::string pointer;
  for (std::size_t part = 0; part < depth; ++part) {
    pointer += '/';
    for (const char letter : path[part]) {
      pointer += letter == '~' ? "~0" : letter == '/' ? "~1" : std::string(1, letter);
    }
  }
  patch_.push(Tree::map({{"op", operation}, {"path", pointer}}));
  if (!value.is_null()) patch_.children.back().add("value", value);
}

}  // namespace sublet::controller
