#pragma once

#include <any>
#include <functional>
#include <memory>

#include "syntax/field.h"

namespace sublet {

// Keywords of our own in an OpenAPI schema, for a reference page. An API server must not be given them.
inline constexpr std::string_view kValuesKeyword = "x-own-values";
inline constexpr std::string_view kDefaultKeyword = "x-own-default";
inline constexpr std::string_view kScopeKeyword = "x-own-scope";

struct CelRule {
  std::string rule;
  std::string message;
  std::string field_path;  // What the fault is given to, if not the value that has the rule.
  bool forbids = false;    // The field may not be there at all.
};

Tree with_rule(Tree openapi, const CelRule& rule);

// A ValueKind without its type, so that what can be shared is compiled once. An empty `any` is no value.
struct AnyKind {
  using Shared = std::shared_ptr<const AnyKind>;
  using Parser = std::function<std::any(const Field&)>;
  using Shower = std::function<std::string(const std::any&)>;

  Parser parse;
  std::function<Tree()> openapi;
  Shower show;               // Without it, no default is shown.
  std::string_view example;  // Set when the value is required.
  std::any unset;            // What an empty optional stands for.

  static Shared make(Parser parse, std::function<Tree()> openapi, Shower show = nullptr);
  [[nodiscard]] Shared without_default(std::string_view like) const;
  [[nodiscard]] Shared by_default(std::any value) const;
  [[nodiscard]] Shared with(std::string_view keyword, Tree value) const;
  [[nodiscard]] Shared with(CelRule rule) const;
  [[nodiscard]] Shared checked(std::function<void(const Field&, std::any&)> check) const;
};

template <class Value>
std::any to_any(std::optional<Value> value) {
  return value ? std::any(std::move(*value)) : std::any();
}

// A kind of value: how it is read, what an API server accepts for it, and how it is shown.
template <class Value>
struct ValueKind {
  AnyKind::Shared any;

  ValueKind(AnyKind::Shared kind) : any(std::move(kind)) {}

  // `read` gives a Value for a Field, or nothing after a fault. `show` gives a Value's text.
  template <class Read, class Show = std::nullptr_t>
  ValueKind(const Read& read, std::function<Tree()> openapi, Show show = nullptr) {
    AnyKind::Shower shower;
    if constexpr (!std::is_null_pointer_v<Show>) {
      shower = [show = std::move(show)](const std::any& value) -> std::string {
        return show(*std::any_cast<Value>(&value));
      };
    }
    any = AnyKind::make([read](const Field& field) { return to_any<Value>(std::invoke(read, field)); },
                        std::move(openapi), std::move(shower));
  }

  [[nodiscard]] std::optional<Value> parse(const Field& field) const {
    std::any value = any->parse(field);
    return value.has_value() ? std::optional<Value>(std::move(*std::any_cast<Value>(&value))) : std::nullopt;
  }

  [[nodiscard]] ValueKind required(std::string_view example) const { return any->without_default(example); }
  [[nodiscard]] ValueKind without_default() const { return any->without_default(""); }
  [[nodiscard]] ValueKind by_default(Value value) const { return any->by_default(std::move(value)); }
  [[nodiscard]] ValueKind with(std::string_view keyword, Tree value) const {
    return any->with(keyword, std::move(value));
  }
  [[nodiscard]] ValueKind with(CelRule rule) const { return any->with(std::move(rule)); }

  // `check` is given each value that could be read.
  template <std::invocable<const Field&, Value&> Check>
  [[nodiscard]] ValueKind checked(Check check) const {
    return any->checked([check](const Field& field, std::any& value) { check(field, *std::any_cast<Value>(&value)); });
  }
};

}  // namespace sublet
