-- Indents as `dice fmt` does, but from tokens alone, so that a program need not be finished.
--
-- A stack holds the blocks, tables and other brackets that are open, each with the level of its lines.
-- A line goes in one more if it continues a statement or a row, and back one if it closes something:
--
--   if d6 > 3 do          `do` opens a block
--     @x := if @y then 1
--       else 2            this `else` has a `then`, so it continues the statement
--   else                  this one has none, so it belongs to the block
--
-- `dice-indent.el` does the same for Emacs.

local M = {}

local function set(words)
  local members = {}
  for word in words:gmatch('%S+') do
    members[word] = true
  end
  return members
end

local joining_words = set('then in and or')
local header_words = set('if while for')
local leading_words = set('not let var def input given dialect order')

--- Tried in order. Words and symbols are told apart later, by their text.
local token_patterns = {
  { 'comment', '^#[^\n]*' },
  { 'comment', '^//[^\n]*' },
  { 'comment', '^/%*.-%*/' },
  { 'comment', '^/%*.*' },
  { 'comment', '^%[[^%]]*%]?' },
  { 'label', '^[%a_\128-\255][%w_\128-\255 \t-]*:' },
  { 'operand', '^"[^"\n]*"?' },
  { 'operand', '^@[%w_\128-\255]*' },
  { 'operand', '^d%%' },
  { 'operator', '^%d+#' },
  { 'operand', '^[%d!]+' },
  { 'table', '^table[ \t]*%(' },
  { 'word', '^[%a_\128-\255][%w_\128-\255]*' },
  { 'symbol', '^[(){};]' },
  { 'operator', '^.' },
}

--- The text without the spellings that make no difference to its indentation.
local function simplified(text)
  text = text:lower():gsub('\\[\\"]', '..'):gsub('\194\160', ' '):gsub('^[ \t]+', ''):gsub('\n[ \t]+', '\n')
  for _, operator in ipairs({ '−', '–', '×', '÷', '≠', '≤', '≥' }) do
    text = text:gsub(operator, '+')
  end
  return text
end

local function token_at(text, at)
  for _, entry in ipairs(token_patterns) do
    local token = text:match(entry[2], at)
    if token then
      return entry[1], token
    end
  end
end

---@class dice.Frame
---@field kind 'program'|'block'|'table'|'bracket'
---@field level integer
---@field expects 'statement'|'operand'|'operator' A table's rows are its statements.
---@field statement_level integer The level of the line on which the latest statement starts.
---@field thens integer How many wait for an `else`.
---@field has_header boolean Whether the statement has a word that takes `do`.

---@return dice.Frame
local function new_frame(kind, level)
  return { kind = kind, level = level, expects = 'statement', statement_level = level, thens = 0, has_header = false }
end

local function end_statement(frame)
  frame.expects, frame.thens, frame.has_header = 'statement', 0, false
end

local function continues(frame, token)
  return joining_words[token] or (token == 'else' and frame.thens > 0) or (token == 'do' and frame.has_header)
end

local function closes(frame, token)
  if frame.kind == 'bracket' or frame.kind == 'table' then
    return token == ')' or token == '}'
  end
  return frame.kind == 'block' and (token == 'end' or (token == 'else' and frame.thens == 0))
end

--- Whether the line break before a token ends a statement.
local function breaks_before(frame, token)
  if frame.kind == 'table' then
    return closes(frame, token) and frame.expects == 'operator'
  end
  return frame.expects == 'operator' and not continues(frame, token)
end

local function inner_level(frame)
  local is_continued = frame.kind ~= 'bracket' and frame.expects ~= 'statement'
  return frame.level + (is_continued and 1 or 0)
end

--- Updates the stack for a token on a line at `level`. `is_before_if` tells `else if` from a last `else`.
local function take(frames, kind, token, level, is_before_if)
  local frame = frames[#frames]
  if frame.expects == 'statement' then
    frame.statement_level = level
  end
  if closes(frame, token) then
    if token == 'else' and not is_before_if then
      end_statement(frame)
    else
      table.remove(frames)
      frames[#frames].expects = token == 'else' and 'operand' or 'operator'
    end
  elseif token == '(' or token == '{' then
    table.insert(frames, new_frame('bracket', frame.level + 1))
  elseif kind == 'table' then
    table.insert(frames, new_frame('table', level + 1))
  elseif token == 'do' then
    -- After a condition, which may run over several lines, the block belongs to the statement.
    table.insert(frames, new_frame('block', (frame.expects == 'operator' and frame.statement_level or level) + 1))
  elseif token == ';' or (token == ',' and frame.kind == 'table') then
    end_statement(frame)
  elseif token == 'then' or token == 'else' then
    frame.expects, frame.thens = 'operand', math.max(0, frame.thens + (token == 'then' and 1 or -1))
  elseif header_words[token] then
    frame.expects, frame.has_header = 'operand', true
  elseif kind == 'label' or kind == 'operator' or token == 'x' or joining_words[token] or leading_words[token] then
    frame.expects = 'operand'
  else
    frame.expects = 'operator'
  end
end

--- Whether a word after a space begins the loose words that `rollem` allows after a roll.
local function begins_description(frame, word)
  return frame.kind == 'program' and frame.expects == 'operator' and not continues(frame, word) and not word:find('^x')
end

--- The level of each line, but for those that start inside a comment.
local function levels_of(text)
  local frames, levels = { new_frame('program', 0) }, {}
  local at, line, level = 1, 1, 0
  -- Lines since the last token, whose level depends on whether the next one continues the statement.
  local waiting = { 1 }
  local function settle(token)
    local frame = frames[#frames]
    if frame.kind ~= 'bracket' and breaks_before(frame, token) then
      end_statement(frame)
    end
    level = inner_level(frame)
    for _, number in ipairs(waiting) do
      levels[number] = level
    end
    waiting = {}
  end

  while at <= #text do
    local kind, token = 'space', text:match('^%s', at)
    if not token then
      kind, token = token_at(text, at)
    end
    local before = text:sub(at - 1, at - 1)
    if token == '\n' then
      line = line + 1
      table.insert(waiting, line)
    elseif kind == 'comment' then
      line = line + select(2, token:gsub('\n', ''))
    elseif kind ~= 'space' then
      if #waiting > 0 then
        settle(token)
      end
      if before == '\n' and closes(frames[#frames], token) then
        level = frames[#frames].level - 1
        levels[line] = level
      end
      if kind == 'word' and before == ' ' and begins_description(frames[#frames], token) then
        token = text:match('^[^\n]*', at)
      else
        take(frames, kind, token, level, text:find('^[ \t]+if%f[^%w_]', at + #token))
      end
    end
    at = at + #token
  end
  settle('')
  return levels
end

--- Whether a program is in a chat tool's dialect, where each statement is one line.
local function has_formulas(text)
  local dialect = ('\n' .. text:lower()):match('\n[ \t]*dialect[ \t]+(%w+)')
  return dialect == 'roll20' or dialect == 'foundry' or dialect == 'avrae'
end

-- Indenting a range asks about each line in turn, and counts as one change.
local cache = {}

--- The indentation of a line of the current buffer, or -1 to leave it as it is.
function M.of_line(number)
  local buffer, tick = vim.api.nvim_get_current_buf(), vim.b.changedtick
  if buffer ~= cache.buffer or tick ~= cache.tick then
    local text = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), '\n')
    cache = { buffer = buffer, tick = tick, levels = levels_of(simplified(text)), is_flat = has_formulas(text) }
  end
  local level = cache.is_flat and 0 or cache.levels[number]
  return level and level * vim.fn.shiftwidth() or -1
end

return M
