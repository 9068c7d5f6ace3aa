; Capture names follow Helix. Where two patterns match one node, the later wins.

(comment) @comment
(description) @string
(number) @constant.numeric
(setting) @constant.builtin
(label) @label
[(die) (extreme)] @type
(modifier) @special
(function) @function.builtin
(times) @keyword.control.repeat

(name) @variable
(parameters (name) @variable.parameter)
(definition (name) @function . (parameters))
(call . (name) @function)

["dialect" "order"] @keyword.directive
["input" "let" "def" "in"] @keyword
["if" "then" "else"] @keyword.control.conditional
["and" "or" "not"] @keyword.operator

[
  "+" "-" "−" "–" "++" "--" "*" "×" "x" "/" "÷" "/^" "%" "^" "**"
  "=" "==" "!=" "<>" "≠" "<" "<=" "≤" ">" ">=" "≥" ">>" "<<"
] @operator

["," ";"] @punctuation.delimiter
(parenthesized ["(" ")"] @punctuation.bracket)
(parameters ["(" ")"] @punctuation.bracket)
(call ["(" ")"] @punctuation.bracket)
(group ["{" "}"] @punctuation.bracket)
