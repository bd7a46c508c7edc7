#include "policy/foreign/embedded_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "syntax/configuration.h"
#include "syntax/parser.h"

namespace sublet {
namespace {

struct SyntaxError {
  Position position;
  std::string what;
};

// The YAML parser would pass comments and trailing commas, which Koordinator does not.
std::optional<SyntaxError> find_syntax_error(std::string_view text) {
  try {
    std::ignore = nlohmann::json::parse(text, [](int, auto, auto&) { return false; });
    return std::nullopt;
  } catch (const nlohmann::json::parse_error& error) {
    const std::string_view before = text.substr(0, std::min(error.byte, text.size()) - 1);
    const std::string_view message = error.what();
    const std::string_view what = message.substr(message.find(" - ") + 3);
    return SyntaxError{
        {static_cast<int>(std::ranges::count(before, '\n')) + 1, static_cast<int>(before.size() - before.rfind('\n'))},
        printable(what.substr(0, what.find("; last read")))};
  } catch (const nlohmann::json::out_of_range&) {
    return SyntaxError{{1, 1}, "a number is too large"};
  }
}

}  // namespace

Tree read_embedded_json(const Field& field, Faults& faults, std::string_view file) {
  std::string text = text_of(field);
  if (trim(text).empty()) return {};
  if (std::ssize(text) > kLargestEmbeddedJson.count) {
    field.fault(fmt::format("larger than the limit of {}", kLargestEmbeddedJson));
    return {};
  }
  const Tree& holder = field.tree();
  if (const auto mistake = find_syntax_error(text)) {
    faults.add(file, in_file(mistake->position, holder),
               fmt::format("{}: not valid JSON, in line {} of the value, at column {}: {}", printable(holder.key),
                           mistake->position.line, mistake->position.column, mistake->what));
    return {};
  }
  std::ranges::replace(text, '\t', ' ');
  auto documents = parse_documents(text, "JSON");
  if (!documents) field.fault(documents.error().message);
  if (!documents || documents->empty()) return {};
  move_into_file(documents->front(), holder);
  return std::move(documents->front());
}

}  // namespace sublet
