#include "policy/foreign/settings.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "policy/settings/parts.h"

namespace sublet {
namespace {

constexpr std::size_t kMostNotes = 100;

bool says_something(const Tree& tree) { return tree.is_scalar() ? !tree.text.empty() : !tree.children.empty(); }

}  // namespace

std::vector<std::string> ReadLog::notes() const {
  std::set<std::string> notes = notes_;
  for (const auto& [map, visit] : visits_) {
    const std::vector<std::string_view> known(visit.asked.begin(), visit.asked.end());
    std::size_t unknown = 0;
    for (const Tree& entry : map->children) {
      if (visit.asked.contains(entry.key) || !says_something(entry) || ++unknown > kMostNotes) continue;
      notes.insert(fmt::format("{} has no effect in {}: it is not known{}", quote(entry.key), visit.name,
                               did_you_mean(entry.key, known)));
    }
    if (unknown > kMostNotes) notes.insert(fmt::format("{} has more than {} unknown fields", visit.name, kMostNotes));
  }
  return {notes.begin(), notes.end()};
}

Settings::Settings(Field field, std::string name, ReadLog& read_log)
    : field_(std::move(field)), name_(std::move(name)), read_log_(&read_log) {}

Field Settings::operator[](std::string_view key) const {
  const Tree& map = field_.tree();
  if (map.kind != Tree::Kind::map) return field_[key];
  if (read_log_->names_ == ReadLog::Case::any && map.find(key) == nullptr) {
    for (const Tree& entry : map.children) {
      if (same_but_for_case(entry.key, key)) key = entry.key;
    }
  }
  read_log_->visits_.try_emplace(&map, name_).first->second.asked.insert(key);
  return field_[key];
}

Settings Settings::part(std::string_view key) const {
  return {(*this)[key], fmt::format("{}.{}", name_, key), *read_log_};
}

std::vector<Settings> Settings::items(std::string_view key) const {
  std::vector<Settings> items;
  for (const Field& item : (*this)[key].items()) items.emplace_back(item, fmt::format("{}.{}", name_, key), *read_log_);
  return items;
}

std::optional<std::int64_t> Settings::integer(std::string_view key, std::int64_t least, std::int64_t most) const {
  const Field field = (*this)[key];
  const auto number = field.integer(least, most);
  if (number && field.tree().kind != Tree::Kind::number) field.fault("found text; write the number without quotes");
  return number;
}

std::optional<std::int64_t> Settings::capped(std::string_view key, std::int64_t least, std::int64_t most) const {
  if ((*this)[key].tree().integer() <= most) return integer(key, least, most);
  note(key, fmt::format("is taken as {}, the most that a QoSPolicy allows", most));
  return most;
}

std::optional<BasisPoints> Settings::ratio(std::string_view key) const {
  const auto given = (*this)[key].parsed(parse_ratio);
  if (given <= kLargestRatio) return given;
  note(key, fmt::format("is taken as {}, the most that a QoSPolicy allows", kLargestRatio));
  return kLargestRatio;
}

void Settings::note_absence(std::string_view key, std::string_view outcome) const {
  read_log_->notes_.insert(fmt::format("{}.{} is not given, so {}", name_, key, outcome));
}

void Settings::note(std::string_view key, std::string_view what) const {
  if (says_something((*this)[key].tree())) read_log_->notes_.insert(fmt::format("{}.{} {}", name_, key, what));
}

void Settings::decline(std::initializer_list<std::string_view> keys, std::string_view why) const {
  for (const std::string_view key : keys) note(key, fmt::format("has no effect: {}", why));
}

Result<BasisPoints> parse_ratio(std::string_view text) {
  constexpr double kAsGoodAsEndless = 1e12;
  const auto number = parse_real(text);
  if (!number) return fail("{} is not a ratio; write it like 1.5", quote(text));
  if (*number < 0) return fail("{} is negative; write 0 or more", quote(text));
  return BasisPoints{std::llround(std::min(*number, kAsGoodAsEndless) * static_cast<double>((100_pct).count))};
}

}  // namespace sublet
