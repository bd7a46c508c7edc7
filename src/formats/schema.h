#pragma once

#include <any>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <utility>

#include "formats/field.h"

// Settings that are each stated once. Their reader, their OpenAPI schema and where they are allowed follow from that.
namespace sublet::formats {

// Where a setting is allowed. The values are bits.
enum class Scope {
  host = 1,          // The policy of a plain host.
  cluster_node = 2,  // A cluster's policy for whole nodes.
  cluster_pods = 4,  // A cluster's policy for some pods.
  host_service = 8,  // The entry of one service on a plain host.
  node = host | cluster_node,
  pods = cluster_pods | host_service,
  both = node | cluster_pods,
  cluster = cluster_node | cluster_pods,
};

constexpr bool overlap(Scope a, Scope b) { return (std::to_underlying(a) & std::to_underlying(b)) != 0; }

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

// A kind of value: how it is read, what an API server accepts for it, and how it is shown.
template <class Value>
struct ValueKind {
  std::function<std::optional<Value>(const Field&)> parse;
  std::function<Tree()> openapi;
  std::function<std::string(const Value&)> show;  // Without it, no default is shown.
  std::string_view example;                       // Set when the value is required.
  std::optional<Value> unset;                     // What an empty optional stands for.

  [[nodiscard]] ValueKind required(std::string_view like) const { return {parse, openapi, nullptr, like}; }
  [[nodiscard]] ValueKind by_default(Value value) const { return {parse, openapi, show, example, std::move(value)}; }

  [[nodiscard]] ValueKind with(std::string_view keyword, Tree value) const {
    const auto extended = [before = openapi, keyword, value = std::move(value)] {
      Tree tree = before();
      tree.set(keyword, value);
      return tree;
    };
    return {parse, extended, show, example, unset};
  }

  [[nodiscard]] ValueKind with(CelRule rule) const {
    return {parse, [before = openapi, rule = std::move(rule)] { return with_rule(before(), rule); }, show, example,
            unset};
  }

  // `check` is given each value that could be read.
  [[nodiscard]] ValueKind checked(std::function<void(const Field&, Value&)> check) const {
    const auto both = [before = parse, check = std::move(check)](const Field& field) {
      std::optional<Value> value = before(field);
      if (value) check(field, *value);
      return value;
    };
    return {both, openapi, show, example, unset};
  }
};

// A field, or a section of them. One tree can serve several structs: `root` holds a pointer to the one being read.
struct SchemaNode {
  using Reader = std::function<void(const Field&, const std::any& root)>;

  std::string name;
  Scope own_scope{};
  std::string_view example;  // Set when it is required.
  Reader reader;             // It runs after those of the children.
  std::list<SchemaNode> children;
  std::unique_ptr<Tree> keywords;  // Only beneath a root that was made with them. Reading needs none.

  // Makes what is missing of a dotted path.
  SchemaNode& at(std::string_view path);
  void add(Reader next);
  void document(Tree openapi, std::string description, const std::string& shown, bool states_default);

  void refuse_unknown(const Field& field) const;
  // The field's own keys are left to `refuse_unknown`.
  void read(const Field& field, const std::any& root) const;

  // A section is allowed wherever any of its fields is.
  [[nodiscard]] Scope scope() const;
  // The outermost fields and sections that are not allowed in `place`, by their paths.
  [[nodiscard]] std::map<std::string, Scope> outside(Scope place) const;
  [[nodiscard]] Tree openapi() const;
};

// A view of one section of a tree, whose fields go into `Settings`. Paths are dotted, and relative to the view.
template <class Settings>
class Schema {
 public:
  explicit Schema(SchemaNode& root) : Schema(root, Scope::node, std::make_shared<Finder>(find_root)) {}

