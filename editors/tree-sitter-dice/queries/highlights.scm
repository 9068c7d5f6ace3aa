; Capture names follow Helix. Where two patterns match one node, the later wins.

(comment) @comment
[(description) (text)] @string
(number) @constant.numeric
(boolean) @constant.builtin.boolean
(setting) @constant.builtin
(label) @label
[(die) (extreme)] @type
(modifier) @special
(function) @function.builtin
(times) @keyword.control.repeat

(name) @variable
(parameters (name) @variable.parameter)
(map (name) @variable.parameter . "=>")
(definition (name) @function . (parameters))
(call . (name) @function)

["dialect" "order" (command)] @keyword.directive
["input" "let" "var" "def" "in"] @keyword
["do" "end" "given"] @keyword.control
["while" "for"] @keyword.control.repeat
["if" "then" "else"] @keyword.control.conditional
["and" "or" "not"] @keyword.operator

[
  "+" "-" "−" "–" "++" "--" "*" "×" "x" "/" "÷" "/^" "%" "^" "**"
  "=" "==" "!=" "<>" "≠" "<" "<=" "≤" ">" ">=" "≥" ">>" "<<"
  ":=" "+=" "-=" "−=" "–=" ".." "=>"
] @operator

["," ";" ":"] @punctuation.delimiter
(parenthesized ["(" ")"] @punctuation.bracket)
(parameters ["(" ")"] @punctuation.bracket)
(call ["(" ")"] @punctuation.bracket)
(table ["(" ")"] @punctuation.bracket)
(map ["(" ")"] @punctuation.bracket)
(group ["{" "}"] @punctuation.bracket)
