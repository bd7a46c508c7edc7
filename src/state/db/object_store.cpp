#include "state/db/object_store.h"

#include "base/log.h"

namespace sublet::agent {
namespace {

constexpr const char* kObjectsSchema = R"(
CREATE TABLE IF NOT EXISTS objects (
  resource TEXT NOT NULL, uid TEXT NOT NULL, json TEXT NOT NULL, PRIMARY KEY (resource, uid));
PRAGMA user_version = 1;
)";

Result<Database> open_objects(const std::string& path, Database::Access access) {
  ASSIGN_OR_RETURN(auto database, Database::open(path, access));
  ASSIGN_OR_RETURN(const bool set_up, database.is_set_up(ObjectStore::kFormatVersion));
  if (access != Database::Access::write) return database;
  // The latest changes may be lost with the power, since the API server has them too.
  RETURN_IF_FAILED(database.commit_without_syncing());
  if (!set_up) RETURN_IF_FAILED(database.run_script(kObjectsSchema));
  return database;
}

}  // namespace

Result<ObjectStore> ObjectStore::open(const std::string& path) {
  ObjectStore store(path);
  auto database = open_objects(path, Database::Access::write);
  if (database) store.database_ = std::move(*database);
  if (!database && database.error().code != Database::kUnwritable) return std::unexpected(database.error());
  return store;
}

Result<ObjectStore::Objects> ObjectStore::load() {
  if (!database_ && ::access(path_.c_str(), F_OK) != 0) return {};
  ASSIGN_OR_RETURN(auto database, database_ ? *database_ : open_objects(path_, Database::Access::peek));
  if (database.query("SELECT 1 FROM sqlite_schema") == std::vector<Database::Row>{}) return {};
  ASSIGN_OR_RETURN(auto rows, database.query("SELECT resource, uid, json FROM objects"));
  Objects objects;
  for (Database::Row& row : rows) objects.emplace(Key{row[0].value_or(""), row[1].value_or("")}, std::move(row[2]));
  return held_ = std::move(objects);
}

Result<> ObjectStore::repair() {
  if (const auto fault = database_ ? database_->fault() : std::nullopt; fault && fault->code == Database::kDamaged) {
    log::warning("{}; it is written anew", fault->message);
    database_.reset();
    Database::remove(path_);
    is_lost_ = true;
  }
  if (is_lost_) RETURN_IF_FAILED(write(held_));
  is_lost_ = false;
  return {};
}

Result<> ObjectStore::change(const Objects& objects) {
  // First, so that a file which is written anew has the changes that failed for want of it.
  for (const auto& [key, json] : objects) {
    if (json) held_[key] = json;
    if (!json) held_.erase(key);
  }
  RETURN_IF_FAILED(repair());
  return write(objects);
}

Result<> ObjectStore::write(const Objects& objects) {
  if (!database_) {
    ASSIGN_OR_RETURN(database_, open_objects(path_, Database::Access::write));
  }
  return database_->atomically([&]() -> Result<> {
    for (const auto& [key, json] : objects) {
      RETURN_IF_FAILED(
          json ? database_->execute("REPLACE INTO objects VALUES (?, ?, ?)", {key.first, key.second, json})
               : database_->execute("DELETE FROM objects WHERE resource = ? AND uid = ?", {key.first, key.second}));
    }
    return {};
  });
}

}  // namespace sublet::agent
