#pragma once

#include <map>

#include "state/db/database.h"

namespace sublet::agent {

// What the API server last said, kept so that an agent that starts while it is away can go on. Every call can block.
class ObjectStore {
 public:
  static constexpr int kFormatVersion = 1;

  using Key = std::pair<std::string, std::string>;            // The resource and the UID.
  using Objects = std::map<Key, std::optional<std::string>>;  // As JSON. Nothing stands for one that has gone.

  // On a disk that takes no writes it can still be read, and changes fail until the disk takes them.
  static Result<ObjectStore> open(const std::string& path);

  Result<Objects> load();
  // All of them or none.
  Result<> change(const Objects& objects);
  // Writes the file anew if it has been damaged or removed since it was opened.
  Result<> repair();

 private:
  explicit ObjectStore(std::string path) : path_(std::move(path)) {}
  Result<> write(const Objects& objects);

  std::string path_;
  std::optional<Database> database_;  // While it can be written.
  Objects held_;                      // What the file should hold.
  bool is_lost_ = false;
};

}  // namespace sublet::agent
