#pragma once

#include <map>
#include <memory>
#include <set>

#include "base/error.h"
#include "descheduler/plan/cluster.h"
#include "syntax/field.h"

namespace sublet::descheduler {

// Gives equal values one copy.
template <class T>
class SharedValues {
 public:
  cluster::Shared<T> share(T value) {
    if (values_.size() >= sweep_at_) {
      std::erase_if(values_, [](const cluster::Shared<T>& kept) { return kept.use_count() == 1; });
      sweep_at_ = 2 * values_.size() + 64;
    }
    const auto found = values_.lower_bound(value);
    if (found != values_.end() && **found == value) return *found;
    return *values_.insert(found, std::make_shared<const T>(std::move(value)));
  }

 private:
  struct ByValue {
    using is_transparent = void;
    static const T* address_of(const T& value) { return &value; }
    static const T* address_of(const cluster::Shared<T>& value) { return value.get(); }
    bool operator()(const auto& a, const auto& b) const { return *address_of(a) < *address_of(b); }
  };

  std::set<cluster::Shared<T>, ByValue> values_;
  std::size_t sweep_at_ = 0;
};

struct ByName {
  using is_transparent = void;
  static auto name_of(const cluster::Object& object) { return std::tie(object.space, object.name); }
  static auto name_of(const cluster::Shared<cluster::Object>& object) { return name_of(*object); }
  bool operator()(const auto& a, const auto& b) const { return name_of(a) < name_of(b); }
};

using ObjectSet = std::set<cluster::Shared<cluster::Object>, ByName>;

// The objects of a cluster, as they come from files or from watches.
class ObjectStore {
 public:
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
  ObjectSet& of(std::string_view kind) const { return by_kind_[std::string(kind)]; }

  mutable std::map<std::string, ObjectSet> by_kind_;  // A kind's set is made when it is first asked for.
  cluster::Measurements measurements_;
  std::set<std::string> evicted_;  // By UID.
  SharedValues<Labels> labels_;
  SharedValues<cluster::Placement> placements_;
  SharedValues<cluster::Template> templates_;
  SharedValues<cluster::Status> statuses_;
};

}  // namespace sublet::descheduler
