#include <algorithm>
#include <deque>
#include <map>

#include "base/file.h"
#include "base/text.h"
#include "kube/auth/config.h"
#include "kube/encoding.h"
#include "syntax/field.h"
#include "syntax/parser.h"

namespace sublet::kube {
namespace {

// A named cluster, user or context.
struct Entry {
  Field body;

  std::string folder;  // Of its file, with a "/" at the end. Its relative paths start there.

  [[nodiscard]] std::string path_to(const std::string& path) const {
    return path.empty() || path.starts_with('/') ? path : folder + path;
  }
};

using Entries = std::map<std::string, Entry>;

// A fault quotes text that stands where a map or list belongs, and in a kubeconfig that text may be a secret.
void hide_misplaced_text(Tree& tree, bool holds_text) {
  constexpr std::string_view kBlocks[] = {"",     "clusters", "cluster", "contexts", "context",   "users",
                                          "user", "exec",     "env",     "args",     "extensions"};
  if (tree.is_scalar() && !holds_text && std::ranges::count(kBlocks, tree.key) > 0) tree.text = "...";
  if (tree.key == "extension") return;
  for (Tree& child : tree.children) hide_misplaced_text(child, tree.key == "args" || tree.key == "context");
}

void gather(const Field& root, std::string_view kind, const std::string& folder, Entries& all) {
  Entries own;
  for (const Field& item : root[fmt::format("{}s", kind)].items()) {
    const Entry entry{item[kind], folder};
    const std::string name = text_of(item["name"]);
    if (!own.emplace(name, entry).second) item["name"].fault(fmt::format("{} is given twice; remove one", quote(name)));
  }
  all.merge(own);
}

std::string no_such(std::string_view kind, std::string_view name, const Entries& entries) {
  std::vector<std::string_view> names;
  for (const auto& [known, entry] : entries) names.emplace_back(known);
  return fmt::format("no {} is named {}{}", kind, quote(name), did_you_mean(name, names));
}

const Entry* follow(const Field& reference, std::string_view kind, const Entries& entries) {
  const std::string name = text_of(reference);
  if (const auto found = entries.find(name); found != entries.end()) return &found->second;
  reference.fault(no_such(kind, name, entries));
  return nullptr;
}

// Reads the file once now, so that a wrong path is reported with its line.
std::string readable_path(const Entry& entry, const Field& field) {
  const std::string written = text_of(field);
  if (written.empty()) return "";
  std::string path = entry.path_to(written);
  if (const auto content = read_file(path); !content) {
    // What was meant to be a path may be the secret itself.
    const int code = content.error().code;
    const bool is_surely_a_path = written.starts_with('/') || written.starts_with('.');
    field.fault(is_surely_a_path || code == 0
                    ? content.error().message
                    : errno_error(code).during("not the path of a file beside this one").message);
  }
  return path;
}

Material read_pem(const Entry& entry, std::string_view name) {
  const Field in_place = entry.body[fmt::format("{}-data", name)];
  const std::string encoded = text_of(in_place);
  Material pem{from_base64(encoded).value_or(""), readable_path(entry, entry.body[name])};
  if (encoded.empty()) return pem;
  if (!pem.file.empty()) in_place.fault(fmt::format("{} is given too; remove one", name));
  if (!pem.data.contains("-----BEGIN ")) {
    in_place.fault("not a PEM file in base64; `kubectl config view` shows it only with --raw");
    pem.data = encoded;
  }
  return pem;
}

void read_cluster(const Entry& entry, Config& config) {
  const Field& cluster = entry.body;
  config.server = cluster["server"].required("server: https://HOST:6443").parsed(parse_server).value_or(Server{});
  config.authority = read_pem(entry, "certificate-authority");
  config.insecure = cluster["insecure-skip-tls-verify"].boolean().value_or(false);
  if (config.insecure && config.authority) {
    cluster["insecure-skip-tls-verify"].fault("a certificate authority is given too; remove one");
  }
  config.tls_server_name = text_of(cluster["tls-server-name"]);
  if (!config.tls_server_name.empty() && !is_alphanumeric_or(config.tls_server_name, ".-_:")) {
    cluster["tls-server-name"].fault("not a host's name");
  }
  config.proxy_url = text_of(cluster["proxy-url"]);
  const auto has_scheme = [&](const char* scheme) { return config.proxy_url.starts_with(scheme); };
  if (!config.proxy_url.empty() && !has_scheme("http://") && !has_scheme("https://") && !has_scheme("socks5://")) {
    cluster["proxy-url"].fault(R"(start it with "http://", "https://" or "socks5://")");
  }
}

ExecPlugin read_exec(const Entry& entry) {
  const Field exec = entry.body["exec"];
  const Field version = exec["apiVersion"].required("apiVersion: client.authentication.k8s.io/v1");
  std::ignore = version.one_of({"client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"});
  if (exec["interactiveMode"].one_of({"Always", "IfAvailable", "Never"}) == 0U) {
    exec["interactiveMode"].fault("sublet gives a plugin no terminal; log in first, and use IfAvailable");
  }
  const std::string program = text_of(exec["command"].required("command: kubelogin"));
  ExecPlugin plugin{.api_version = text_of(version),
                    .command = {program.contains('/') ? entry.path_to(program) : program},
                    .install_hint = text_of(exec["installHint"]),
                    .wants_cluster = exec["provideClusterInfo"].boolean().value_or(false)};
  for (const Field& argument : exec["args"].items()) plugin.command.push_back(text_of(argument));
  for (const Field& pair : exec["env"].items()) {
    plugin.environment.push_back(text_of(pair["name"].required("name: PROFILE")) + '=' + text_of(pair["value"]));
  }
  return plugin;
}

void refuse_unsupported(const Entry& entry) {
  if (const Field provider = entry.body["auth-provider"]) {
    provider.fault("not supported; use the provider's exec plugin, a token or a client certificate");
  }
  if (!text_of(entry.body["username"]).empty()) {
    entry.body["username"].fault("Kubernetes takes no passwords; use a token or a client certificate");
  }
  // To pass over these would be to act with more rights than were meant.
  for (const std::string_view name : {"as", "as-uid", "as-groups", "as-user-extra"}) {
    const Tree& given = entry.body[name].tree();
    if (!given.text.empty() || !given.children.empty()) entry.body[name].fault("impersonation is not supported");
  }
}

void read_user(const Entry& entry, Config& config) {
  const Field& user = entry.body;
  refuse_unsupported(entry);
  config.certificate = read_pem(entry, "client-certificate");
  config.key = read_pem(entry, "client-key");
  if (config.certificate && !config.key) user.fault("a client certificate needs client-key or client-key-data");
  if (config.key && !config.certificate) user.fault("a client key needs client-certificate or client-certificate-data");
  config.token = {std::string(trim(text_of(user["token"]))), readable_path(entry, user["tokenFile"])};
  if (printable(config.token.data) != config.token.data) user["token"].fault("write it on one line");
  if (user["exec"] && !config.token && !config.certificate) config.exec = read_exec(entry);
}

Tree exec_extension(const Tree& cluster) {
  for (const Tree& item : cluster["extensions"].children) {
    if (item["name"].text == "client.authentication.k8s.io/exec") return item["extension"];
  }
  return {};
}

class Merged {
 public:
  // `path` must outlive this.
  Result<> add(const std::string& path) {
    ASSIGN_OR_RETURN(const auto text, read_file(path));
    ASSIGN_OR_RETURN(auto parsed, parse_documents(text, path));
    if (parsed.empty()) return {};
    if (parsed.size() > 1) return fail("{}: expected one document, found {}", printable(path), parsed.size());
    Tree& document = documents_.emplace_back(std::move(parsed.front()));
    hide_misplaced_text(document, false);

    const Field root(document, path, faults_);
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    if (!text_of(root["kind"]).empty()) std::ignore = root["kind"].one_of({"Config"});
    gather(root, "cluster", folder, clusters_);
    gather(root, "user", folder, users_);
    gather(root, "context", folder, contexts_);
    if (!current_ && !text_of(root["current-context"]).empty()) current_ = root["current-context"];
    return faults_.result();
  }

  Result<Config> choose(const std::optional<std::string>& name, std::string_view files) {
    if (name && !contexts_.contains(*name)) return fail("{}: {}", files, no_such("context", *name, contexts_));
    if (!name && !current_) return fail("{}: current-context is not set; set it, or give --context", files);
    Config config;
    if (const Entry* context = name ? &contexts_.at(*name) : follow(*current_, "context", contexts_)) {
      const Entry* cluster = follow(context->body["cluster"], "cluster", clusters_);
      const Field user_name = context->body["user"];
      const Entry* user = text_of(user_name).empty() ? nullptr : follow(user_name, "user", users_);
      if (cluster != nullptr) read_cluster(*cluster, config);
      if (user != nullptr) read_user(*user, config);
      if (cluster != nullptr && config.exec) config.exec->cluster_extension = exec_extension(cluster->body.tree());
    }
    RETURN_IF_FAILED(faults_.result());
    return config;
  }

 private:
  Faults faults_;
  std::deque<Tree> documents_;
  Entries clusters_;
  Entries users_;
  Entries contexts_;
  std::optional<Field> current_;
};

}  // namespace

Result<Config> read_kubeconfigs(const std::vector<std::string>& paths, const std::optional<std::string>& context) {
  Merged merged;
  for (const std::string& path : paths) RETURN_IF_FAILED(merged.add(path));
  return merged.choose(context, printable(join(paths, ", ")));
}

}  // namespace sublet::kube
