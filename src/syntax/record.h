#pragma once

#include <charconv>
#include <memory>

#include "base/text.h"
#include "base/time.h"
#include "syntax/tree.h"

// Turns plain values into trees and back, exactly. Only our own output is read so, and nothing is checked.
namespace sublet {

// Gives the key of each member of a struct, in their order, so a member that is left out does not compile. One whose
// key ends in "_" is not recorded.
#define SUBLET_RECORD(Type, ...)                    \
  void visit_members(Type& whole, auto&& visitor) { \
    auto& [__VA_ARGS__] = whole;                    \
    visitor.all(#__VA_ARGS__, __VA_ARGS__);         \
  }

template <class T>
Tree to_record(const T& value);
template <class T>
void from_record(const Tree& tree, T& value);

template <class Each>
struct MemberVisitor {
  Each each;

  void all(std::string_view keys, auto&... members) {
    const std::vector<std::string_view> names = split(keys, ',');
    auto name = names.begin();
    ((name->ends_with('_') ? void() : each(trim(*name), members), ++name), ...);
  }
};

template <class T>
concept IsAmount = requires(T value) { []<class Unit>(Amount<Unit>) {}(value); };

template <class T>
concept Nullable = requires(T value) { *value, value.reset(); };

template <class T>
Tree members_to_record(T value) {
  Tree tree = Tree::map();
  visit_members(value,
                MemberVisitor{[&](std::string_view key, const auto& member) { tree.add(key, to_record(member)); }});
  return tree;
}

template <class T>
Tree to_record(const T& value) {
  if constexpr (std::same_as<T, bool> || std::same_as<T, std::string> || IsAmount<T>) {
    return value;
  } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::same_as<T, double>) {
    return fmt::format("{}", value);
  } else if constexpr (std::same_as<T, Duration>) {
    return std::int64_t{value.count()};
  } else if constexpr (std::same_as<T, Instant>) {
    return to_record(value.time_since_epoch());
  } else if constexpr (Nullable<T>) {
    return value ? to_record(*value) : Tree();
  } else if constexpr (requires { value.second; }) {
    return Tree::list({to_record(value.first), to_record(value.second)});
  } else if constexpr (std::ranges::range<T>) {
    return list_of(value, [](const auto& item) { return to_record(item); });
  } else {
    // A member that has its default is left out.
    static const Tree kDefaults = members_to_record(T{});
    Tree tree = members_to_record(value);
    std::erase_if(tree.children, [](const Tree& member) { return member.says_the_same_as(kDefaults[member.key]); });
    return tree;
  }
}

template <class T>
T from_record(const Tree& tree) {
  T value{};
  from_record(tree, value);
  return value;
}

template <class T>
void from_record(const Tree& tree, T& value) {
  value = T{};
  const auto item = [&](std::size_t at) -> const Tree& {
    return at < tree.children.size() ? tree.children[at] : tree[""];
  };
  if constexpr (std::same_as<T, bool>) {
    value = tree.is_true();
  } else if constexpr (std::same_as<T, std::string>) {
    value = tree.text;
  } else if constexpr (std::integral<T> || std::is_enum_v<T> || std::same_as<T, Duration> || IsAmount<T>) {
    value = static_cast<T>(tree.integer().value_or(0));
  } else if constexpr (std::same_as<T, double>) {
    std::from_chars(tree.text.data(), tree.text.data() + tree.text.size(), value);
  } else if constexpr (std::same_as<T, Instant>) {
    value += from_record<Duration>(tree);
  } else if constexpr (Nullable<T>) {
    using Inner = std::remove_cvref_t<decltype(*value)>;
    if (tree.is_null()) return;
    if constexpr (requires { value.get(); })
      value = std::make_shared<Inner>(from_record<Inner>(tree));
    else
      value = from_record<Inner>(tree);
  } else if constexpr (requires { value.second; }) {
    from_record(item(0), value.first);
    from_record(item(1), value.second);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (const Tree& each : tree.children)
      value.insert(from_record<std::pair<typename T::key_type, typename T::mapped_type>>(each));
  } else if constexpr (requires { value.clear(); }) {
    for (const Tree& each : tree.children) value.insert(value.end(), from_record<typename T::value_type>(each));
  } else if constexpr (std::ranges::range<T>) {
    for (std::size_t at = 0; at < value.size(); ++at) from_record(item(at), value.at(at));
  } else {
    visit_members(value, MemberVisitor{[&](std::string_view key, auto& member) {
                    if (const Tree* given = tree.find(key)) from_record(*given, member);
                  }});
  }
}

}  // namespace sublet
