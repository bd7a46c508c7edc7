#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "syntax/field.h"

namespace sublet {

// Remembers which of another product's settings were asked for, so that all the rest can be reported.
class ReadLog {
 public:
  // Go's JSON decoder takes a field's name in any case. An API server does not.
  enum class Case { exact, any };

  explicit ReadLog(Case names = Case::exact) : names_(names) {}

  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  friend class Settings;

  struct Visit {
    std::string name;
    std::set<std::string_view> asked;
  };

  Case names_;
  std::map<const Tree*, Visit> visits_;
  std::set<std::string> notes_;
};

// A map of another product's settings, present or not. Keys must outlive the log.
class Settings {
 public:
  // Notes call it `name`.
  Settings(Field field, std::string name, ReadLog& read_log);

  Field operator[](std::string_view key) const;
  [[nodiscard]] Settings part(std::string_view key) const;
  [[nodiscard]] std::vector<Settings> items(std::string_view key) const;

  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view key, std::int64_t least, std::int64_t most) const;
  // For a setting that has no upper bound there. One past ours is lowered to it, with a note.
  [[nodiscard]] std::optional<std::int64_t> capped(std::string_view key, std::int64_t least, std::int64_t most) const;
  // 1.5 is 150%. It is capped likewise.
  [[nodiscard]] std::optional<BasisPoints> ratio(std::string_view key) const;

  // Each notes a setting only where it is given.
  void note(std::string_view key, std::string_view what) const;
  void decline(std::initializer_list<std::string_view> keys, std::string_view why) const;
  void note_absence(std::string_view key, std::string_view outcome) const;

 private:
  Field field_;
  std::string name_;
  ReadLog* read_log_;
};

// A decimal number that is not negative, to the nearest basis point.
Result<BasisPoints> parse_ratio(std::string_view text);

}  // namespace sublet
