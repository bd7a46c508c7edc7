#pragma once

#include <map>

#include "kube/watch.h"

namespace sublet::kube {

// A collection's objects, each decoded once as it arrives. The key is NAME, or NAMESPACE/NAME.
template <class Item>
class Cache {
 public:
  // `before` is null for a new object.
  using Decode = std::function<Item(const Tree& object, const Item* before)>;

  struct Entry {
    std::string uid;
    std::string version;
    Item item;
  };

  // With `is_optional`, a resource whose CRD is not installed is an empty one.
  Cache(
      EventLoop& loop, Client& client, Collection collection, Decode decode, Callback changed = [] {},
      bool is_optional = false)
      : decode_(std::move(decode)),
        changed_(std::move(changed)),
        watch_(loop, client, std::move(collection),
               {.changed = [this](const Tree& object) { take(object); },
                .deleted = [this](const Tree& object) { drop(object); },
                .listed = [this](const std::set<std::string>& uids) { keep_only(uids); },
                .not_served = is_optional ? Callback([this] { is_whole_ = true; }) : Callback()}) {}

  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }
  [[nodiscard]] const Item* find(const std::string& key) const {
    const auto found = entries_.find(key);
    return found != entries_.end() ? &found->second.item : nullptr;
  }
  // It has been listed, though it may have fallen behind since.
  [[nodiscard]] bool is_whole() const { return is_whole_; }
  [[nodiscard]] const std::optional<std::string>& problem() const { return watch_.problem(); }

 private:
  static std::string key_of(const Tree& metadata) {
    const std::string& space = metadata["namespace"].text;
    return space.empty() ? metadata["name"].text : space + '/' + metadata["name"].text;
  }

  void take(const Tree& object) {
    const Tree& metadata = object["metadata"];
    const std::string key = key_of(metadata);
    const auto found = entries_.find(key);
    const bool is_known = found != entries_.end() && found->second.uid == metadata["uid"].text;
    Item item = decode_(object, is_known ? &found->second.item : nullptr);
    entries_.insert_or_assign(key, Entry{metadata["uid"].text, metadata["resourceVersion"].text, std::move(item)});
    changed_();
  }

  void drop(const Tree& object) {
    entries_.erase(key_of(object["metadata"]));
    changed_();
  }

  void keep_only(const std::set<std::string>& uids) {
    std::erase_if(entries_, [&](const auto& each) { return !uids.contains(each.second.uid); });
    is_whole_ = true;
    changed_();
  }

  Decode decode_;
  Callback changed_;
  std::map<std::string, Entry> entries_;
  bool is_whole_ = false;
  Watch watch_;
};

}  // namespace sublet::kube