  // `access` is a member pointer, a function from the settings to the member, or one that is given both the settings
  // and the value. A description without a full stop gets the kind's range. The default, from the member's
  // initialiser, is put for "{default}", or else added unless the description has that word.
  template <class Access, class Value>
  void field(std::string_view path, Access access, const ValueKind<Value>& kind, Scope scope,
             std::string_view description) const {
    constexpr bool kIsSetter = std::invocable<Access, Settings&, Value>;
    SchemaNode& node = node_->at(path);
    node.own_scope = scope;
    node.example = kind.example;
    Schema(node, scope, find_).check([access, parse = kind.parse](const Field& given, Settings& settings) {
      std::optional<Value> value = parse(given);
      if constexpr (kIsSetter) {
        if (value) access(settings, std::move(*value));
      } else if (value) {
        auto& member = std::invoke(access, settings);
        static_assert(std::convertible_to<Value, std::remove_reference_t<decltype(member)>>);
        member = static_cast<std::remove_reference_t<decltype(member)>>(std::move(*value));
      }
    });
    if (!node.keywords) return;
    std::optional<Value> initial;
    if constexpr (!kIsSetter) initial = std::invoke(access, *(*find_)({}));
    if (!initial) initial = kind.unset;
    // A plain optional leaves the choice to another setting, so what it starts as is not called its default.
    constexpr bool kIsOptional = std::is_invocable_r_v<std::optional<Value>&, Access, Settings&>;
    node.document(kind.openapi(), std::string(description), initial && kind.show ? kind.show(*initial) : "",
                  !kIsOptional || kind.unset);
  }

  // With the view's scope, which is `Scope::node` unless `in` has given another.
  template <class Access, class Value>
  void field(std::string_view path, Access access, const ValueKind<Value>& kind, std::string_view description) const {
    field(path, access, kind, scope_, description);
  }

  // `access` is a member pointer, or a function from the settings to a part of them.
  template <class Access, class Part = std::remove_reference_t<std::invoke_result_t<Access, Settings&>>>
  [[nodiscard]] Schema<Part> part(Access access) const {
    const auto find_part = [find = find_, access](const std::any& root) -> Part* {
      Settings* whole = (*find)(root);
      return whole ? &std::invoke(access, *whole) : nullptr;
    };
    return {*node_, scope_, std::make_shared<typename Schema<Part>::Finder>(find_part)};
  }

  template <class Access>
  [[nodiscard]] auto part(std::string_view path, Access access, std::string_view description) const {
    return section(path, description).part(access);
  }

  // One caller gives the description, before or after others have used the section.
  [[nodiscard]] Schema section(std::string_view path, std::string_view description = "") const {
    SchemaNode& node = node_->at(path);
    if (node.keywords && !description.empty()) node.keywords->set("description", description);
    return {node, scope_, find_};
  }

  [[nodiscard]] Schema in(Scope scope) const { return {*node_, scope, find_}; }

  // For what spans fields. When the section is there, `run` is given it and the settings, with its fields read.
  template <std::invocable<const Field&, Settings&> Check>
  void check(Check run) const {
    node_->add([find = find_, run = std::move(run)](const Field& given, const std::any& root) {
      if (Settings* settings = (*find)(root)) run(given, *settings);
    });
  }

  // The same for an API server.
  void rule(const CelRule& cel) const {
    if (node_->keywords) *node_->keywords = with_rule(std::move(*node_->keywords), cel);
  }

 private:
  template <class>
  friend class Schema;
  // It gives null for a root of another type, and the defaults for none.
  using Finder = const std::function<Settings*(const std::any& root)>;

  Schema(SchemaNode& node, Scope scope, std::shared_ptr<Finder> find)
      : node_(&node), scope_(scope), find_(std::move(find)) {}

  static Settings* find_root(const std::any& root) {
    if (auto* const* own = std::any_cast<Settings*>(&root)) return *own;
    if (root.has_value()) return nullptr;
    static Settings defaults{};
    return &defaults;
  }

  SchemaNode* node_;
  Scope scope_;
  std::shared_ptr<Finder> find_;
};

}  // namespace sublet::formats
