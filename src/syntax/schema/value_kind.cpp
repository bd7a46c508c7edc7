#include "syntax/schema/value_kind.h"

namespace sublet {

Tree with_rule(Tree openapi, const CelRule& rule) {
  Tree entry = Tree::map({{"rule", rule.rule}, {"message", rule.message}});
  if (!rule.field_path.empty()) entry.add("fieldPath", "." + rule.field_path);
  if (rule.forbids) entry.add("reason", "FieldValueForbidden");
  Tree& rules = openapi.at("x-kubernetes-validations");
  rules.kind = Tree::Kind::list;
  rules.push(std::move(entry));
  return openapi;
}

AnyKind::Shared AnyKind::make(Parser parse, std::function<Tree()> openapi, Shower show) {
  return std::make_shared<AnyKind>(AnyKind{std::move(parse), std::move(openapi), std::move(show)});
}

AnyKind::Shared AnyKind::without_default(std::string_view like) const {
  return std::make_shared<AnyKind>(AnyKind{parse, openapi, nullptr, like});
}

AnyKind::Shared AnyKind::by_default(std::any value) const {
  return std::make_shared<AnyKind>(AnyKind{parse, openapi, show, example, std::move(value)});
}

AnyKind::Shared AnyKind::with(std::string_view keyword, Tree value) const {
  auto kind = std::make_shared<AnyKind>(*this);
  kind->openapi = [before = openapi, keyword, value = std::move(value)] {
    Tree tree = before();
    tree.set(keyword, value);
    return tree;
  };
  return kind;
}

AnyKind::Shared AnyKind::with(CelRule rule) const {
  auto kind = std::make_shared<AnyKind>(*this);
  kind->openapi = [before = openapi, rule = std::move(rule)] { return with_rule(before(), rule); };
  return kind;
}

AnyKind::Shared AnyKind::checked(std::function<void(const Field&, std::any&)> check) const {
  auto kind = std::make_shared<AnyKind>(*this);
  kind->parse = [before = parse, check = std::move(check)](const Field& field) {
    std::any value = before(field);
    if (value.has_value()) check(field, value);
    return value;
  };
  return kind;
}

}  // namespace sublet
