#pragma once

namespace sublet::agent {

// Touching a mapped file past its end raises SIGBUS, and SQLite maps the index of its log, which anyone can truncate.
// While a guard lives, its thread finds zeros there instead.
class MappingGuard {
 public:
  MappingGuard();
  MappingGuard(const MappingGuard&) = delete;
  MappingGuard& operator=(const MappingGuard&) = delete;
  ~MappingGuard();

  // If so, the mapping no longer shows the file.
  [[nodiscard]] bool has_caught() const;
};

}  // namespace sublet::agent
