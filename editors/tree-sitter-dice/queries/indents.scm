; For Helix. Nodes that start on one line indent only once, so a statement adds nothing to its bracket.

[
  (while_loop) (for_loop) (if_statement) (block)
  (parenthesized) (parameters) (call) (table) (map) (group) (die)
  (binding) (variable) (assignment) (definition) (given) (output)
] @indent

["end" ")" "}"] @outdent
(else_if_arm "else" @outdent)
(else_arm "else" @outdent)
