vim.filetype.add({ extension = { dice = 'dice' } })

if vim.fn.has('nvim-0.11') == 1 then
  vim.lsp.enable('dice')
else
  vim.notify('The dice language server needs Neovim 0.11 or later.', vim.log.levels.WARN)
end
