#include "objects/selector_reader.h"

#include "syntax/schema/kinds.h"

namespace sublet {
namespace {

bool is_label_word(std::string_view text) {
  return text.size() <= 63 && is_alphanumeric_or(text, "._-") &&
         is_alphanumeric_or(std::string{text.front(), text.back()}, "");
}

constexpr std::string_view kLabelKeyPattern =
    "^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$";

void describe_requirement(const Schema<Selector::Requirement>& expression) {
  using Requirement = Selector::Requirement;
  static constexpr std::string_view kOperators[] = {"In", "NotIn", "Exists", "DoesNotExist"};
  expression.field("key", &Requirement::key, text_by(parse_label_key, 317, kLabelKeyPattern).required("key: tier"),
                   "The label's name.");
  const auto set_operator = [](Requirement& read, std::size_t choice) { read.negated = choice % 2 == 1; };
  expression.field("operator", set_operator, enum_named<std::size_t>(kOperators).required("operator: In"),
                   "How the label is tested. NotIn also matches where the label is absent.");
  expression.field("values", &Requirement::values, list(label_value()),
                   "At least one for In and NotIn, and none for Exists and DoesNotExist.");
  expression.check([](const Field& field, const Requirement& read) {
    const auto choice = field["operator"].one_of(kOperators);
    if (!choice || (*choice < 2) != read.values.empty()) return;
    field["values"].fault(*choice < 2 ? "In and NotIn need a value; add one"
                                      : "this operator takes no values; remove them");
  });
  expression.rule({"(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
                   "In and NotIn need values, and Exists and DoesNotExist take none"});
}

void describe_selector(const Schema<Selector>& selector) {
  const auto add_labels = [](Selector& read, const Labels& labels) {
    for (const auto& [key, value] : labels) read.requirements.push_back({key, {value}});
  };
  const auto add_expressions = [](Selector& read, std::vector<Selector::Requirement> expressions) {
    std::ranges::move(expressions, std::back_inserter(read.requirements));
  };
  selector.field("matchLabels", add_labels, keyed_like_labels(label_value()),
                 "Labels that must all be present, with these values.");
  selector.field("matchExpressions", add_expressions, list(object(describe_requirement)).with("maxItems", 64),
                 "Requirements that must all be met.");
}

std::unexpected<Error> not_a_selector(std::string_view text) {
  return fail(R"({} is not a selector; write it like "pool=a,tier!=web,zone in (x,y),!spot")", quote(text));
}

// Unlike `split`, it keeps empty pieces, and what is in parentheses whole.
std::vector<std::string_view> split_at_commas(std::string_view text) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  bool enclosed = false;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == ',' && !enclosed)) {
      pieces.push_back(trim(text.substr(start, at - start)));
      start = at + 1;
    } else if (text[at] == '(' || text[at] == ')') {
      enclosed = text[at] == '(';
    }
  }
  return pieces;
}

Result<Selector::Requirement> parse_requirement(std::string_view text) {
  std::string_view rest = text;
  const auto take = [&](std::string_view word) {
    const bool found = rest.starts_with(word);
    if (found) rest = trim(rest.substr(word.size()));
    return found;
  };
  const bool is_absent = take("!");
  ASSIGN_OR_RETURN(const auto key, parse_label_key(rest.substr(0, rest.find_first_of(" \t\n=!<>("))));
  take(key);
  if (rest.empty()) return Selector::Requirement{key, {}, is_absent};
  if (is_absent) return not_a_selector(text);

  Selector::Requirement requirement{key, {}, rest.starts_with("!=") || rest.starts_with("notin")};
  std::vector<std::string_view> values;
  if (take("!=") || take("==") || take("=")) {
    values = {rest};
  } else if ((take("notin") || take("in")) && take("(") && rest.ends_with(')')) {
    values = split_at_commas(rest.substr(0, rest.size() - 1));
  } else {
    return not_a_selector(text);
  }
  for (const std::string_view written : values) {
    ASSIGN_OR_RETURN(const auto value, parse_label_value(written));
    requirement.values.push_back(value);
  }
  return requirement;
}

}  // namespace

Result<std::string> parse_label_key(std::string_view text) {
  const std::size_t slash = text.find('/');
  const bool prefix_is_sound =
      slash == std::string_view::npos || (slash <= 253 && is_alphanumeric_or(text.substr(0, slash), ".-"));
  if (prefix_is_sound && is_label_word(text.substr(slash + 1))) return std::string(text);
  return fail(R"({} is not a label's key; write it like "tier" or "example.com/tier")", quote(text));
}

Result<std::string> parse_label_value(std::string_view text) {
  if (text.empty() || is_label_word(text)) return std::string(text);
  return fail(R"({} is not a label's value; use up to 63 letters, digits, ".", "_" and "-")", quote(text));
}

Selector read_selector(const Field& field) { return field ? *label_selector().parse(field) : Selector{}; }

Result<Selector> parse_selector(std::string_view text) {
  Selector selector;
  if (trim(text).empty()) return selector;
  for (const std::string_view piece : split_at_commas(text)) {
    ASSIGN_OR_RETURN(const auto requirement, piece.empty() ? not_a_selector(text) : parse_requirement(piece));
    selector.requirements.push_back(requirement);
  }
  return selector;
}

Result<std::string> parse_object_name(std::string_view text) {
  if (text.size() <= 253 && is_alphanumeric_or(text, ".-")) return std::string(text);
  return fail(R"({} is not a Kubernetes name; use up to 253 letters, digits, "." and "-")", quote(text));
}

Result<std::string> parse_short_name(std::string_view text) {
  if (text.size() <= 63 && is_alphanumeric_or(text, "-")) return std::string(text);
  return fail(R"({} is not a valid name; use up to 63 letters, digits and "-")", quote(text));
}

ValueKind<std::string> object_name() { return text_by(parse_object_name, 253, kObjectNamePattern); }

ValueKind<std::string> short_name() { return text_by(parse_short_name, 63, "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"); }

ValueKind<std::string> label_value() {
  return text_by(parse_label_value, 63, "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$");
}

ValueKind<std::vector<std::string>> some_names(const ValueKind<std::string>& name) {
  return list(name).with("minItems", 1).checked([](const Field& field, const std::vector<std::string>& names) {
    if (names.empty()) field.fault("empty; name one, or leave it out");
  });
}

ValueKind<Labels> keyed_like_labels(const ValueKind<std::string>& value) {
  const CelRule keys{fmt::format("self.all(key, key.matches('{}'))", kLabelKeyPattern),
                     R"(write each key as a label's name, like "team" or "example.com/team")"};
  return map_of(value, 64).with(keys).checked([](const Field& field, const Labels&) {
    for (const auto& [key, entry] : field.entries()) {
      if (const auto checked = parse_label_key(key); !checked) entry.fault(checked.error().message);
    }
  });
}

const ValueKind<Selector>& label_selector() {
  static const auto kKind = object(describe_selector).with("x-kubernetes-map-type", "atomic");
  return kKind;
}

Labels read_labels(const Field& object) {
  Labels labels;
  for (const auto& [key, value] : object["metadata"]["labels"].entries()) {
    labels.emplace_back(key, value.text().value_or(""));
  }
  return labels;
}

}  // namespace sublet
