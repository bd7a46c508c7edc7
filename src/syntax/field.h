#pragma once

#include <initializer_list>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/error.h"
#include "base/time.h"
#include "syntax/tree.h"

namespace sublet {

// Gathers all that is wrong with the input, so that it is reported at once.
class Faults {
 public:
  void add(std::string_view file, Position position, std::string message);

  // An error with one line for each fault, in file order.
  [[nodiscard]] Result<> result() const;
  [[nodiscard]] std::size_t count() const { return faults_.size() + unlisted_; }

 private:
  std::set<std::tuple<std::string, int, int, std::string>> faults_;
  std::size_t unlisted_ = 0;
};

// A place in a document, present or not. A null counts as absent, as it does in Kubernetes.
// Asking for the wrong shape records a fault and gives nothing.
class Field {
 public:
  Field(const Tree& document, std::string_view file, Faults& faults);

  explicit operator bool() const { return !tree_->is_null(); }
  Field operator[](std::string_view key) const;
  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] std::vector<std::pair<std::string, Field>> entries() const;
  [[nodiscard]] const Tree& tree() const { return *tree_; }

  // Faults every other key.
  void allow_only(std::initializer_list<std::string_view> keys) const { allow_only(std::span(keys)); }
  void allow_only(std::span<const std::string_view> keys) const;
  // Faults an absent field, and shows `example` as the cure.
  [[nodiscard]] Field required(std::string_view example) const;
  void fault(std::string_view message) const;

  [[nodiscard]] std::optional<std::string> text() const;
  [[nodiscard]] std::optional<bool> boolean() const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::int64_t least, std::int64_t most) const;
  // Which of `choices` the text is.
  [[nodiscard]] std::optional<std::size_t> one_of(std::initializer_list<std::string_view> choices) const {
    return one_of(std::span(choices));
  }
  [[nodiscard]] std::optional<std::size_t> one_of(std::span<const std::string_view> choices) const;

  template <class T>
  std::optional<T> parsed(Result<T> (*parse)(std::string_view)) const {
    const auto written = std::same_as<T, std::string> ? text() : figure();
    if (!written) return std::nullopt;
    const Result<T> value = parse(*written);
    if (value) return *value;
    fault(value.error().message);
    return std::nullopt;
  }

  template <class T>
  std::optional<T> parsed(Result<T> (*parse)(std::string_view), T least, T most) const {
    const std::optional<T> value = parsed(parse);
    if (!value || (*value >= least && *value <= most)) return value;
    out_of_range(sublet::to_string(least), sublet::to_string(most));
    return std::nullopt;
  }

  // The same place, as the top of the paths that faults show.
  [[nodiscard]] Field as_root() const;
  // "FILE:LINE".
  [[nodiscard]] std::string where() const;
  // "FILE:LINE: PATH: TEXT".
  [[nodiscard]] std::string describe(std::string_view text) const;

 private:
  [[nodiscard]] Field child(const Tree& tree, std::string path) const;
  // The text, with a whole number in its plain decimal spelling.
  [[nodiscard]] std::optional<std::string> figure() const;
  [[nodiscard]] bool has_kind(Tree::Kind kind) const;
  void out_of_range(std::string_view least, std::string_view most) const;

  const Tree* tree_;
  Position position_;  // The parent's, when absent.
  std::string path_;
  std::string_view file_;
  Faults* faults_;
};

// Empty when it is absent.
inline std::string text_of(const Field& field) { return field.text().value_or(""); }

inline std::vector<std::string> read_texts(const Field& list) {
  std::vector<std::string> texts;
  for (const Field& item : list.items()) texts.push_back(text_of(item));
  return texts;
}

template <class T>
void set_if_given(T& setting, const std::optional<T>& given) {
  if (given) setting = *given;
}

// The value that goes with the field's word.
template <class T>
std::optional<T> choose(const Field& field, std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::vector<std::string_view> words;
  for (const auto& [word, value] : choices) words.push_back(word);
  const auto chosen = field.one_of(words);
  return chosen ? std::optional(choices.begin()[*chosen].second) : std::nullopt;
}

}  // namespace sublet
