--- Neovim calls a buffer with no name `file://`, and takes that for the folder `/` when it comes back.
---@type lsp.Handler
local function publish_diagnostics(err, params, context)
  if params.uri ~= 'file://' then
    return vim.lsp.handlers[context.method](err, params, context)
  end
  -- The server counts columns in bytes for Neovim, so they need no conversion.
  local diagnostics = vim.tbl_map(function(found)
    return {
      lnum = found.range.start.line,
      col = found.range.start.character,
      end_lnum = found.range['end'].line,
      end_col = found.range['end'].character,
      severity = found.severity,
      message = found.message,
      source = found.source,
      code = found.code,
    }
  end, params.diagnostics)
  for buffer in pairs(vim.lsp.get_client_by_id(context.client_id).attached_buffers) do
    if vim.api.nvim_buf_get_name(buffer) == '' then
      vim.diagnostic.set(vim.lsp.diagnostic.get_namespace(context.client_id), buffer, diagnostics)
    end
  end
end

--- Neovim's own handler leaves the old hints on screen if it redraws before the new ones come.
---@type lsp.Handler
local function refresh_hints(_, _, context)
  for buffer in pairs(vim.lsp.get_client_by_id(context.client_id).attached_buffers) do
    if vim.lsp.inlay_hint.is_enabled({ bufnr = buffer }) then
      vim.lsp.inlay_hint.enable(false, { bufnr = buffer })
      vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    end
  end
  return vim.NIL
end

---@type vim.lsp.Config
return {
  cmd = { 'dice', 'lsp' },
  filetypes = { 'dice', 'markdown' },
  -- Neovim sends these as soon as the server has started.
  settings = { dice = { dialect = 'standard' } },
  handlers = {
    ['textDocument/publishDiagnostics'] = publish_diagnostics,
    ['workspace/inlayHint/refresh'] = refresh_hints,
  },
}
