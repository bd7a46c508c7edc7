// The command line and error reporting that the workloads share.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace workload {

// Each accessor consumes its flag, so `finish` can refuse whatever is left. Faults throw std::invalid_argument.
class Flags {
 public:
  explicit Flags(std::span<char*> arguments);

  bool present(std::string_view name);
  std::optional<std::string> text(std::string_view name);
  std::optional<std::uint64_t> number(std::string_view name, std::uint64_t least, std::uint64_t most);
  std::uint64_t required_number(std::string_view name, std::uint64_t least, std::uint64_t most);
  void finish() const;

  // The words after `--`.
  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }

 private:
  std::vector<std::string> unread_;
  std::vector<std::string> operands_;
};

// Throws std::system_error for the current errno.
[[noreturn]] void throw_errno(const char* doing);

// Prints a line and flushes it, because a harness is waiting for it on a pipe.
void announce(std::string_view line);

// Returns the exit status: 2 with `usage` for a bad command line, 1 for any other failure.
int run_main(std::span<char*> arguments, const char* usage, void (*body)(Flags&)) noexcept;

}  // namespace workload
