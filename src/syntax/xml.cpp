#include "syntax/xml.h"

#include <expat.h>

#include <memory>

#include "base/text.h"
#include "syntax/parser.h"
#include "syntax/source_text.h"

namespace sublet {
namespace {

struct XmlReader {
  static constexpr std::size_t kText = 1;
  static constexpr std::size_t kWithin = 2;

  XML_Parser parser;
  std::vector<Tree> open;
  std::int64_t values = 0;
  std::string refusal;

  [[nodiscard]] Position position() const {
    return {static_cast<int>(XML_GetCurrentLineNumber(parser)),
            static_cast<int>(XML_GetCurrentColumnNumber(parser)) + 1};
  }

  void refuse(std::string why) {
    refusal = std::move(why);
    XML_StopParser(parser, XML_FALSE);
  }

  void begin(const char* name, const char** attributes) {
    Tree& element = open.emplace_back(Tree::map({{"<name>", name}, {"<text>", ""}, {"<within>", Tree::list()}}));
    element.position = position();
    for (; *attributes != nullptr; attributes += 2) element.add(attributes[0], attributes[1]);
    values += std::ssize(element.children);
    if (open.size() > kDeepestNesting) refuse(fmt::format("nested deeper than the limit of {}", kDeepestNesting));
    if (values > kMostValues) refuse(fmt::format("more than the limit of {} values", kMostValues));
  }

  void end() {
    if (open.size() == 1) return;
    Tree element = std::move(open.back());
    open.pop_back();
    open.back().children[kWithin].push(std::move(element));
  }
};

XmlReader& reader_at(void* address) { return *static_cast<XmlReader*>(address); }

}  // namespace

Result<Tree> parse_xml(std::string_view saved, std::string_view file) {
  const std::string text = to_plain_text(saved);
  // A byte order mark overrules the declaration, which PowerShell leaves as it was when it saves UTF-16.
  const char* encoding = text != saved ? "UTF-8" : nullptr;
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(encoding), XML_ParserFree);
  if (!parser || text.size() > INT32_MAX) return fail("{}: too large to read", printable(file));
  XmlReader reader{parser.get()};
  XML_SetUserData(parser.get(), &reader);
  XML_SetElementHandler(
      parser.get(),
      [](void* self, const char* name, const char** attributes) { reader_at(self).begin(name, attributes); },
      [](void* self, const char*) { reader_at(self).end(); });
  XML_SetCharacterDataHandler(parser.get(), [](void* self, const char* data, int size) {
    reader_at(self).open.back().children[XmlReader::kText].text.append(data, static_cast<std::size_t>(size));
  });
  if (XML_Parse(parser.get(), text.data(), static_cast<int>(text.size()), XML_TRUE) == XML_STATUS_OK)
    return std::move(reader.open.front());
  return fail("{}:{}:{}: {}", printable(file), reader.position().line, reader.position().column,
              reader.refusal.empty() ? XML_ErrorString(XML_GetErrorCode(parser.get())) : reader.refusal);
}

}  // namespace sublet
