#include "cli/commands.h"

int main(int argc, char** argv) { return sublet::cli::dispatch({argv + (argc > 0 ? 1 : 0), argv + argc}); }
