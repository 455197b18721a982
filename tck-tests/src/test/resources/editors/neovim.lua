-- Edits main.hed of the working folder as a user would, and prints what Neovim then holds.
local patience = 300000

local function say(what, text)
  io.stdout:write(what, ': ', text, '\n')
end

local function await(what, condition)
  assert(vim.wait(patience, condition, 10), 'there is no ' .. what)
end

local function put_cursor_on(word)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(word) > 0, 'there is no ' .. word)
end

local status
vim.lsp.config('heddle', { on_exit = function(code) status = code end })
vim.cmd.edit('main.hed')
local main = vim.api.nvim_get_current_buf()
await('diagnostic', function() return #vim.diagnostic.get(main) > 0 end)
local client = vim.lsp.get_clients({ name = 'heddle' })[1]

local function ask(method)
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local answer = assert(client:request_sync('textDocument/' .. method, params, patience, main))
  return assert(answer.result, vim.inspect(answer.err))
end

-- Neovim has turned the server's columns into bytes.
for _, each in ipairs(vim.diagnostic.get(main)) do
  local text = vim.api.nvim_buf_get_text(main, each.lnum, each.col, each.end_lnum, each.end_col, {})
  say('diagnostic', text[1] .. ': ' .. each.message)
end

put_cursor_on('scale')
await('token', function() return #(vim.lsp.semantic_tokens.get_at_pos() or {}) > 0 end)
say('token', vim.lsp.semantic_tokens.get_at_pos()[1].type)
say('hover', (ask('hover').contents.value:gsub('\n', '|')))
put_cursor_on('1)')
say('signature', ask('signatureHelp').signatures[1].label)

vim.api.nvim_buf_set_lines(main, 1, 1, true, { '𝑦=1' })
await('end of the diagnostic', function() return #vim.diagnostic.get(main) == 0 end)
say('symbols', ask('documentSymbol')[1].name)

vim.api.nvim_buf_set_lines(main, -1, -1, true, { 'linalg.solve_t' })
put_cursor_on('solve_t')
for _, item in ipairs(ask('completion')) do
  if vim.startswith(item.label, 'solve_t') then
    say('completion', item.label)
  end
end
vim.api.nvim_buf_set_lines(main, -2, -1, true, {})

put_cursor_on('scale')
local places
vim.lsp.buf.references(nil, { on_list = function(list) places = list.items end })
await('list of references', function() return places ~= nil end)
say('references', vim.iter(places):map(function(place)
  return ('%s:%d:%d'):format(vim.fs.basename(place.filename), place.lnum, place.col)
end):join(' '))

vim.lsp.buf.definition()
await('jump', function() return vim.api.nvim_get_current_buf() ~= main end)
local lib = vim.api.nvim_get_current_buf()
say('definition', vim.fn.expand('%:t') .. ': ' .. vim.fn.getline('.'):sub(vim.fn.col('.')))

vim.api.nvim_set_current_buf(main)
put_cursor_on('scale')
vim.lsp.buf.rename('grow')
await('rename', function() return vim.fn.search('grow', 'nw') > 0 end)
vim.lsp.buf.format({ timeout_ms = patience })
say('lib.hed', table.concat(vim.api.nvim_buf_get_lines(lib, 0, -1, true), '|'))
say('main.hed', table.concat(vim.api.nvim_buf_get_lines(main, 0, -1, true), '|'))

client:stop()
await('exit', function() return status ~= nil end)
say('exit status', status)
