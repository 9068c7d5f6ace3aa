; For Neovim. Helix does not fold.

[
  (while_loop) (for_loop) (if_statement) (else_if_arm) (else_arm) (block)
  (table) (definition) (output) (binding) (variable) (assignment)
] @fold
