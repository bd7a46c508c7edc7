#pragma once

#include <memory>
#include <string>

#include "base/error.h"
#include "base/time.h"

struct ssl_ctx_st;

namespace sublet {

// A server's certificate and key.
using TlsIdentity = std::shared_ptr<ssl_ctx_st>;

// Both are PEM files, and are read once.
Result<TlsIdentity> read_tls_identity(const std::string& certificate_file, const std::string& key_file);

// Both as PEM.
struct KeyPair {
  std::string certificate;
  std::string key;

  friend bool operator==(const KeyPair&, const KeyPair&) = default;
};

// A certificate for one DNS name that is its own authority.
Result<KeyPair> make_key_pair(const std::string& host, Duration lifetime);
// Of a single certificate.
Result<TlsIdentity> identity_of(const KeyPair& pair);

// How long its certificate is still good for that name. Zero if it is not.
Duration life_left(const TlsIdentity& identity, const std::string& host = "");

// For "localhost", and kept only in memory.
Result<TlsIdentity> self_signed_identity();

}  // namespace sublet
