vim.bo.commentstring = '// %s'
vim.bo.expandtab = true
vim.bo.shiftwidth = 2
vim.b.undo_ftplugin = 'setlocal commentstring< expandtab< shiftwidth<'

-- The grammar is there only once `install` has compiled it.
if vim.fn.has('nvim-0.11') == 1 and vim.treesitter.language.add('dice') then
  vim.treesitter.start()
  vim.wo[0][0].foldexpr = 'v:lua.vim.treesitter.foldexpr()'
  vim.b.undo_ftplugin = vim.b.undo_ftplugin .. ' foldexpr< | call v:lua.vim.treesitter.stop()'
end
