-- Drives a real server through this plugin, once `install` has added the grammar:
--   DICE=/path/to/dice PROGRAMS=/path/to/programs nvim --clean --headless -l editors/neovim/test/end_to_end.lua

local dice = assert(vim.env.DICE, 'set DICE to the path of a dice binary')
local timeout_ms = 20000

vim.opt.runtimepath:prepend(vim.fn.fnamemodify(arg[0], ':p:h:h'))
vim.opt.runtimepath:append(vim.fn.stdpath('data') .. '/site')
vim.cmd.runtime('plugin/dice.lua')
vim.lsp.config('dice', { cmd = { dice, 'lsp' } })
vim.o.swapfile = false
vim.o.showmode = false

local function wait_for(what, condition)
  assert(vim.wait(timeout_ms, condition, 10), 'timed out waiting for ' .. what)
end

local function expect(actual, expected)
  assert(vim.deep_equal(actual, expected), ('expected %s, got %s'):format(vim.inspect(expected), vim.inspect(actual)))
end

local function client()
  return vim.lsp.get_clients({ bufnr = 0, name = 'dice' })[1]
end

local function open(extension, lines)
  local path = vim.fn.tempname() .. extension
  vim.fn.writefile(lines, path)
  vim.cmd.edit({ path, bang = true })
  wait_for('the server to attach', client)
end

local function request_at(method, line, character)
  local params = {
    textDocument = vim.lsp.util.make_text_document_params(0),
    position = { line = line, character = character },
  }
  local response = assert(client():request_sync(method, params, timeout_ms, 0))
  return assert(response.result, method .. ' gave ' .. vim.inspect(response))
end

local function wait_for_diagnostics(count)
  wait_for(count .. ' diagnostics', function()
    return #vim.diagnostic.get(0) == count
  end)
  return vim.diagnostic.get(0)
end

local function check(name, body)
  body()
  io.stdout:write('ok: ', name, '\n')
end

check('a diagnostic, and the quick fix that clears it', function()
  open('.dice', { '4d6 kh3' })
  local diagnostic = wait_for_diagnostics(1)[1]
  expect(diagnostic.code, 'misplaced-modifier')
  expect(diagnostic.severity, vim.diagnostic.severity.ERROR)

  vim.api.nvim_win_set_cursor(0, { 1, diagnostic.col })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:lower():find('remove the space', 1, true) ~= nil
    end,
  })
  wait_for_diagnostics(0)
  expect(vim.api.nvim_buf_get_lines(0, 0, -1, true), { '4d6kh3' })
end)

check('odds on hover', function()
  open('.dice', { '3d6' })
  local text = request_at('textDocument/hover', 0, 1).contents.value
  assert(text:find('mean 10.5', 1, true), text)
end)

check('modifiers as completions', function()
  open('.dice', { '4d6' })
  local result = request_at('textDocument/completion', 0, 3)
  local labels = vim.tbl_map(function(item)
    return item.label
  end, result.items or result)
  assert(vim.list_contains(labels, 'kh'), vim.inspect(labels))
end)

check('a diagnostic in Markdown, in the right column after an emoji', function()
  local before = '🎲 Roll `dice: 1d8 + '
  open('.md', { '# Notes', '', before .. '@missing` now.' })
  local diagnostic = wait_for_diagnostics(1)[1]
  expect({ diagnostic.lnum, diagnostic.col }, { 2, #before })
end)

check('a buffer with no name', function()
  vim.cmd.enew({ bang = true })
  local buffers = #vim.api.nvim_list_bufs()
  vim.api.nvim_buf_set_lines(0, 0, -1, true, { 'd6+' })
  vim.bo.filetype = 'dice'
  wait_for_diagnostics(1)
  expect(#vim.api.nvim_list_bufs(), buffers)
end)

check('hints that follow the dialect', function()
  open('.dice', { '3d8>12' })
  vim.lsp.inlay_hint.enable(true, { bufnr = 0 })
  local function wait_for_hint(words)
    wait_for('a hint of ' .. words, function()
      vim.cmd.redraw({ bang = true })
      local drawn = vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true, type = 'virt_text' })
      return vim.inspect(drawn):find(words, 1, true) ~= nil
    end)
  end
  local function set_dialect(dialect)
    client().settings = { dice = { dialect = dialect } }
    client():notify('workspace/didChangeConfiguration', { settings = vim.NIL })
  end
  wait_for_hint('mean 0')
  set_dialect('rollem')
  wait_for_hint('% true')
  set_dialect(nil)
  wait_for_hint('mean 0')
end)

check('a change of dialect', function()
  open('.dice', { '1d20 stealth' })
  wait_for_diagnostics(1)
  client():notify('workspace/didChangeConfiguration', { settings = { dice = { dialect = 'rollem' } } })
  wait_for_diagnostics(0)
end)

-- The rest needs no server.
vim.lsp.enable('dice', false)

local programs = vim.fn.glob(assert(vim.env.PROGRAMS, 'set PROGRAMS to a folder of programs') .. '/*.dice', true, true)
assert(#programs > 0, 'there are no programs')

local function scratch(lines)
  vim.cmd.enew({ bang = true })
  vim.api.nvim_buf_set_lines(0, 0, -1, true, lines)
  vim.bo.filetype = 'dice'
end

local function buffer_lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

check('indentation as the formatter gives it', function()
  for _, path in ipairs(programs) do
    local original = vim.fn.readfile(path)
    scratch(vim.tbl_map(vim.trim, original))
    vim.cmd('silent normal! gg=G')
    expect(buffer_lines(), original)
  end
end)

check('indentation while a program is typed', function()
  -- Until the next line is typed, nothing tells that a comment lies inside a statement.
  local function code(line)
    return (line:gsub('^ *//', '//'))
  end
  for _, path in ipairs(programs) do
    local original = vim.fn.readfile(path)
    scratch({})
    vim.api.nvim_feedkeys('i' .. table.concat(vim.tbl_map(vim.trim, original), '\r') .. '\r\27dd', 'ntx', true)
    expect(vim.tbl_map(code, buffer_lines()), vim.tbl_map(code, original))
  end
end)

check('the inside of a comment keeps its indentation', function()
  local lines = { 'if true do', '  /* do', '       ( */', '  @x := d6 [do', ' end]', 'end' }
  scratch(lines)
  vim.cmd('silent normal! gg=G')
  expect(buffer_lines(), lines)
end)

check('folds and colours from the grammar', function()
  scratch({ 'var @x = 0', 'while d6 > 1 do', '  @x += table(d6,', '    else: 1,', '  )', 'end', 'x: @x' })
  vim.wo.foldmethod = 'expr'
  wait_for('the folds', function()
    return vim.deep_equal(vim.tbl_map(vim.fn.foldlevel, vim.fn.range(1, 7)), { 0, 1, 2, 2, 2, 1, 0 })
  end)
  expect(vim.treesitter.get_captures_at_pos(0, 1, 0)[1].capture, 'keyword.control.repeat')
end)
