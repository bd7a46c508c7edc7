#include "kube/auth/config.h"

#include <unistd.h>

#include <algorithm>

#include "base/environment.h"
#include "base/text.h"

namespace sublet::kube {
namespace {

// One that is there and cannot be read is an error for its reader to give.
bool is_missing(const std::string& path) { return ::access(path.c_str(), F_OK) != 0 && errno == ENOENT; }

bool is_host(std::string_view host) {
  if (!host.starts_with('[')) return is_alphanumeric_or(host, ".-_");
  return host.ends_with(']') && is_alphanumeric_or(host.substr(1, host.size() - 2), ":.");
}

Result<Config> from_service_account(std::string_view host, const std::string& folder) {
  const std::string_view port = environment_variable("KUBERNETES_SERVICE_PORT");
  const bool is_ipv6 = host.contains(':') && !host.starts_with('[');
  const auto server = parse_server(is_ipv6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port));
  if (!server) return std::unexpected(server.error().during("KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT"));
  Config config{.server = *server, .authority = {.file = folder + "/ca.crt"}, .token = {.file = folder + "/token"}};
  if (!is_missing(config.token.file)) return config;
  return fail("{} is missing; set automountServiceAccountToken on the pod, or give --kubeconfig", config.token.file);
}

}  // namespace

std::string Server::url() const { return fmt::format("{}://{}:{}{}", tls ? "https" : "http", host, port, prefix); }

Result<Server> parse_server(std::string_view url) {
  Server server{.tls = !url.starts_with("http://")};
  if (url.starts_with("https://") || !server.tls) url.remove_prefix(url.find("://") + 3);
  std::string_view host = url.substr(0, url.find('/'));
  const std::string_view prefix = url.substr(host.size());
  server.prefix = prefix.substr(0, prefix.find_last_not_of('/') + 1);
  server.port = server.tls ? 443 : 80;
  if (const std::size_t colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    server.port = parse_integer(host.substr(colon + 1)).value_or(0);
    host = host.substr(0, colon);
  }
  server.host = host;
  const bool plain_prefix = prefix.empty() || is_alphanumeric_or(prefix, "/-._~%:");
  if (is_host(host) && server.port > 0 && server.port <= 65535 && plain_prefix) return server;
  return fail(R"(not a server's address; write it like "https://api.example.com:6443")");
}

Result<Config> load_config(const ClientOptions& options) {
  if (options.kubeconfig) return read_kubeconfigs({*options.kubeconfig}, options.context);

  if (const std::string_view listed = environment_variable("KUBECONFIG"); !listed.empty()) {
    std::vector<std::string> paths;
    for (const std::string_view path : split(listed, ':')) paths.emplace_back(path);
    std::erase_if(paths, is_missing);
    if (paths.empty()) return fail("no file that $KUBECONFIG names exists: {}", printable(listed));
    return read_kubeconfigs(paths, options.context);
  }

  const std::string_view host = environment_variable("KUBERNETES_SERVICE_HOST");
  if (!host.empty() && !options.context) return from_service_account(host, options.service_account_folder);

  const std::string own = fmt::format("{}/.kube/config", environment_variable("HOME"));
  if (is_missing(own)) return fail("no cluster is configured; give --kubeconfig, set $KUBECONFIG, or run in a pod");
  return read_kubeconfigs({own}, options.context);
}

}  // namespace sublet::kube
