#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/fd.h"
#include "base/text.h"

namespace sublet {

Result<std::string> read_to_end(int descriptor, Bytes limit) {
  std::string text;
  char buffer[16384];
  while (true) {
    const ssize_t count = ::read(descriptor, buffer, sizeof buffer);
    if (count == 0) return text;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return std::unexpected(errno_error(errno));
    text.append(buffer, static_cast<std::size_t>(count));
    if (std::ssize(text) > limit.count) return fail("larger than the limit of {}", limit);
  }
}

Result<std::string> read_file(const std::string& path, Bytes limit) {
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  auto text = file ? read_to_end(file.get(), limit) : std::unexpected(errno_error(errno));
  if (!text) return std::unexpected(text.error().during("{}", printable(path)));
  return text;
}

Result<std::string> reread(int descriptor) {
  char buffer[8192];
  const ssize_t count = ::pread(descriptor, buffer, sizeof buffer, 0);
  if (count < 0) return std::unexpected(errno_error(errno));
  return std::string(buffer, static_cast<std::size_t>(count));
}

Result<> write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor, text.data(), text.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return std::unexpected(errno_error(errno));
    text.remove_prefix(static_cast<std::size_t>(count));
  }
  return {};
}

Result<> write_file(const std::string& path, std::string_view text, mode_t mode) {
  const Fd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));
  const Result<> written = file ? write_all(file.get(), text) : std::unexpected(errno_error(errno));
  if (!written) return std::unexpected(written.error().during("writing {}", printable(path)));
  return {};
}

bool is_directory(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

Result<std::vector<DirectoryEntry>> list_directory(const std::string& path) {
  DIR* directory = ::opendir(path.c_str());
  if (directory == nullptr) return std::unexpected(errno_error(errno).during("{}", path));
  std::vector<DirectoryEntry> entries;
  while (const dirent* entry = ::readdir(directory)) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") entries.push_back({std::string(name), entry->d_type == DT_DIR});
  }
  ::closedir(directory);
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return entries;
}

bool is_within(std::string_view path, std::string_view folder) {
  if (folder.empty() || !path.starts_with(folder)) return false;
  return path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/';
}

}  // namespace sublet
