#pragma once

#include "offline/snapshot_reader.h"

namespace sublet::cli {

// A file, or "-" for standard input.
Result<offline::Input> read_input(const std::string& file, Bytes limit);

// Like kubectl, takes a folder's own YAML and JSON files.
Result<std::vector<std::string>> files_at(const std::string& path);

// What -f names: files, folders and "-".
Result<std::vector<offline::Input>> read_inputs(const std::vector<std::string>& paths);

// Errors name the flag.
template <class T>
Result<T> parse_flag(std::string_view flag, std::string_view text, Result<T> (*parse)(std::string_view)) {
  const Result<T> value = parse(text);
  return value ? value : std::unexpected(value.error().during("{}", flag));
}

// Leaves `setting` as it is when the flag is not given.
template <class T>
Result<> take_flag(std::string_view flag, const std::optional<std::string>& text, Result<T> (*parse)(std::string_view),
                   auto& setting) {
  if (!text) return {};
  ASSIGN_OR_RETURN(setting, parse_flag(flag, *text, parse));
  return {};
}

// An age or a date, in Unix milliseconds.
Result<std::optional<std::int64_t>> parse_moment(std::string_view flag, const std::optional<std::string>& text);

Result<Duration> parse_flag_duration(std::string_view flag, std::string_view text, Duration least, Duration most);

}  // namespace sublet::cli
