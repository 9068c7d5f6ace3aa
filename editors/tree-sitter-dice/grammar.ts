// A grammar for colouring. It accepts more than the compiler does, which has the last word.

type Rules = GrammarSymbols<string>;

const rank = { or: 1, and: 2, not: 3, compare: 4, tally: 5, sum: 6, product: 7, sign: 8, power: 9 };

const comparisons = ["=", "!=", "<>", "<", ">", "<=", ">=", "≠", "≤", "≥"];
const functions = [
  ...["floor", "ceil", "round", "abs", "sign", "sqrt", "pow", "exp", "log", "sin", "cos", "tan"],
  ...["min", "max", "sum", "count", "highest", "lowest", "nth", "repeat"],
];

const unsigned = /[0-9]+(\.[0-9]+)?/;
const signed = seq(optional(/[-−–]/), unsigned);
const comparison = choice(...comparisons);
const takesPoint = /!!?p?|rr?|ro|uo?|c[sf]?|f/i;
const takesCount = /k[hl]?|d[hl]?|e|i/i;
const takesBound = /min?|max/i;

const keyword = (word: string) => alias(new RegExp(word, "i"), word);
const commaSeparated = (item: RuleOrLiteral) => seq(item, repeat(seq(",", item)));

/** The `d` and the sides. `lead` makes a token of them and whatever has to come first. */
function die($: Rules, lead: (rest: RuleOrLiteral) => RuleOrLiteral) {
  return choice(
    lead(/d([0-9]+|%|f(\.[12])?)?|[sk][0-9]+/i),
    seq(lead(/[dsk]\(/i), $._expression, ")"),
    seq(lead(/d\{/i), commaSeparated(seq(optional(choice("+", "-")), $.number)), "}"),
  );
}

export default grammar({
  name: "dice",

  externals: ($) => [$._line_end],
  extras: ($) => [/[\s\p{Zs}\u00AD\u200B-\u200F\u2060\uFEFF]/u, $.comment, $.description],

  rules: {
    program: ($) => seq(repeat(seq(optional($._statement), choice($._line_end, ";"))), optional($._statement)),

    _statement: ($) => choice($.dialect, $.order, $.input, $.binding, $.definition, $.output),
    dialect: ($) => seq(keyword("dialect"), $.setting),
    order: ($) => seq(keyword("order"), commaSeparated($.setting)),
    input: ($) => seq(keyword("input"), $.name, "=", $._expression),
    binding: ($) => seq(keyword("let"), $.name, "=", $._expression),
    definition: ($) => seq(keyword("def"), $.name, optional($.parameters), "=", $._expression),
    parameters: ($) => seq("(", commaSeparated($.name), ")"),
    output: ($) => seq(optional($.label), $._expression),

    _expression: ($) => choice($.conditional, $.let_in, $.repetition, $._operand),
    conditional: ($) =>
      seq(keyword("if"), $._expression, keyword("then"), $._expression, keyword("else"), $._expression),
    let_in: ($) => seq($.binding, keyword("in"), $._expression),
    repetition: ($) => seq($.times, $._expression),

    _operand: ($) =>
      choice($.number, $.name, $.extreme, $.term, $.group, $.call, $.parenthesized, $.unary, $.binary),
    parenthesized: ($) => seq("(", $._expression, ")"),
    _touching_parenthesized: ($) => seq(token.immediate("("), $._expression, ")"),
    group: ($) => prec.right(seq("{", commaSeparated($._expression), "}", repeat($.modifier))),

    call: ($) =>
      choice(
        seq($.function, "(", commaSeparated(choice($._expression, $.test)), ")"),
        prec(1, seq($.name, token.immediate("("), commaSeparated($._expression), ")")),
      ),
    test: ($) => seq(choice("==", comparison), $._expression),

    unary: ($) =>
      choice(
        prec(rank.not, seq(keyword("not"), $._operand)),
        prec(rank.sign, seq(choice("+", "-", "−", "–"), $._operand)),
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
        seq(/[BGW]\(/, $._expression, ")"),
      ),
    _touching_die: ($) => die($, token.immediate),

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
    name: () => /@[_\p{XID_Start}]\p{XID_Continue}*/u,
    label: () => /[_\p{XID_Start}][\p{XID_Continue} \t-]*:/u,
    setting: () => /[a-zA-Z][a-zA-Z0-9]*/,
    description: () => /\[[^\]]*\]/,
    comment: () => token(choice(/(#|\/\/)[^\r\n]*/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),
  },
});
