#include "base/http/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "base/text.h"

namespace sublet {
namespace {

using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
using PrivateKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;

// Otherwise OpenSSL asks at the terminal for an encrypted key's password.
int no_password(char*, int, int, void*) { return 0; }

Buffer buffer_of(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

std::string text_of(const Buffer& buffer) {
  std::string text(BIO_ctrl_pending(buffer.get()), '\0');
  BIO_read(buffer.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

bool extend(X509* certificate, int kind, const std::string& value) {
  X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, nullptr, kind, value.c_str());
  const bool is_added = extension != nullptr && X509_add_ext(certificate, extension, -1) == 1;
  X509_EXTENSION_free(extension);
  return is_added;
}

TlsIdentity new_identity() {
  TlsIdentity identity(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (!identity) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(identity.get(), TLS1_2_VERSION);
  SSL_CTX_set_session_cache_mode(identity.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_mode(identity.get(), SSL_MODE_RELEASE_BUFFERS);  // Of idle connections.
  SSL_CTX_set_default_passwd_cb(identity.get(), no_password);
  return identity;
}

std::unexpected<Error> tls_failure(std::string_view what) {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::unexpected(errno_error(ERR_GET_REASON(code)).during("{}", what));
  const char* reason = ERR_reason_error_string(code);
  return fail("{}: {}", what, reason != nullptr ? reason : "OpenSSL gives no reason");
}

}  // namespace

Result<TlsIdentity> read_tls_identity(const std::string& certificate_file, const std::string& key_file) {
  TlsIdentity identity = new_identity();
  if (SSL_CTX_use_certificate_chain_file(identity.get(), certificate_file.c_str()) != 1) {
    return tls_failure(printable(certificate_file) + " is not a PEM certificate");
  }
  if (SSL_CTX_use_PrivateKey_file(identity.get(), key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(identity.get()) != 1) {
    return tls_failure(printable(key_file) + " is not that certificate's key");
  }
  return identity;
}

Result<KeyPair> make_key_pair(const std::string& host, Duration lifetime) {
  const PrivateKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const Certificate owner(X509_new(), X509_free);
  X509* certificate = owner.get();
  if (!key || certificate == nullptr) return tls_failure("making a certificate");
  // Verifiers look an authority up by its name, and two of ours can be trusted at once.
  const std::uint64_t serial = std::uint64_t{::arc4random()} + 1;
  const std::string subject = fmt::format("sublet {:x}", serial);
  X509_NAME* name = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, reinterpret_cast<const unsigned char*>(subject.c_str()), -1, -1,
                             0);
  X509_set_issuer_name(certificate, name);
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial);
  X509_gmtime_adj(X509_getm_notBefore(certificate), -1h / 1s);
  X509_gmtime_adj(X509_getm_notAfter(certificate), lifetime / 1s);
  X509_set_pubkey(certificate, key.get());
  const Buffer certificate_text(BIO_new(BIO_s_mem()), BIO_free);
  const Buffer key_text(BIO_new(BIO_s_mem()), BIO_free);
  if (!extend(certificate, NID_subject_alt_name, "DNS:" + host) ||
      !extend(certificate, NID_ext_key_usage, "serverAuth") || X509_sign(certificate, key.get(), EVP_sha256()) == 0 ||
      PEM_write_bio_X509(certificate_text.get(), certificate) != 1 ||
      PEM_write_bio_PrivateKey(key_text.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) != 1) {
    return tls_failure("making a certificate");
  }
  return KeyPair{text_of(certificate_text), text_of(key_text)};
}

Result<TlsIdentity> identity_of(const KeyPair& pair) {
  const Certificate certificate(PEM_read_bio_X509(buffer_of(pair.certificate).get(), nullptr, no_password, nullptr),
                                X509_free);
  const PrivateKey key(PEM_read_bio_PrivateKey(buffer_of(pair.key).get(), nullptr, no_password, nullptr),
                       EVP_PKEY_free);
  TlsIdentity identity = new_identity();
  if (!certificate || !key || SSL_CTX_use_certificate(identity.get(), certificate.get()) != 1 ||
      SSL_CTX_use_PrivateKey(identity.get(), key.get()) != 1 || SSL_CTX_check_private_key(identity.get()) != 1) {
    return tls_failure("reading a certificate and its key");
  }
  return identity;
}

Duration life_left(const TlsIdentity& identity, const std::string& host) {
  constexpr int kMostDays = 36'500;
  X509* certificate = identity ? SSL_CTX_get0_certificate(identity.get()) : nullptr;
  int days = 0;
  int seconds = 0;
  if (certificate == nullptr || ASN1_TIME_diff(&days, &seconds, nullptr, X509_get0_notAfter(certificate)) != 1 ||
      (!host.empty() && X509_check_host(certificate, host.data(), host.size(), 0, nullptr) != 1)) {
    return {};
  }
  return std::max<Duration>(24h * std::clamp(days, -1, kMostDays) + 1s * seconds, 0s);
}

Result<TlsIdentity> self_signed_identity() {
  ASSIGN_OR_RETURN(const auto pair, make_key_pair("localhost", 24h * 3650));
  return identity_of(pair);
}

}  // namespace sublet
