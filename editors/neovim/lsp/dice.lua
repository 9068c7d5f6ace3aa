---@type vim.lsp.Config
return {
  cmd = { 'dice', 'lsp' },
  filetypes = { 'dice', 'markdown' },
  -- Neovim sends these as soon as the server has started.
  settings = { dice = { dialect = 'standard' } },
}
