#pragma once

#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"
#include "formats/schema.h"

// The kinds of value that any setting can have. Their CEL must accept nothing that base/quantity.cpp refuses.
namespace sublet::formats {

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
Tree enum_openapi(std::span<const std::string_view> names);

// One of some words, each with the value that it stands for.
template <class Value>
ValueKind<Value> words(const std::vector<std::pair<std::string_view, Value>>& choices) {
  std::vector<std::string_view> names;
  std::vector<Value> values;
  for (const auto& [name, value] : choices) {
    names.push_back(name);
    values.push_back(value);
  }
  return {[names, values](const Field& field) {
            const auto index = field.one_of(names);
            return index ? std::optional<Value>(std::in_place, values[*index]) : std::nullopt;
          },
          [names] { return enum_openapi(names); },
          [choices](const Value& value) {
            const auto found = std::ranges::find(choices, value, &std::pair<std::string_view, Value>::second);
            return std::string(found != choices.end() ? found->first : "");
          }};
}

// One of `names`, which are in the order of the values.
template <class Value>
ValueKind<Value> enum_named(std::span<const std::string_view> names) {
  std::vector<std::pair<std::string_view, Value>> choices;
  for (const std::string_view name : names) choices.emplace_back(name, static_cast<Value>(choices.size()));
  return words(choices);
}

// An item that cannot be read keeps its place, as an empty value.
template <class Item>
ValueKind<std::vector<Item>> list(const ValueKind<Item>& item) {
  return {[parse = item.parse, example = item.example](const Field& field) {
            std::vector<Item> items;
            for (const Field& each : field.items()) {
              items.push_back(parse(example.empty() ? each : each.required(example)).value_or(Item{}));
            }
            return items;
          },
          [inner = item.openapi] {
            return Tree::map({{"type", "array"}, {"x-kubernetes-list-type", "atomic"}, {"items", inner()}});
          }};
}

// A list of up to `most` items, no two of which have the same `key`.
template <class Item>
ValueKind<std::vector<Item>> keyed_list(const ValueKind<Item>& item, const char* key, std::string Item::* member,
                                        std::size_t most, std::string_view if_too_many, std::string_view if_twice) {
  auto kind = list(item).with("x-kubernetes-list-type", "map").with("x-kubernetes-list-map-keys", list_of({key}));
  kind.parse = [=, parse = kind.parse](const Field& field) -> std::optional<std::vector<Item>> {
    if (field.tree().children.size() > most) {
      field.fault(fmt::format("more than the limit of {}{}", most, if_too_many));
      return std::nullopt;
    }
    auto items = parse(field);
    std::set<std::string> seen;
    for (auto read = items->begin(); const Field& each : field.items()) {
      const std::string& name = (*read++).*member;
      if (!name.empty() && !seen.insert(name).second) each[key].fault(fmt::format("{} {}", quote(name), if_twice));
    }
    return items;
  };
  return kind.with("maxItems", static_cast<std::int64_t>(most));
}

// A value with fields of its own, which is given whole and not laid over an earlier one. They are not read if
// `is_readable` has found a fault.
template <class Value>
ValueKind<Value> object(void (*describe)(const Schema<Value>&), bool (*is_readable)(const Field&) = nullptr) {
  const auto fields = std::make_shared<SchemaNode>();
  describe(Schema<Value>(*fields));
  return {[fields, is_readable](const Field& field) -> std::optional<Value> {
            fields->refuse_unknown(field);
            if (is_readable != nullptr && !is_readable(field)) return std::nullopt;
            Value value{};
            fields->read(field, &value);
            return value;
          },
          [describe] {
            SchemaNode documented{.keywords = std::make_unique<Tree>()};
            describe(Schema<Value>(documented));
            return documented.openapi();
          }};
}

}  // namespace sublet::formats
