#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "model/settings/policy.h"

namespace sublet::agent {

// A policy file, followed by its content. That sees a rename, a swapped link and a network file system alike.
class PolicyFile {
 public:
  // An empty policy means that the file held none at the start, or has been emptied or removed.
  using Reading = Result<std::optional<Policy>>;

  explicit PolicyFile(std::string path) : path_(std::move(path)) {}

  // The first reading. Here a missing file is an error.
  Reading load();

  // A reading once the file has changed and then stood still, so that one caught half saved is not acted on.
  // Can block.
  std::optional<Reading> poll(Instant now);

  [[nodiscard]] std::string_view last_good_text() const { return last_good_; }

 private:
  std::string path_;
  bool can_be_reread_ = true;
  std::string accepted_;
  std::string last_good_;
  std::string seen_;
  Instant seen_since_;
};

}  // namespace sublet::agent
