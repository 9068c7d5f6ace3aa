// A grammar for colouring. It accepts more than the compiler does, which has the last word.

type Rules = GrammarSymbols<string>;

const rank = { or: 1, and: 2, not: 3, compare: 4, tally: 5, sum: 6, product: 7, sign: 8, power: 9 };

const comparisons = ["=", "!=", "<>", "<", ">", "<=", ">=", "≠", "≤", "≥"];
const functions = [
  ...["floor", "ceil", "round", "abs", "sign", "sqrt", "pow", "exp", "log", "sin", "cos", "tan"],
  ...["min", "max", "sum", "count", "highest", "lowest", "nth", "repeat"],
  ...["pool", "filter", "without", "set_size", "set_value", "sets", "straight", "deal"],
];

const unsigned = /[0-9]+(\.[0-9]+)?/;
const signed = seq(optional(/[-−–]/), unsigned);
const sign = choice("+", "-", "−", "–");
const comparison = choice(...comparisons);
const takesPoint = /!!?p?|rr?|ro|uo?|c[sf]?|f/i;
const takesCount = /k[hl]?|d[hl]?|e|i/i;
const takesBound = /min?|max/i;

const keyword = (word: string) => alias(new RegExp(word, "i"), word);
const commaSeparated = (item: RuleOrLiteral) => seq(item, repeat(seq(",", item)));

// A block takes any statement, so that one with no `end` yet is a small error, and is still indented.
const laterStatements = ($: Rules) => repeat(seq($._separator, optional($._statement)));
const statements = ($: Rules) => seq(optional($._statement), laterStatements($));
const body = ($: Rules) => seq(keyword("do"), statements($));

