#include "syntax/field.h"

#include <algorithm>

#include "base/text.h"

namespace sublet {
namespace {

constexpr std::size_t kMostFaultsListed = 100;

std::string suggestion(std::string_view word, std::span<const std::string_view> choices) {
  if (const auto meant = closest(word, choices)) return fmt::format("did you mean {}?", quote(*meant));
  return fmt::format("use {}{}", choices.size() > 1 ? "one of " : "", join(choices, ", "));
}

std::string shape_of(const Tree& tree) {
  if (tree.is_scalar()) return quote(tree.text);
  return tree.kind == Tree::Kind::list ? "a list" : "a map";
}

std::string path_to(const std::string& parent, std::string_view key) {
  std::string path;
  path.reserve(parent.size() + 1 + key.size());
  path.append(parent).append(parent.empty() ? "" : ".");
  key.size() <= 80 && is_alphanumeric_or(key, "./-_") ? path.append(key) : path.append(quote(key));
  return path;
}

}  // namespace

void Faults::add(std::string_view file, Position position, std::string message) {
  if (faults_.size() < kMostFaultsListed) {
    faults_.emplace(printable(file), position.line, position.column, std::move(message));
  } else {
    ++unlisted_;
  }
}

Result<> Faults::result() const {
  if (faults_.empty()) return {};
  std::vector<std::string> lines;
  lines.reserve(faults_.size() + 1);
  for (const auto& [file, line, column, message] : faults_) {
    // What came from the API server has no lines.
    lines.push_back(line > 0 ? fmt::format("{}:{}:{}: {}", file, line, column, message)
                             : fmt::format("{}: {}", file, message));
  }
  if (unlisted_ > 0) lines.push_back(fmt::format("and {} more faults", unlisted_));
  return std::unexpected(Error{join(lines, "\n")});
}

Field::Field(const Tree& document, std::string_view file, Faults& faults)
    : tree_(&document), position_(document.position), file_(file), faults_(&faults) {}

Field Field::child(const Tree& tree, std::string path) const {
  Field field = *this;
  field.tree_ = &tree;
  field.path_ = std::move(path);
  // A block's own position is that of its first entry; its key is where a reader looks.
  const Position own = !tree.is_scalar() && tree.key_position.line > 0 ? tree.key_position : tree.position;
  if (own.line > 0) field.position_ = own;
  return field;
}

bool Field::has_kind(Tree::Kind kind) const {
  if (*this && tree_->kind != kind) {
    fault(fmt::format("found {}; write {}", shape_of(*tree_),
                      kind == Tree::Kind::list ? R"(a list, each item after "- ")" : R"(a map of "key: value" lines)"));
  }
  return tree_->kind == kind;
}

Field Field::operator[](std::string_view key) const {
  std::ignore = has_kind(Tree::Kind::map);
  return child((*tree_)[key], path_to(path_, key));
}

std::vector<Field> Field::items() const {
  std::vector<Field> items;
  if (!has_kind(Tree::Kind::list)) return items;
  for (const Tree& item : tree_->children) items.push_back(child(item, fmt::format("{}[{}]", path_, items.size())));
  return items;
}

std::vector<std::pair<std::string, Field>> Field::entries() const {
  std::vector<std::pair<std::string, Field>> entries;
  if (!has_kind(Tree::Kind::map)) return entries;
  for (const Tree& entry : tree_->children) entries.emplace_back(entry.key, child(entry, path_to(path_, entry.key)));
  return entries;
}

void Field::allow_only(std::span<const std::string_view> keys) const {
  if (!has_kind(Tree::Kind::map)) return;
  for (const Tree& entry : tree_->children) {
    if (std::ranges::find(keys, entry.key) != keys.end()) continue;
    faults_->add(file_, entry.key_position,
                 fmt::format("{}: unknown field; {}", path_to(path_, entry.key), suggestion(entry.key, keys)));
  }
}

Field Field::required(std::string_view example) const {
  if (!*this) fault(fmt::format("missing; add it, for example as {}", quote(example)));
  return *this;
}

void Field::fault(std::string_view message) const {
  faults_->add(file_, position_, path_.empty() ? std::string(message) : fmt::format("{}: {}", path_, message));
}

void Field::out_of_range(std::string_view least, std::string_view most) const {
  fault(fmt::format("{} is out of range; use a value from {} to {}", quote(tree_->text), least, most));
}

std::optional<std::string> Field::text() const {
  if (!tree_->is_scalar()) fault(fmt::format("found {}; write a single value", shape_of(*tree_)));
  return *this && tree_->is_scalar() ? std::optional(tree_->text) : std::nullopt;
}

std::optional<std::string> Field::figure() const {
  const auto number = tree_->integer();
  return number ? std::to_string(*number) : text();
}

std::optional<bool> Field::boolean() const {
  if (tree_->kind != Tree::Kind::boolean) {
    if (*this) fault(fmt::format("found {}; write true or false, without quotes", shape_of(*tree_)));
    return std::nullopt;
  }
  return tree_->is_true();
}

std::optional<std::int64_t> Field::integer(std::int64_t least, std::int64_t most) const {
  const auto written = figure();
  if (!written) return std::nullopt;
  const auto number = parse_integer(*written);
  if (number && *number >= least && *number <= most) return number;
  fault(fmt::format("found {}; write a whole number from {} to {}", quote(*written), least, most));
  return std::nullopt;
}

std::optional<std::size_t> Field::one_of(std::span<const std::string_view> choices) const {
  const auto written = text();
  if (!written) return std::nullopt;
  const auto found = std::ranges::find(choices, *written);
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  fault(fmt::format("{} is not known; {}", quote(*written), suggestion(*written, choices)));
  return std::nullopt;
}

Field Field::as_root() const { return child(*tree_, ""); }

std::string Field::where() const { return fmt::format("{}:{}", printable(file_), position_.line); }

std::string Field::describe(std::string_view text) const { return fmt::format("{}: {}: {}", where(), path_, text); }

}  // namespace sublet
