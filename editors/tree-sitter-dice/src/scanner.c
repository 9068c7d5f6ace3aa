// Decides whether a line break ends a statement, which takes a look at the next line.

#include "tree_sitter/parser.h"

#include <string.h>
#include <wctype.h>

enum { LINE_END };

static bool is_blank(int32_t c) { return c == ' ' || c == '\t'; }
static bool is_break(int32_t c) { return c == '\n' || c == '\r'; }
static bool is_letter(int32_t c) { return c == '_' || c > 127 || iswalpha(c); }
static void advance(TSLexer *lexer) { lexer->advance(lexer, false); }

static void pass_line(TSLexer *lexer) {
  while (!lexer->eof(lexer) && !is_break(lexer->lookahead)) advance(lexer);
}

static void pass_block_comment(TSLexer *lexer) {
  bool closed = false;
  for (int32_t previous = 0; !closed && !lexer->eof(lexer); advance(lexer)) {
    closed = previous == '*' && lexer->lookahead == '/';
    previous = lexer->lookahead;
  }
}

static void pass_space_and_comments(TSLexer *lexer) {
  for (;;) {
    int32_t first = lexer->lookahead;
    if (!is_blank(first) && !is_break(first) && first != '#' && first != '/') return;
    advance(lexer);
    if (first == '/' && lexer->lookahead == '*') {
      advance(lexer);
      pass_block_comment(lexer);
    } else if (first == '#' || first == '/') {
      pass_line(lexer);
    }
  }
}

// `then` and its `else` need no test: no statement can end where one of them is due.
static bool at_continuation(TSLexer *lexer) {
  char word[5] = {0};
  for (size_t i = 0; i + 1 < sizeof word && is_letter(lexer->lookahead); i++, advance(lexer)) {
    word[i] = lexer->lookahead > 127 ? '?' : (char)towlower(lexer->lookahead);
  }
  if (strcmp(word, "in") && strcmp(word, "and") && strcmp(word, "or")) return false;

  // The word may only be the start of a label, as in `in range:`.
  for (int32_t c; c = lexer->lookahead, is_letter(c) || iswdigit(c) || is_blank(c) || c == '-';) {
    advance(lexer);
  }
  return lexer->lookahead != ':';
}

bool tree_sitter_dice_external_scanner_scan(void *state, TSLexer *lexer, const bool *valid) {
  if (!valid[LINE_END]) return false;
  while (is_blank(lexer->lookahead)) lexer->advance(lexer, true);
  if (!is_break(lexer->lookahead)) return false;
  advance(lexer);
  lexer->mark_end(lexer);
  lexer->result_symbol = LINE_END;
  pass_space_and_comments(lexer);
  return !at_continuation(lexer);
}

void *tree_sitter_dice_external_scanner_create(void) { return NULL; }
void tree_sitter_dice_external_scanner_destroy(void *state) {}
unsigned tree_sitter_dice_external_scanner_serialize(void *state, char *buffer) { return 0; }
void tree_sitter_dice_external_scanner_deserialize(void *state, const char *buffer, unsigned length) {}
