#pragma once

#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"
#include "syntax/schema/schema.h"

// The kinds of value that any setting can have. Their CEL must accept nothing that base/quantity.cpp refuses.
namespace sublet {

ValueKind<bool> boolean();
ValueKind<std::int64_t> integer(std::int64_t least, std::int64_t most);
ValueKind<std::int64_t> any_int32();
ValueKind<BasisPoints> percent(double least = 0, double most = 100);
// `endless`, if given, is a word for Duration::max().
ValueKind<Duration> duration(Duration longest, std::string_view endless = "");
// The range is for an API server. In a file, `parse` decides.
ValueKind<Millicores> cpu_amount(Result<Millicores> (*parse)(std::string_view) = parse_cpu, Millicores least = {},
                                 int most_cores = 4096);
ValueKind<Bytes> memory_amount();
ValueKind<std::string> any_text();
ValueKind<std::string> text_by(Result<std::string> (*parse)(std::string_view), int longest, std::string_view pattern);
// Any keys. `most` is for an API server.
ValueKind<std::vector<std::pair<std::string, std::string>>> map_of(const ValueKind<std::string>& value, int most);

// CEL about the text that `value` names.
std::string cel_is_percent(std::string_view value);
std::string cel_percent_of(std::string_view value);
std::string cel_is_memory(std::string_view value);
// The schema of a value that may be written as a number.
Tree int_or_string(std::string_view values, const CelRule& rule);
// The schema of a list of up to `most` items that are told apart by `key`.
std::function<Tree()> keyed_openapi(const AnyKind& plain, const char* key, std::size_t most);

// The parts of the templates below that need no type.
using AnyWords = std::vector<std::pair<std::string_view, std::any>>;
AnyKind::Shared any_words(AnyWords choices, bool (*are_equal)(const std::any&, const std::any&));
AnyKind::Shared any_list(const AnyKind& item, std::any (*gather)(std::vector<std::any>& items));
AnyKind::Shared any_object(const std::function<void(SchemaNode&)>& describe, bool (*is_readable)(const Field&),
                           std::any (*read)(const SchemaNode&, const Field&));

// One of some words, each with the value that it stands for.
template <class Value>
ValueKind<Value> words(std::span<const std::pair<std::string_view, Value>> choices) {
  return any_words({choices.begin(), choices.end()}, [](const std::any& a, const std::any& b) {
    return *std::any_cast<Value>(&a) == *std::any_cast<Value>(&b);
  });
}

template <class Value>
ValueKind<Value> words(std::initializer_list<std::pair<std::string_view, Value>> choices) {
  return words<Value>(std::span(choices));
}

// One of `names`, which are in the order of the values.
template <class Value>
ValueKind<Value> enum_named(std::span<const std::string_view> names) {
  std::vector<std::pair<std::string_view, Value>> choices;
  for (const std::string_view name : names) choices.emplace_back(name, static_cast<Value>(choices.size()));
  return words<Value>(choices);
}

// An item that cannot be read keeps its place, as an empty value.
template <class Item>
ValueKind<std::vector<Item>> list(const ValueKind<Item>& item) {
  return any_list(*item.any, [](std::vector<std::any>& items) -> std::any {
    std::vector<Item> typed(items.size());
    for (std::size_t at = 0; at < items.size(); ++at) {
      if (items[at].has_value()) typed[at] = std::move(*std::any_cast<Item>(&items[at]));
    }
    return typed;
  });
}

// A list of up to `most` items, no two of which have the same `key`.
template <class Item>
ValueKind<std::vector<Item>> keyed_list(const ValueKind<Item>& item, const char* key, std::string Item::* member,
                                        std::size_t most, std::string_view if_too_many, std::string_view if_twice) {
  const auto plain = list(item);
  const auto parse = [=](const Field& field) -> std::optional<std::vector<Item>> {
    if (field.tree().children.size() > most) {
      field.fault(fmt::format("more than the limit of {}{}", most, if_too_many));
      return std::nullopt;
    }
    auto items = plain.parse(field);
    std::set<std::string> seen;
    for (auto read = items->begin(); const Field& each : field.items()) {
      const std::string& name = (*read++).*member;
      if (!name.empty() && !seen.insert(name).second) each[key].fault(fmt::format("{} {}", quote(name), if_twice));
    }
    return items;
  };
  return {parse, keyed_openapi(*plain.any, key, most)};
}

// A value with fields of its own, which is given whole and not laid over an earlier one. They are not read if
// `is_readable` has found a fault.
template <class Value>
ValueKind<Value> object(void (*describe)(const Schema<Value>&), bool (*is_readable)(const Field&) = nullptr) {
  return any_object([describe](SchemaNode& root) { describe(Schema<Value>(root)); }, is_readable,
                    [](const SchemaNode& fields, const Field& field) {
                      std::any value = Value{};
                      fields.read(field, std::any_cast<Value>(&value));
                      return value;
                    });
}

}  // namespace sublet
