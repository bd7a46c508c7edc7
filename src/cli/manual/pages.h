#pragma once

#include "cli/flags/command_line.h"

// The parts of the manual that the program writes about itself.
namespace sublet::cli {

Result<> write_man_pages(const CommandLine& line, const std::string& folder);
// The same words as one page of Markdown.
std::string command_reference(const CommandLine& line);
std::string metric_reference();

}  // namespace sublet::cli
