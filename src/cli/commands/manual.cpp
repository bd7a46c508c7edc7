#include "cli/manual/pages.h"

namespace sublet::cli {

void add_manual_command(CommandLine& line) {
  auto& folder = line.keep<std::string>();
  line.add_hidden("manual", [&] { return write_man_pages(line, folder); })
      .add_option("DIR", folder, "Where to write the man pages")
      ->required();
}

}  // namespace sublet::cli