/** The `d` and the sides. `lead` makes a token of them and whatever has to come first. */
function die($: Rules, lead: (rest: RuleOrLiteral) => RuleOrLiteral) {
  return choice(
    lead(/d([0-9]+|%|f(\.[12])?)?|[sk][0-9]+/i),
    seq(lead(/[dsk]\(/i), $._expression, ")"),
    seq(lead(/d\{/i), commaSeparated($._faces), "}"),
  );
}

export default grammar({
  name: "dice",

  externals: ($) => [$._line_end],
  extras: ($) => [/[\s\p{Zs}\u00AD\u200B-\u200F\u2060\uFEFF]/u, $.comment, $.description],

  rules: {
    program: statements,
    _separator: ($) => choice($._line_end, ";"),

    _statement: ($) => choice($._statement_but_if, $.if_statement),
    _statement_but_if: ($) =>
      choice(
        choice($.dialect, $.formulas, $.order, $.input, $.definition, $.given, $.output),
        choice($.binding, $.variable, $.assignment, $.while_loop, $.for_loop),
      ),
    dialect: ($) => seq(keyword("dialect"), $.setting),
    order: ($) => seq(keyword("order"), commaSeparated($.setting)),
    input: ($) => seq(keyword("input"), $.name, "=", $._expression),
    definition: ($) => seq(keyword("def"), $.name, optional($.parameters), "=", $._expression),
    parameters: ($) => seq("(", commaSeparated($.name), ")"),
    given: ($) => seq(keyword("given"), $._expression),
    output: ($) => seq(optional($.label), $._expression),

    binding: ($) => seq(keyword("let"), $.name, "=", $._expression),
    variable: ($) => seq(keyword("var"), $.name, "=", $._expression),
    assignment: ($) => seq($.name, choice(":=", "+=", "-=", "−=", "–="), $._expression),
    while_loop: ($) => seq(keyword("while"), $._expression, body($), keyword("end")),
    for_loop: ($) => seq(keyword("for"), $.name, keyword("in"), $._operand, "..", $._operand, body($), keyword("end")),
    if_statement: ($) =>
      seq(keyword("if"), $._expression, body($), repeat($.else_if_arm), optional($.else_arm), keyword("end")),
    else_if_arm: ($) => seq(keyword("else"), keyword("if"), $._expression, body($)),
    // An `if` straight after the `else` goes on with the chain, and has no `end` of its own.
    else_arm: ($) => seq(keyword("else"), optional($._statement_but_if), laterStatements($)),

    // After a chat tool's `dialect` line, the rest of the file is only a list of tokens.
    formulas: ($) =>
      prec.right(
        seq(
          keyword("dialect"),
          alias(token(prec(1, /roll20|foundry|avrae/i)), $.setting),
          repeat(choice($._line_end, $._formula_token)),
        ),
      ),
    _formula_token: ($) =>
      choice(
        choice($.number, $.label, $.command, $.word, keyword("input"), keyword("let"), keyword("def")),
        alias(/@[_\p{XID_Start}](\p{XID_Continue}|\.\p{XID_Continue}|-\p{XID_Start})*|[@?]\{[^}\r\n]*\}/u, $.name),
        seq(choice(alias(/[0-9]*d([0-9]+|[%fc])/i, $.die), "}"), optional(alias($._formula_modifiers, $.modifier))),
        // These win over a description and a comment, which start alike and are longer.
        alias(token(prec(1, "[[")), "[["),
        alias(token.immediate(prec(1, /\/\/[0-9(]/)), "/"),
        choice("+", "-", "*", "/", "%", "**", "=", "==", "!=", "<", "<=", ">", ">=", ",", token(prec(-1, /\S/))),
      ),
    _formula_modifiers: () => token.immediate(prec(1, /[a-z!<>=][a-z0-9!<>=]*/i)),
    command: () => /[/!][a-zA-Z]+/,
    word: () => /\p{L}+/u,

    _expression: ($) => choice($.conditional, $.let_in, $.repetition, $._operand),
    conditional: ($) =>
      seq(keyword("if"), $._expression, keyword("then"), $._expression, keyword("else"), $._expression),
    let_in: ($) => seq($.binding, keyword("in"), $._expression),
    repetition: ($) => seq($.times, $._expression),

    _operand: ($) =>
      choice(
        choice($.number, $.boolean, $.text, $.name, $.extreme, $.term, $.group),
        choice($.call, $.table, $.map, $.block, $.parenthesized, $.unary, $.binary),
      ),
    block: ($) => seq(body($), keyword("end")),
    parenthesized: ($) => seq("(", $._expression, ")"),
    _touching_parenthesized: ($) => seq(token.immediate("("), $._expression, ")"),
    group: ($) => prec.right(seq("{", commaSeparated($._expression), "}", repeat($.modifier))),

    call: ($) =>
      choice(
        seq($.function, "(", commaSeparated(choice($._expression, $.test)), ")"),
        prec(1, seq($.name, token.immediate("("), commaSeparated($._expression), ")")),
      ),
    test: ($) => seq(choice("==", comparison), $._expression),
    map: ($) => seq(alias(/map/i, $.function), "(", $._expression, ",", $.name, "=>", $._expression, ")"),
    table: ($) => seq(alias(/table/i, $.function), "(", $._expression, repeat(seq(",", $.row)), optional(","), ")"),
    row: ($) => seq($._pattern, ":", $._expression),
    _pattern: ($) => choice($._whole, $.range, seq(choice("==", comparison), $._whole), $.text, keyword("else")),
    range: ($) => seq($._whole, "..", $._whole),
    _whole: ($) => seq(optional(sign), $.number),

    unary: ($) =>
      choice(
        prec(rank.not, seq(keyword("not"), $._operand)),
        prec(rank.sign, seq(sign, $._operand)),
      ),

    binary: ($) => {
      const infix = (...operators: RuleOrLiteral[]) => seq($._operand, choice(...operators), $._operand);
      return choice(
        prec.left(rank.or, infix(keyword("or"))),
        prec.left(rank.and, infix(keyword("and"))),
        prec.left(rank.compare, infix("==", comparison)),
        prec.left(rank.tally, infix(">>", "<<")),
        prec.left(rank.sum, infix("+", "-", "−", "–", "++", "--")),
        prec.left(rank.product, infix("*", "×", keyword("x"), "/", "÷", "/^", "%")),
        prec.left(rank.product, seq($._operand, alias($._touching_parenthesized, $.parenthesized))),
        prec.right(rank.power, infix("^", "**")),
      );
    },

    term: ($) =>
      prec.right(seq(choice($.die, seq($.parenthesized, alias($._touching_die, $.die))), repeat($.modifier))),
    die: ($) =>
      choice(
        die($, (rest) => token(seq(/[0-9]*/, rest))),
        /[BGW][0-9]+/,
        /([0-9]+[wW]|[0-9]*[tTдДкК])([0-9]+|%)/,
        seq(/[BGW]\(/, $._expression, ")"),
      ),
    _touching_die: ($) => die($, token.immediate),
    _faces: ($) => seq(choice($._whole, $.range), optional(seq(":", $.number))),

    // A modifier and its number are one token, so that the longest match tells `!>4` from `!>>4`.
    modifier: ($) =>
      choice(
        token.immediate(
          choice(
            seq(takesPoint, optional(unsigned)),
            seq(optional(takesPoint), comparison, signed),
            seq(takesCount, /[0-9]*/),
            seq(takesBound, signed),
            /[ei][0-9]+,[0-9]+|[dt]?aro|s[ad]?|ns|\((k[hl]?|d[hl])[0-9]*\)/i,
          ),
        ),
        seq(
          token.immediate(seq(choice(takesPoint, takesCount, takesBound, seq(optional(takesPoint), comparison)), "(")),
          $._expression,
          ")",
        ),
      ),

    function: () => new RegExp(functions.join("|"), "i"),
    extreme: () => /[LH]/i,
    times: () => /[0-9]+[#xX]/,
    number: () => unsigned,
    boolean: () => /true|false/i,
    // A text that is still being typed ends with its line.
    text: () => /"([^"\\\r\n]|\\[^\r\n])*"?/,
    name: () => /@[_\p{XID_Start}]\p{XID_Continue}*/u,
    label: () => /[_\p{XID_Start}][\p{XID_Continue} \t-]*:/u,
    setting: () => /[a-zA-Z][a-zA-Z0-9]*/,
    description: () => /\[[^\]]*\]/,
    comment: () => token(choice(/(#|\/\/)[^\r\n]*/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),
  },
});
