#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/units.h"

namespace sublet {

// Both fail as soon as `limit` is passed. Only read_file names the file in its errors.
Result<std::string> read_to_end(int descriptor, Bytes limit);
Result<std::string> read_file(const std::string& path, Bytes limit = 16_MiB);

// The present content of a small kernel file, in one system call on a descriptor that stays open.
Result<std::string> reread(int descriptor);

Result<> write_all(int descriptor, std::string_view text);

// Makes the file, or replaces what it holds.
Result<> write_file(const std::string& path, std::string_view text, mode_t mode = 0666);

bool is_directory(const std::string& path);

struct DirectoryEntry {
  std::string name;
  bool is_directory = false;  // False for a link.
};

// Sorted by name.
Result<std::vector<DirectoryEntry>> list_directory(const std::string& path);

// True when `path` is `folder` or lies beneath it. Compares text alone.
bool is_within(std::string_view path, std::string_view folder);

}  // namespace sublet
