#include "cli/inputs.h"

#include <unistd.h>

#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"

namespace sublet::cli {
namespace {

constexpr Bytes kLargestInput = 32_MiB;

}  // namespace

Result<std::vector<std::string>> files_at(const std::string& path) {
  if (path == "-" || !is_directory(path)) return std::vector{path};
  ASSIGN_OR_RETURN(const auto entries, list_directory(path));
  std::vector<std::string> files;
  for (const auto& [name, is_folder] : entries) {
    if (!is_folder && (name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json"))) {
      files.push_back(fmt::format("{}{}{}", path, path.ends_with('/') ? "" : "/", name));
    }
  }
  if (files.empty()) return fail("{} has no .yaml, .yml or .json file", printable(path));
  return files;
}

Result<offline::Input> read_input(const std::string& file, Bytes limit) {
  auto text = file == "-" ? read_to_end(STDIN_FILENO, limit) : read_file(file, limit);
  if (!text) return std::unexpected(file == "-" ? text.error().during("<stdin>") : text.error());
  return offline::Input{file == "-" ? "<stdin>" : file, std::move(*text)};
}

Result<std::vector<offline::Input>> read_inputs(const std::vector<std::string>& paths) {
  std::vector<offline::Input> inputs;
  for (const std::string& path : paths) {
    ASSIGN_OR_RETURN(const auto files, files_at(path));
    for (const std::string& file : files) {
      ASSIGN_OR_RETURN(auto input, read_input(file, kLargestInput));
      inputs.push_back(std::move(input));
    }
  }
  return inputs;
}

Result<std::optional<std::int64_t>> parse_moment(std::string_view flag, const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  if (const auto ago = parse_duration(*text)) return unix_milliseconds() - *ago / 1ms;
  if (const auto days = parse_integer(text->substr(0, text->size() - 1));
      text->ends_with('d') && days >= 0 && days < 100'000) {
    return unix_milliseconds() - *days * (24h / 1ms);
  }
  for (const std::string& spelling : {*text, *text + "T00:00:00Z"}) {
    if (const auto time = parse_rfc3339(spelling)) return *time * 1000;
  }
  return fail(R"({}: {} is not a time; write it like "90m", "7d", "2026-03-01" or "2026-03-01T14:00:00Z")", flag,
              quote(*text));
}

Result<Duration> parse_flag_duration(std::string_view flag, std::string_view text, Duration least, Duration most) {
  const auto duration = parse_flag(flag, text, parse_duration);
  if (!duration || (*duration >= least && *duration <= most)) return duration;
  return fail("{}: {} is out of range; use a value from {} to {}", flag, quote(text), sublet::to_string(least),
              sublet::to_string(most));
}

}  // namespace sublet::cli
