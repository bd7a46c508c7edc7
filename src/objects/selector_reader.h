#pragma once

#include "model/selector.h"
#include "syntax/schema/schema.h"

namespace sublet {

Result<std::string> parse_label_key(std::string_view text);
Result<std::string> parse_label_value(std::string_view text);

// `matchLabels` and `matchExpressions`. An absent one matches everything.
Selector read_selector(const Field& field);

// As kubectl's --selector spells one: "pool=a,zone in (x,y),!spot".
Result<Selector> parse_selector(std::string_view text);

Result<std::string> parse_object_name(std::string_view text);

// Of a namespace or a canary.
Result<std::string> parse_short_name(std::string_view text);

inline constexpr std::string_view kObjectNamePattern = "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$";

// The same, as kinds of value in a schema.
ValueKind<std::string> object_name();
ValueKind<std::string> short_name();
ValueKind<std::string> label_value();
ValueKind<std::vector<std::string>> some_names(const ValueKind<std::string>& name);
ValueKind<Labels> keyed_like_labels(const ValueKind<std::string>& value);
const ValueKind<Selector>& label_selector();

Labels read_labels(const Field& object);

}  // namespace sublet
