#pragma once

#include <set>

#include "kube/lister.h"
#include "objects/batch_usage.h"

namespace sublet::controller {

inline constexpr const char* kUsagePath = "/apis/sublet.io/v1alpha1/batchusages";
inline constexpr const char* kUsageResource = "batchusages.sublet.io";

// What a BatchUsage holds.
struct UsageRecord {
  UsageHistory history;
  UsageFigures total{};     // Since the record began.
  UsageFigures reported{};  // What the NodeReports added up to, when all of it was in `history`.
  UnixSeconds updated = 0;
  Tree present;  // Its cap, weight and requests.
};

// The BatchUsages, for the leader. Each is named after its namespace and lies in it, where that team can read it. When
// the namespace is deleted, it moves to sublet's own.
class UsageStore {
 public:
  UsageStore(kube::Client& client, std::string own_namespace, std::function<bool(const std::string&)> has_namespace)
      : client_(client), own_namespace_(std::move(own_namespace)), has_namespace_(std::move(has_namespace)) {}

  // Calls back once the records can be used.
  void load(Callback loaded);
  // Also happens by itself, when another has written one.
  void unload();
  [[nodiscard]] bool is_loaded() const { return is_loaded_; }

  [[nodiscard]] const UsageRecord* find(const std::string& space) const;
  // It will be written.
  UsageRecord& change(const std::string& space);
  void each(const std::function<void(const std::string& space, const UsageRecord&)>& visit) const;

  // Merges old hours, and finds the records that must move or go.
  void age(UnixSeconds date);
  // Starts a few of the writes that are due.
  void write_some();
  [[nodiscard]] bool has_unwritten() const { return !unwritten_.empty() || in_flight_ > 0; }
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }

 private:
  struct Entry {
    UsageRecord record;
    std::string place;  // The namespace that holds the object. Empty while there is none.
    std::string version;
  };

  void take(const Tree& object);
  void write(const std::string& space);
  void conclude(const std::string& space, const std::string& place, const kube::Reply& reply);
  void remove(const std::string& space, const std::string& place);
  [[nodiscard]] std::string place_for(const std::string& space) const {
    return has_namespace_(space) ? space : own_namespace_;
  }

  kube::Client& client_;
  std::string own_namespace_;
  std::function<bool(const std::string&)> has_namespace_;
  std::map<std::string, Entry> entries_;
  std::set<std::string> unwritten_;
  std::optional<kube::Lister> lister_;
  Instant load_after_;
  bool is_loaded_ = false;
  int in_flight_ = 0;
  std::optional<std::string> problem_;
  std::optional<kube::CallbackGuard> guard_;  // Of one load.
};

}  // namespace sublet::controller
