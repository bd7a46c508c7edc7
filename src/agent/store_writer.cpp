#include "agent/store_writer.h"

#include "base/log.h"
#include "syntax/json.h"

namespace sublet::agent {
namespace {

constexpr Duration kStoreAfter = 500ms;

}  // namespace

StoreWriter::StoreWriter(EventLoop& loop, StateWorker& state_worker, std::function<bool()> may_store)
    : state_worker_(state_worker), may_store_(std::move(may_store)), timer_(loop, [this] { store(); }) {
  state_worker_.also_repair([this] {
    if (store_) std::ignore = store_->repair();  // The next change says why it cannot be written.
  });
}

Result<> StoreWriter::recall(const std::string& path, const std::function<void(const ObjectStore::Key&, Tree)>& take) {
  ASSIGN_OR_RETURN(auto opened, ObjectStore::open(path));
  ASSIGN_OR_RETURN(const auto objects, opened.load());
  for (const auto& [key, json] : objects) {
    auto object = parse_json(json.value_or(""));
    if (!object) return std::unexpected(object.error().during("{}", path));
    take(key, std::move(*object));
  }
  std::erase_if(unstored_, [](const auto& change) { return change.second.has_value(); });  // It came from there.
  store_ = std::move(opened);
  return {};
}

void StoreWriter::set(const ObjectStore::Key& key, std::optional<std::string> json) {
  unstored_[key] = std::move(json);
  store_soon();
}

void StoreWriter::store_soon() { timer_.fire_within(kStoreAfter); }

void StoreWriter::store() {
  if (!store_) unstored_.clear();
  if (unstored_.empty() || !may_store_() || std::exchange(storing_, true)) return;
  auto objects = std::make_shared<ObjectStore::Objects>(std::exchange(unstored_, {}));
  state_worker_.post([this, objects](StateStore&) { return store_->change(*objects); },
                     [this, objects](const Result<>& stored) {
                       storing_ = false;
                       if (!stored) unstored_.merge(*objects);
                       if (!stored && !fails_) log::error("{}", stored.error().message);
                       fails_ = !stored;
                       if (!unstored_.empty()) timer_.fire_within(stored ? kStoreAfter : 10s);
                     });
}

}  // namespace sublet::agent
