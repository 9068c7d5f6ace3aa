if vim.b.did_indent then
  return
end
vim.b.did_indent = true

vim.bo.indentexpr = "v:lua.require'dice.indent'.of_line(v:lnum)"
-- A line is indented again on Enter, when it is known whether its first word began a label.
vim.bo.indentkeys = 'o,O,!^F,*<Return>,0),0},0=~end,0=~else,0=~then'
vim.b.undo_indent = 'setlocal indentexpr< indentkeys<'
