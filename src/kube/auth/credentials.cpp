#include "kube/auth/credentials.h"

#include <sys/eventfd.h>

#include <algorithm>
#include <array>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

namespace sublet::kube {
namespace {

constexpr Duration kRereadFilesAfter = 1min;
constexpr Duration kPluginRest = 2s;
constexpr Duration kExpiryMargin = 10s;

Result<> read_into(std::string& content, const Material& material) {
  content = material.data;
  if (material.file.empty()) return {};
  ASSIGN_OR_RETURN(const auto text, read_file(material.file, 4_MiB));
  content = trim(text);
  if (content.empty()) return fail("{}: the file is empty", printable(material.file));
  return {};
}

Result<Lease> obtain(const Config& config, const std::optional<Lease>& still_good, int stopping) {
  ASSIGN_OR_RETURN(auto read, read_credentials(config));
  if (!config.exec) return Lease{std::move(read)};
  Result<Lease> lease = still_good ? *still_good : run_exec_plugin(config, read.authority, stopping);
  if (lease) lease->credentials.authority = read.authority;
  return lease;
}

}  // namespace

Result<Credentials> read_credentials(const Config& config) {
  Credentials credentials;
  RETURN_IF_FAILED(read_into(credentials.authority, config.authority));
  RETURN_IF_FAILED(read_into(credentials.certificate, config.certificate));
  RETURN_IF_FAILED(read_into(credentials.key, config.key));
  RETURN_IF_FAILED(read_into(credentials.token, config.token));
  if (printable(credentials.token) == credentials.token) return credentials;
  return fail("{}: a token is one line of text", printable(config.token.file));
}

CredentialCache::CredentialCache(EventLoop& loop, const Config& config, Credentials first, Callback renewed)
    : config_(config),
      renewed_(std::move(renewed)),
      credentials_(std::make_shared<Credentials>(std::move(first))),
      expiry_(config.exec ? Instant{} : Instant::max()),
      read_at_(Clock::now()),
      stopping_(::eventfd(0, EFD_CLOEXEC)),
      loop_(loop) {}

CredentialCache::~CredentialCache() { ::eventfd_write(stopping_.get(), 1); }

Result<std::shared_ptr<const Credentials>> CredentialCache::current() {
  const Instant now = Clock::now();
  if (now < expiry_) {
    if (now - read_at_ >= kRereadFilesAfter) renew();
    return credentials_;
  }
  if (failure_ && now < quiet_until_) return std::unexpected(*failure_);
  renew();
  return nullptr;
}

void CredentialCache::doubt(const std::shared_ptr<const Credentials>& used) {
  if (used == credentials_ && Clock::now() >= quiet_until_) expiry_ = {};
}

void CredentialCache::renew() {
  if (std::exchange(renewing_, true)) return;
  const bool has_files =
      std::ranges::any_of(std::array{&config_.authority, &config_.certificate, &config_.key, &config_.token},
                          [](const Material* each) { return !each->file.empty(); });
  if (!has_files && !config_.exec) return loop_.post(guard_.wrap([this] { take(Lease{*credentials_}); }));
  if (!worker_) worker_.emplace(loop_);
  const auto still_good = Clock::now() < expiry_ ? std::optional(Lease{*credentials_, expiry_}) : std::nullopt;
  worker_->post([this, still_good] { return obtain(config_, still_good, stopping_.get()); },
                guard_.wrap([this, ran_plugin = config_.exec && !still_good](Result<Lease> lease) {
                  if (ran_plugin) quiet_until_ = Clock::now() + kPluginRest;
                  // Even what has expired by our clock is tried once: only the server's clock counts.
                  if (ran_plugin && lease) lease->expiry = std::max(lease->expiry - kExpiryMargin, quiet_until_);
                  take(std::move(lease));
                }));
}

void CredentialCache::take(Result<Lease> lease) {
  renewing_ = false;
  read_at_ = Clock::now();
  if (lease) {
    credentials_ = std::make_shared<Credentials>(std::move(lease->credentials));
    expiry_ = lease->expiry;
  } else if (!config_.exec) {
    if (!failure_) log::warning("keeping the credentials last read: {}", lease.error().message);
    expiry_ = Instant::max();
  }
  failure_ = lease ? std::nullopt : std::optional(lease.error());
  renewed_();
}

}  // namespace sublet::kube
