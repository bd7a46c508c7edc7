#include "cli/top/screen.h"

#define NCURSES_NOMACROS  // It would claim names such as erase, move and timeout.
#include <curses.h>
#include <langinfo.h>
#include <poll.h>

#include <array>
#include <clocale>

namespace sublet::cli {
namespace {

// By Tone. A colour's pair has the colour's number.
attr_t attributes_of(Tone tone) {
  constexpr std::array<attr_t, 9> kStyles = {A_NORMAL, A_BOLD,   A_DIM,    A_NORMAL, A_NORMAL,
                                             A_BOLD,   A_NORMAL, A_NORMAL, A_REVERSE};
  constexpr std::array kColours = {0, 0, 0, COLOR_GREEN, COLOR_YELLOW, COLOR_RED, COLOR_BLUE, COLOR_CYAN, 0};
  const auto at = static_cast<std::size_t>(tone);
  return kStyles.at(at) | (COLOR_PAIRS > 0 ? static_cast<attr_t>(COLOR_PAIR(kColours.at(at))) : A_NORMAL);
}

void put_line(int row, const Line& line) {
  ::wmove(stdscr, row, 0);
  for (const Span& span : line) {
    ::wattrset(stdscr, static_cast<int>(attributes_of(span.tone)));
    ::waddstr(stdscr, span.text.c_str());
  }
}

}  // namespace

bool can_show_unicode() {
  return std::setlocale(LC_CTYPE, "") != nullptr && std::string_view(::nl_langinfo(CODESET)) == "UTF-8";
}

// A container seldom has the description of its user's terminal, and nearly all of them pass for an xterm.
Result<std::unique_ptr<Screen>> Screen::open() {
  SCREEN* terminal = ::newterm(nullptr, stdout, stdin);
  if (terminal == nullptr) terminal = ::newterm("xterm", stdout, stdin);
  if (terminal == nullptr) return fail("this terminal has no terminfo entry; use --once");
  ::cbreak();
  ::noecho();
  ::curs_set(0);
  ::keypad(stdscr, true);
  ::set_escdelay(50);
  if (wants_colour() && ::has_colors()) {
    ::start_color();
    const short background = ::use_default_colors() == OK ? -1 : COLOR_BLACK;
    for (short colour = COLOR_RED; colour <= COLOR_CYAN; ++colour) ::init_pair(colour, colour, background);
  }
  return std::make_unique<Screen>(terminal);
}

Screen::~Screen() {
  ::endwin();
  ::delscreen(terminal_);
}

void Screen::measure(ViewState& view) {
  view.width = static_cast<std::size_t>(std::max(COLS, 1));
  view.height = static_cast<std::size_t>(std::max(LINES - 1, 0));
}

void Screen::show(const Frame& frame, const Line& footer) {
  ::werase(stdscr);
  int row = 0;
  for (const Line& line : frame) put_line(row++, line);
  put_line(LINES - 1, footer);
  ::wrefresh(stdscr);
}

Key Screen::await_key(Duration patience) {
  constexpr int kEscape = 27;
  ::wtimeout(stdscr, static_cast<int>(patience / 1ms));
  switch (::wgetch(stdscr)) {
    case 'q': return Key::quit;
    case 's': return Key::next_order;
    case '\t': return Key::next_pane;
    case '\n':
    case KEY_ENTER:
    case KEY_RIGHT: return Key::enter;
    case kEscape:
    case KEY_BACKSPACE:
    case KEY_LEFT: return Key::back;
    case 'k':
    case KEY_UP: return Key::up;
    case 'j':
    case KEY_DOWN: return Key::down;
    case KEY_PPAGE: return Key::page_up;
    case ' ':
    case KEY_NPAGE: return Key::page_down;
    case KEY_RESIZE: return Key::resized;
    default: break;
  }
  // Under nohup, a terminal that has gone gives no signal, and no key ever again.
  pollfd input{.fd = 0};
  return ::poll(&input, 1, 0) > 0 ? Key::quit : Key::none;
}

}  // namespace sublet::cli
