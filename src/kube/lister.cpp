#include "kube/lister.h"

#include <algorithm>

#include "kube/encoding.h"

namespace sublet::kube {
namespace {

constexpr Bytes kRoomForAnObject = 40_KiB;

void keep_identity(FieldMask& mask) {
  if (mask.parts.empty()) return;
  const auto metadata = std::ranges::find(mask.parts, "metadata", &FieldMask::name);
  if (metadata == mask.parts.end()) {
    mask.parts.push_back({"metadata", {{"uid"}, {"resourceVersion"}}});
  } else if (!metadata->parts.empty()) {
    metadata->parts.insert(metadata->parts.end(), {{"uid"}, {"resourceVersion"}});
  }
}

// What is not a list must never pass for an empty one.
bool is_page(const Tree& page) {
  const Tree* items = page.find("items");
  if (items == nullptr || (items->kind != Tree::Kind::list && !items->is_null())) return false;
  return !page["metadata"]["resourceVersion"].text.empty() &&
         std::ranges::none_of(items->children, [](const Tree& item) { return item["metadata"]["uid"].text.empty(); });
}

}  // namespace

Lister::Lister(Client& client, Collection collection) : client_(client), collection_(std::move(collection)) {
  keep_identity(collection_.mask);
  page_mask_.parts = {{"metadata"}, {"items", collection_.mask.parts}};
}

void Lister::list(std::function<void(const Tree&)> seen, std::function<void(const Outcome&)> done) {
  seen_ = std::move(seen);
  done_ = std::move(done);
  ask("", collection_.page_size);
}

std::string Lister::path_with(std::string_view query) const {
  const std::string& selector = collection_.field_selector;
  return fmt::format("{}?{}{}{}", collection_.path, query,
                     selector.empty() ? "" : "&fieldSelector=", url_escape(selector));
}

// With no resourceVersion, even a server that lags behind its peers answers with the present state.
void Lister::ask(const std::string& token, std::int64_t limit) {
  Request request{
      .path = path_with(fmt::format("limit={}{}{}", limit, token.empty() ? "" : "&continue=", url_escape(token))),
      .timeout = 1min};
  if (limit > 1) request.largest_reply = kRoomForAnObject * collection_.page_size;
  client_.send(std::move(request), guard_.wrap([this, token, limit](const Reply& reply) {
    if (reply.too_large && limit > 1) return ask(token, std::max<std::int64_t>(limit / 4, 1));
    take_page(reply, limit);
  }));
}

void Lister::take_page(const Reply& reply, std::int64_t limit) {
  const auto done = done_;  // The call may start another list.
  if (!reply.ok()) return done(std::unexpected(reply));
  const auto page = parse_json(reply.body, page_mask_);
  if (!page || !is_page(*page)) return done(std::unexpected(Reply{.failure = "the reply is not a Kubernetes list"}));
  for (const Tree& item : (*page)["items"].children) seen_(item);
  const Tree& metadata = (*page)["metadata"];
  if (metadata["continue"].text.empty()) return done(metadata["resourceVersion"].text);
  const bool has_room = std::ssize(reply.body) * 2 < (kRoomForAnObject * collection_.page_size).count;
  ask(metadata["continue"].text, has_room ? std::min(limit * 2, collection_.page_size) : limit);
}

}  // namespace sublet::kube
