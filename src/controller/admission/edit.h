#pragma once

#include "syntax/tree.h"

namespace sublet::controller {

// Changes to an object, and the JSON patch that makes them. What is already so is no change.
class Edit {
 public:
  using Path = std::vector<std::string>;  // An item of a list is named by its number.

  explicit Edit(Tree object) : object_(std::move(object)) {}

  // The maps on the way to it are made as needed.
  void set(const Path& path, const Tree& value);
  void remove(const Path& path);

  [[nodiscard]] const Tree& object() const { return object_; }
  [[nodiscard]] const Tree& patch() const { return patch_; }

 private:
  Tree& parent_of(const Path& path);
  void record(std::string_view operation, const Path& path, std::size_t depth, const Tree& value);

  Tree object_;
  Tree patch_ = Tree::list();
};

}  // namespace sublet::controller
