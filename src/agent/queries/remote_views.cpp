#include "agent/queries/remote_views.h"

#include <cstdlib>

#include "base/text.h"
#include "syntax/printer.h"

namespace sublet::agent {
namespace {

std::string random_key() {
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", ::arc4random(), ::arc4random(), ::arc4random(), ::arc4random());
}

// The time taken does not tell how much of a guess was right.
bool is_same_key(std::string_view given, std::string_view key) {
  if (given.size() != key.size()) return false;
  int differences = 0;
  for (std::size_t at = 0; at < key.size(); ++at) differences |= given[at] ^ key[at];
  return differences == 0;
}

}  // namespace

Tree serve_views(HttpServer& server, const AgentOptions& options,
                 std::function<void(const Tree& request, const Respond&)> answer) {
  const std::string key = random_key();
  server.accept_queries(
      "/views/", [key, answer = std::move(answer)](const HttpServer::Query& query, const HttpServer::Responder& send) {
        if (!is_same_key(query.key, key)) return send({403, "give the key in this node's NodeReport\n"});
        Tree request = Tree::map();
        for (const auto& [name, value] : query.parameters) request.add(name, value);
        request.set("request", query.path);
        answer(request, [send](const Result<Tree>& view) {
          const auto body = view ? to_json_line(*view) : to_json_line(Tree::map({{"error", view.error().message}}));
          send({200, body, "application/json"});
        });
      });
  const std::string_view address = *options.listen;
  return Tree::map(
      {{"pod", options.own_pod}, {"port", parse_integer(address.substr(address.rfind(':') + 1))}, {"key", key}});
}

}  // namespace sublet::agent
