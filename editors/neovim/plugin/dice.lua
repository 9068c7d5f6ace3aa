vim.filetype.add({ extension = { dice = 'dice' } })

if vim.fn.has('nvim-0.11') == 1 then
  vim.lsp.enable('dice')
else
  vim.notify('The dice language server needs Neovim 0.11 or later.', vim.log.levels.WARN)
end

-- The grammar's captures have Helix's names. Neovim falls back on their first parts, which fails for these.
for capture, group in pairs({
  special = 'Special',
  ['constant.numeric'] = '@number',
  ['constant.builtin.boolean'] = '@boolean',
}) do
  vim.api.nvim_set_hl(0, '@' .. capture .. '.dice', { link = group, default = true })
end
