#pragma once

#include <memory>
#include <set>

#include "base/error.h"
#include "descheduler/plan/cluster.h"
#include "syntax/field.h"

namespace sublet::descheduler {

// The objects of a cluster, as they come from files or from watches.
class Inventory {
 public:
  Inventory();
  ~Inventory();

  // Whether `kind` is one that it keeps. Other groups have a Node too, so a given apiVersion must be the usual one.
  static bool keeps(std::string_view kind, std::string_view api_version);

  // Replaces any object of that name. One with faults is kept in the form that leads to the fewest evictions.
  void put(std::string_view kind, const Tree& object, std::string_view file, Faults& faults);
  void remove(std::string_view kind, const Tree& object);
  void keep_only(std::string_view kind, const std::set<std::string>& uids);
  // Holds the pod to be leaving from now on, whatever a watch that lags says of it.
  void mark_evicted(const cluster::Pod& pod);

  // Whether an object of an earlier snapshot is still there, and the same in all that picks or protects a victim.
  [[nodiscard]] bool still_holds(const cluster::Pod& pod) const;
  [[nodiscard]] bool still_holds(const cluster::Node& node) const;

  // It shares the objects, and later changes leave it as it is.
  [[nodiscard]] cluster::Snapshot snapshot(UnixSeconds now) const;

 private:
  struct Shelves;

  std::unique_ptr<Shelves> shelves_;
};

}  // namespace sublet::descheduler
