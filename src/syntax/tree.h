#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"

namespace sublet {

struct Position {
  int line = 0;
  int column = 0;
};

// A JSON or YAML value, read or to be written. Every scalar but a null keeps its text.
struct Tree {
  enum class Kind : std::uint8_t { null, boolean, number, string, list, map };

  Kind kind = Kind::null;
  std::string text;
  std::vector<Tree> children;
  std::string key;  // In the parent, when that is a map.
  Position position;
  Position key_position;

  Tree() = default;
  Tree(std::string string) : kind(Kind::string), text(std::move(string)) {}
  Tree(std::string_view string) : Tree(std::string(string)) {}
  Tree(const char* string) : Tree(std::string(string)) {}
  Tree(std::int64_t number) : kind(Kind::number), text(std::to_string(number)) {}
  Tree(std::same_as<bool> auto truth) : kind(Kind::boolean), text(truth ? "true" : "false") {}
  template <class Unit>
  Tree(Amount<Unit> amount) : Tree(amount.count) {}
  template <class T>
  Tree(const std::optional<T>& maybe) : Tree(maybe ? Tree(*maybe) : Tree()) {}

  static Tree list(std::initializer_list<Tree> items = {});
  static Tree map(std::initializer_list<std::pair<std::string_view, Tree>> entries = {});

  void push(Tree item);
  void add(std::string_view name, Tree value);
  // The entry of that name, which is made a null if there is none. A null becomes a map for it.
  Tree& at(std::string_view name);
  void set(std::string_view name, Tree value);
  void remove(std::string_view name);

  [[nodiscard]] const Tree* find(std::string_view name) const;
  // A null when there is no such entry.
  const Tree& operator[](std::string_view name) const;

  [[nodiscard]] bool is_null() const { return kind == Kind::null; }
  [[nodiscard]] bool is_scalar() const { return kind != Kind::list && kind != Kind::map; }
  [[nodiscard]] bool is_true() const;
  // Wherever the two were read.
  [[nodiscard]] bool says_the_same_as(const Tree& other) const;
  [[nodiscard]] std::optional<std::int64_t> integer() const;

  template <class Quantity>
  [[nodiscard]] std::optional<Quantity> amount() const {
    const auto count = integer();
    return count ? std::optional(Quantity{*count}) : std::nullopt;
  }
};

// Each item as `make` gives it.
template <class Make = std::identity>
Tree list_of(const auto& items, Make make = {}) {
  Tree list = Tree::list();
  for (const auto& item : items) list.push(std::invoke(make, item));
  return list;
}

// A Kubernetes object whose content is under one key.
Tree object_of(std::string_view api_version, std::string_view kind, Tree metadata, std::string_view key, Tree content);

}  // namespace sublet
