#include "syntax/schema/kinds.h"

#include <cmath>
#include <ranges>

// The forms are checked in CEL and not by `pattern`, whose refusal shows the user a regular expression.
namespace sublet {
namespace {

std::string in_largest_unit(Duration length) {
  if (length == 0s || length % 1min != 0s) return to_string(length);
  return length % 1h == 0s ? fmt::format("{}h", length / 1h) : fmt::format("{}m", length / 1min);
}

template <class Quantity>
std::string amount_shown(const Quantity& amount) {
  return to_string(amount);
}

}  // namespace

std::string cel_is_percent(std::string_view value) {
  return fmt::format("{}.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$')", value);
}

std::string cel_percent_of(std::string_view value) { return fmt::format("double({}.find('[0-9.]+'))", value); }

std::string cel_is_memory(std::string_view value) {
  return std::string(value) +
         ".matches('^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|"
         "[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$')";
}

Tree int_or_string(std::string_view values, const CelRule& rule) {
  return with_rule(Tree::map({{"x-kubernetes-int-or-string", true}, {"maxLength", 32}, {kValuesKeyword, values}}),
                   rule);
}

ValueKind<bool> boolean() {
  return {&Field::boolean, [] { return Tree::map({{"type", "boolean"}, {kValuesKeyword, "`true`, `false`"}}); },
          [](bool value) { return value ? "true" : "false"; }};
}

ValueKind<std::int64_t> integer(std::int64_t least, std::int64_t most) {
  return {[=](const Field& field) { return field.integer(least, most); },
          [=] {
            const std::string values = fmt::format("from {} to {}", least, most);
            return Tree::map({{"type", "integer"}, {"minimum", least}, {"maximum", most}, {kValuesKeyword, values}});
          },
          // A member that starts out of range is unset.
          [=](std::int64_t value) { return value >= least && value <= most ? std::to_string(value) : ""; }};
}

ValueKind<std::int64_t> any_int32() {
  return integer(INT32_MIN, INT32_MAX).with("format", "int32").with(kValuesKeyword, "a 32-bit integer");
}

ValueKind<BasisPoints> percent(double least, double most) {
  const BasisPoints low{std::llround(least * 100)};
  const BasisPoints high{std::llround(most * 100)};
  const auto openapi = [=] {
    const std::string values = fmt::format("from {} to {}", low, high);
    // The reader rounds up to a hundredth.
    return with_rule(Tree::map({{"type", "string"}, {"maxLength", 16}, {kValuesKeyword, values}}),
                     {fmt::format("{0} && {1} > {2:.2f} && {1} <= {3:.1f}", cel_is_percent("self"),
                                  cel_percent_of("self"), least - 0.01, most),
                      fmt::format("write a percentage {}, with its % sign", values)});
  };
  return {[=](const Field& field) { return field.parsed(parse_percent, low, high); }, openapi,
          amount_shown<BasisPoints>};
}

ValueKind<Duration> duration(Duration longest, std::string_view endless) {
  const auto parse = [=](const Field& field) {
    const bool is_endless = !endless.empty() && field.tree().text == endless;
    return is_endless ? Duration::max() : field.parsed<Duration>(parse_duration, 0s, longest);
  };
  const auto openapi = [=] {
    const std::string most = in_largest_unit(longest);
    // Past three decimals, the reader's rounding could exceed the longest.
    return int_or_string(
        fmt::format("from 0s to {}{}{}", most, endless.empty() ? "" : ", or ", endless),
        {fmt::format("type(self) == int ? self == 0 : {}"
                     "self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{{1,3}})(ms|s|m|h))+) *$') && "
                     "duration(self.trim()) <= duration('{}')",
                     endless.empty() ? "" : fmt::format("self == '{}' || ", endless), most),
         fmt::format(R"(write a duration from 0s to {}, like "500ms", "10s" or "2m")", most)});
  };
  return {parse, openapi, in_largest_unit};
}

ValueKind<Millicores> cpu_amount(Result<Millicores> (*parse)(std::string_view), Millicores least, int most_cores) {
  const auto openapi = [=] {
    const std::string values = fmt::format("from {}m to {} cores", least.count, most_cores);
    return int_or_string(
        values, {fmt::format("type(self) == int ? self >= {0} && self <= {1} : "
                             "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{{1,2}})? *$') && "
                             "quantity(self.trim()).isGreaterThan(quantity('{2}m')) && "
                             "!quantity(self.trim()).isGreaterThan(quantity('{1}'))",
                             (least.count + 999) / 1000, most_cores, least.count - 1),
                 fmt::format(R"(write an amount of CPU {}, like "2" or "500m")", values)});
  };
  return {[=](const Field& field) { return field.parsed(parse); }, openapi, amount_shown<Millicores>};
}

ValueKind<Bytes> memory_amount() {
  const auto openapi = [] {
    return int_or_string("an amount of memory", {"type(self) == int ? self >= 0 : " + cel_is_memory("self"),
                                                 R"(write an amount of memory, like "512Mi" or "4Gi")"});
  };
  return {[](const Field& field) { return field.parsed(parse_memory); }, openapi, exactly};
}

ValueKind<std::string> any_text() {
  return {&Field::text, [] { return Tree::map({{"type", "string"}}); }};
}

ValueKind<std::string> text_by(Result<std::string> (*parse)(std::string_view), int longest, std::string_view pattern) {
  const ValueKind<std::string> kind{[=](const Field& field) { return field.parsed(parse); },
                                    [=] { return Tree::map({{"type", "string"}, {"maxLength", longest}}); }};
  return pattern.empty() ? kind : kind.with("pattern", pattern);
}

ValueKind<std::vector<std::pair<std::string, std::string>>> map_of(const ValueKind<std::string>& value, int most) {
  return {[value](const Field& field) {
            std::vector<std::pair<std::string, std::string>> entries;
            for (const auto& [key, entry] : field.entries()) entries.emplace_back(key, value.parse(entry).value_or(""));
            return entries;
          },
          [inner = value.any->openapi, most] {
            return Tree::map({{"type", "object"}, {"maxProperties", most}, {"additionalProperties", inner()}});
          }};
}

std::function<Tree()> keyed_openapi(const AnyKind& plain, const char* key, std::size_t most) {
  const auto keyed = plain.with("x-kubernetes-list-type", "map")->with("x-kubernetes-list-map-keys", Tree::list({key}));
  return keyed->with("maxItems", static_cast<std::int64_t>(most))->openapi;
}

AnyKind::Shared any_words(AnyWords choices, bool (*are_equal)(const std::any&, const std::any&)) {
  const auto all = std::make_shared<const AnyWords>(std::move(choices));
  const auto parse = [all](const Field& field) {
    const auto names = *all | std::views::keys;
    const auto index = field.one_of(std::vector(names.begin(), names.end()));
    return index ? (*all)[*index].second : std::any();
  };
  const auto openapi = [all] {
    std::vector<std::string> names;
    for (const auto& [name, value] : *all) names.emplace_back(name);
    const std::string values = fmt::format("`{}`", join(names, "`, `"));
    return Tree::map({{"type", "string"}, {"enum", list_of(names)}, {kValuesKeyword, values}});
  };
  return AnyKind::make(parse, openapi, [all, are_equal](const std::any& value) {
    const auto found = std::ranges::find_if(*all, [&](const auto& choice) { return are_equal(choice.second, value); });
    return std::string(found != all->end() ? found->first : "");
  });
}

AnyKind::Shared any_list(const AnyKind& item, std::any (*gather)(std::vector<std::any>& items)) {
  const auto parse = [parse_item = item.parse, example = item.example, gather](const Field& field) {
    std::vector<std::any> items;
    for (const Field& each : field.items())
      items.push_back(parse_item(example.empty() ? each : each.required(example)));
    return gather(items);
  };
  return AnyKind::make(parse, [inner = item.openapi] {
    return Tree::map({{"type", "array"}, {"x-kubernetes-list-type", "atomic"}, {"items", inner()}});
  });
}

AnyKind::Shared any_object(const std::function<void(SchemaNode&)>& describe, bool (*is_readable)(const Field&),
                           std::any (*read)(const SchemaNode&, const Field&)) {
  const auto fields = std::make_shared<SchemaNode>();
  describe(*fields);
  const auto parse = [fields, is_readable, read](const Field& field) {
    fields->refuse_unknown(field);
    return is_readable == nullptr || is_readable(field) ? read(*fields, field) : std::any();
  };
  return AnyKind::make(parse, [describe] {
    SchemaNode documented{.keywords = std::make_unique<Tree>()};
    describe(documented);
    return documented.openapi();
  });
}

}  // namespace sublet
