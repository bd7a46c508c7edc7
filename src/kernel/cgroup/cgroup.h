#pragma once

#include <memory>

#include "kernel/cgroup/cgroup_dir.h"

namespace sublet::kernel {

// One group, across the hierarchies that it is in.
class Cgroup {
 public:
  // Fails only when it is in none.
  static Result<Cgroup> open(const CgroupPaths& paths, std::span<const Hierarchy> wanted = kHierarchies);

  // Where it would be in a further hierarchy, given a group above it. Empty if that hierarchy is not mounted.
  [[nodiscard]] std::string path_in(Hierarchy hierarchy, const CgroupPaths& above) const;
  // That folder is held only between these two calls, since on v1 it takes a descriptor of its own.
  void open_in(Hierarchy hierarchy, const CgroupPaths& above);
  void close_in(Hierarchy hierarchy) { dirs_[hierarchy].reset(); }

  // Null where it has no folder.
  [[nodiscard]] const std::shared_ptr<CgroupDir>& in(Hierarchy hierarchy) const { return dirs_[hierarchy]; }
  [[nodiscard]] bool has(Knob knob) const;
  [[nodiscard]] const auto& dirs() const { return dirs_.all; }
  [[nodiscard]] CgroupPaths paths(std::span<const Hierarchy> wanted = kHierarchies) const;

  // The folder that says which processes belong. It is the memory one if any, since theirs is the memory counted.
  [[nodiscard]] const std::shared_ptr<CgroupDir>& membership() const;

 private:
  Cgroup() = default;

  ByHierarchy<std::shared_ptr<CgroupDir>> dirs_;
};

}  // namespace sublet::kernel
