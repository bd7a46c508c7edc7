#include "controller/admission/certificates.h"

#include "base/file.h"
#include "base/log.h"
#include "kube/encoding.h"
#include "kube/patch.h"
#include "syntax/printer.h"

namespace sublet::controller {

namespace {

// An apply has the name in its URL, so RBAC can confine `create` to it. The owner takes the Secret along when sublet is
// uninstalled, even if it is made in the midst of that.
kube::Request creation_of(const std::string& path, const std::string& owner_uid, const Tree& data) {
  const Tree owner = Tree::map({{"apiVersion", "admissionregistration.k8s.io/v1"},
                                {"kind", "MutatingWebhookConfiguration"},
                                {"name", kOwnName},
                                {"uid", owner_uid}});
  const Tree metadata = Tree::map({{"name", kOwnName}, {"ownerReferences", Tree::list({owner})}});
  return {.method = "PATCH",
          .path = fmt::format("{}?fieldManager={}", path, kOwnName),
          .body = to_json_line(object_of("v1", "Secret", metadata, "data", data)),
          .content_type = "application/apply-patch+yaml",
          .timeout = 10s};
}

}  // namespace

Certificates::Certificates(EventLoop& loop, kube::Client& client, const ControllerOptions& options)
    : client_(client), options_(options), host_(fmt::format("{}.{}.svc", kOwnName, options.space)) {
  if (options.certificate_file) return;
  secret_.emplace(loop, client,
                  kube::Collection{fmt::format("/api/v1/namespaces/{}/secrets", options.space),
                                   "secrets",
                                   fmt::format("metadata.name={}", kOwnName),
                                   {"", {{"metadata", {{"name"}}}, {"data"}}}},
                  read_secret);
}

Certificates::Stored Certificates::read_secret(const Tree& object, const Stored*) {
  const auto held = [&](const std::string& stem) {
    const auto part = [&](const char* suffix) {
      return kube::from_base64(object["data"][stem + suffix].text).value_or("");
    };
    const KeyPair pair{part(".crt"), part(".key")};
    const auto identity = identity_of(pair);
    return identity ? Held{pair, *identity} : Held{};
  };
  return {held("tls"), held("previous")};
}

Result<> Certificates::follow_files() {
  KeyPair files;
  ASSIGN_OR_RETURN(files.certificate, read_file(*options_.certificate_file, 1_MiB));
  ASSIGN_OR_RETURN(files.key, read_file(*options_.key_file, 1_MiB));
  if (files_ == files && identity_) return {};
  ASSIGN_OR_RETURN(identity_, read_tls_identity(*options_.certificate_file, *options_.key_file));
  files_ = std::move(files);
  return {};
}

Result<> Certificates::tend(bool is_leading, const std::string& registered, const std::string& owner_uid) {
  if (!secret_) return follow_files();
  if (secret_->problem()) return fail("{}", *secret_->problem());
  const Instant now = Clock::now();
  const bool may_write = is_leading && now >= renew_after_;
  if (secret_->entries().empty()) {
    RETURN_IF_FAILED(may_write && !owner_uid.empty() ? renew(served_, owner_uid) : last_write_);
    return fail("there is no Secret {}/{}; the leader makes it again", options_.space, kOwnName);
  }
  const auto& [newest, previous] = secret_->entries().begin()->second.item;
  if (!registered.contains(newest.pair.certificate)) {
    trusted_.clear();
  } else if (std::exchange(trusted_, newest.pair.certificate) != newest.pair.certificate) {
    trusted_since_ = now;
  }
  const Duration settling = std::min<Duration>(options_.certificate_lifetime / 10, 1min);
  const bool is_settled = !trusted_.empty() && now - trusted_since_ >= settling;
  const Held& served = is_settled || life_left(previous.identity, host_) < settling ? newest : previous;
  if (life_left(served.identity, host_) > 0s) {
    identity_ = served.identity;
    served_ = served.pair;
  }
  const bool is_old = life_left(newest.identity, host_) < options_.certificate_lifetime / 3;
  if (!is_old) last_write_ = {};
  return may_write && is_old ? renew(newest.pair, owner_uid) : last_write_;
}

Result<> Certificates::renew(const KeyPair& outgoing, const std::string& owner_uid) {
  renew_after_ = Clock::now() + 5s;
  ASSIGN_OR_RETURN(const auto fresh, make_key_pair(host_, options_.certificate_lifetime));
  Tree data = Tree::map({{"tls.crt", kube::to_base64(fresh.certificate)},
                         {"tls.key", kube::to_base64(fresh.key)},
                         {"previous.crt", kube::to_base64(outgoing.certificate)},
                         {"previous.key", kube::to_base64(outgoing.key)}});
  const std::string path = fmt::format("/api/v1/namespaces/{}/secrets/{}", options_.space, kOwnName);
  const auto& stored = secret_->entries();
  client_.send(stored.empty() ? creation_of(path, owner_uid, data)
                              : kube::replace_field(path, stored.begin()->second.version, "data", std::move(data)),
               guard_.wrap([this](const kube::Reply& reply) {
                 if (reply.ok()) log::info("made a certificate for {}", host_);
                 last_write_ =
                     reply.ok() || reply.status == 409 ? Result<>() : fail("{}", explain(reply, "patch", "secrets"));
               }));
  return last_write_;
}

std::string Certificates::bundle() const {
  if (!secret_ || secret_->problem() || secret_->entries().empty()) return {};
  const auto& [newest, previous] = secret_->entries().begin()->second.item;
  return newest.pair.certificate + previous.pair.certificate;
}

}  // namespace sublet::controller
