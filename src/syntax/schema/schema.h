#pragma once

#include <any>
#include <forward_list>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "syntax/schema/value_kind.h"

// Settings that are each stated once. Their reader, their OpenAPI schema and where they are allowed follow from that.
namespace sublet {

// Where a setting is allowed. The values are bits.
enum class Scope {
  nowhere = 0,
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

// A field, or a section of them. One tree can serve several structs: `root` holds a pointer to the one being read.
struct SchemaNode {
  // It gives the settings within a root: null for a root of another type, and the defaults for none.
  using Finder = std::shared_ptr<const std::function<void*(const std::any& root)>>;
  using Store = std::function<void(void* settings, std::any& value)>;
  using Check = std::function<void(const Field&, void* settings)>;

  std::string name;
  Scope own_scope = Scope::nowhere;
  std::string_view example;  // Set when it is required.
  Finder find;
  AnyKind::Parser parse;
  Store store;
  std::forward_list<SchemaNode> children;
  std::forward_list<std::pair<Finder, Check>> checks;
  std::unique_ptr<Tree> keywords;  // Only beneath a root that was made with them. Reading needs none.

  void refuse_unknown(const Field& field) const;
  // The field's own keys are left to `refuse_unknown`.
  void read(const Field& field, const std::any& root) const;

  // A section is allowed wherever any of its fields is.
  [[nodiscard]] Scope scope() const;
  // The outermost fields and sections that are not allowed in `place`, by their paths.
  [[nodiscard]] std::map<std::string, Scope> outside(Scope place) const;
  [[nodiscard]] Tree openapi() const;
};

// A Schema without its type.
struct AnySchema {
  SchemaNode* node;
  Scope scope;
  SchemaNode::Finder find;

  static AnySchema of_root(SchemaNode& root, void* (*find_root)(const std::any&));
  [[nodiscard]] AnySchema section(std::string_view path, std::string_view description) const;
  [[nodiscard]] AnySchema part(std::function<void*(void*)> access) const;
  void field(std::string_view path, SchemaNode::Store store, const AnyKind& kind, Scope allowed,
             std::string_view description, const std::any& initial, bool is_optional) const;
  void check(SchemaNode::Check run) const;
  void rule(const CelRule& cel) const;
};

// A view of one section of a tree, whose fields go into `Settings`. Paths are dotted, and relative to the view.
template <class Settings>
class Schema {
 public:
  explicit Schema(SchemaNode& root) : any_(AnySchema::of_root(root, find_root)) {}
  explicit Schema(AnySchema any) : any_(std::move(any)) {}

  // `access` is a member pointer, a function from the settings to the member, or one that is given both the settings
  // and the value. A description without a full stop gets the kind's range. The default, from the member's
  // initialiser, is put for "{default}", or else added unless the description has that word.
  template <class Access, class Value>
  void field(std::string_view path, Access access, const ValueKind<Value>& kind, Scope scope,
             std::string_view description) const {
    std::any initial;
    if constexpr (!std::invocable<Access, Settings&, Value>) {
      if (any_.node->keywords) initial = to_any<Value>(std::invoke(access, typed((*any_.find)({}))));
    }
    any_.field(path, Store<Access, Value>{access}, *kind.any, scope, description, initial,
               std::is_invocable_r_v<std::optional<Value>&, Access, Settings&>);
  }

  // With the view's scope, which is `Scope::node` unless `in` has given another.
  template <class Access, class Value>
  void field(std::string_view path, Access access, const ValueKind<Value>& kind, std::string_view description) const {
    field(path, access, kind, any_.scope, description);
  }

  // `access` is a member pointer, or a function from the settings to a part of them.
  template <class Access, class Part = std::remove_reference_t<std::invoke_result_t<Access, Settings&>>>
  [[nodiscard]] Schema<Part> part(Access access) const {
    return Schema<Part>(any_.part([access](void* whole) -> void* { return &std::invoke(access, typed(whole)); }));
  }

  template <class Access>
  [[nodiscard]] auto part(std::string_view path, Access access, std::string_view description) const {
    return section(path, description).part(access);
  }

  // One caller gives the description, before or after others have used the section.
  [[nodiscard]] Schema section(std::string_view path, std::string_view description = "") const {
    return Schema(any_.section(path, description));
  }

  [[nodiscard]] Schema in(Scope scope) const { return Schema(AnySchema{any_.node, scope, any_.find}); }

  // For what spans fields. When the section is there, `run` is given it and the settings, with its fields read.
  template <std::invocable<const Field&, Settings&> Check>
  void check(Check run) const {
    any_.check([run = std::move(run)](const Field& given, void* settings) { run(given, typed(settings)); });
  }

  // The same for an API server.
  void rule(const CelRule& cel) const { any_.rule(cel); }

 private:
  template <class Access, class Value>
  struct Store {
    Access access;

    void operator()(void* settings, std::any& given) const {
      Value& value = *std::any_cast<Value>(&given);
      if constexpr (std::invocable<Access, Settings&, Value>) {
        access(typed(settings), std::move(value));
      } else {
        using Member = std::remove_reference_t<std::invoke_result_t<Access, Settings&>>;
        static_assert(std::convertible_to<Value, Member>);
        std::invoke(access, typed(settings)) = static_cast<Member>(std::move(value));
      }
    }
  };

  static Settings& typed(void* settings) { return *static_cast<Settings*>(settings); }

  static void* find_root(const std::any& root) {
    if (auto* const* own = std::any_cast<Settings*>(&root)) return *own;
    if (root.has_value()) return nullptr;
    static Settings defaults{};
    return &defaults;
  }

  AnySchema any_;
};

}  // namespace sublet
