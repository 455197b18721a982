// Installs target/heddle.vsix in code-server, and uses it through Chromium. Both must be on the PATH.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { Workbench } from './workbench.mjs';

const PATIENCE = 300_000;
const PROGRAM = `fn start(n) {
    count = n + 1
    return arange(count)
}
kernel double[i](rw x) {
    old = x[i]
    x[i] = 2 * old
}
a=start(2)
double(a)
print(f"😀 {a}",oops)
`;

const near = (path) => fileURLToPath(new URL(path, import.meta.url));
const which = (program) => execFileSync('which', [program]).toString().trim();
const heddle = process.env.HEDDLE ?? near('../../../heddle');
const home = mkdtempSync(join(tmpdir(), 'heddle-vscode-'));
const folder = join(home, "it's a folder é");
const children = [];

// code-server may need a newer Node.js than this script, and conda puts that beside it.
// Without a gallery, it asks no other machine about extensions.
const env = { ...process.env, PATH: `${dirname(which('code-server'))}:${process.env.PATH}`, EXTENSIONS_GALLERY: '{}' };

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** In a process group of its own, so that its children can be ended with it. */
function start(program, words) {
  children.push(spawn(program, words, { env, detached: true, stdio: ['ignore', 'pipe', 'inherit'] }));
  return children.at(-1);
}

/** The first group of the pattern, once a line of the process's output has it. */
function awaitLine(child, pattern) {
  return new Promise((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => pattern.test(line) && resolve(pattern.exec(line)[1]));
    child.on('exit', () => reject(new Error(`it ended without ${pattern}`)));
  });
}

async function debugWith(code, configuration) {
  write(
    join(folder, '.vscode/launch.json'),
    JSON.stringify({ configurations: [{ type: 'heddle', ...configuration }] }),
  );
  await code.shows('.start-debug-action-item', configuration.name);
  await code.press('start');
}

async function edits(code) {
  await code.open('main.hed');
  await code.shows('.squiggly-error');
  const style = (word) => code.find('.view-line span span', word).getAttribute('class');
  assert.notEqual(await style(/^kernel$/), await style(/^2$/));
  await code.goTo(11, 18);
  await code.command('Show or Focus Hover');
  await code.shows('.monaco-hover', '`oops` is not defined');
  await code.goTo(3, 14);
  await code.command('Show or Focus Hover');
  await code.shows('.monaco-hover', /arange\(.*dtype/);
  await code.goTo(11, 17);
  await code.keyboard.press('Shift+End');
  await code.keyboard.type('cumsu');
  await code.shows('.suggest-widget', 'cumsum');
  await code.keyboard.press('Tab');
  await code.keyboard.type('(');
  await code.shows('.parameter-hints-widget', 'cumsum(a, axis?)');
  await code.keyboard.type('a))');
  await code.lacks('.squiggly-error');
  await code.goTo(10, 2);
  await code.keyboard.press('F2');
  await code.page.locator('.rename-input').fill('twice');
  await code.keyboard.press('Enter');
  await code.shows('.view-line', 'kernel twice[i]');
  await code.command('Format Document');
  await code.shows('.view-line', 'a = start(2)');
}

async function debugs(code) {
  for (const line of [9, 7]) {
    await code.goTo(line);
    await code.press('breakpoint');
  }
  await code.press('start');
  await code.pausedAt('', 9);
  await code.press('stepInto');
  await code.pausedAt('start', 2);
  await code.press('stepOver');
  await code.pausedAt('start', 3);
  await code.variable('count', '3');
  await code.setVariable('count', '4');
  await code.press('stepOut');
  await code.pausedAt('', '(9|10)');

  await code.press('continue');
  await code.pausedAt('twice', 7);
  await code.variable('old', '0');
  await code.press('stepOver');
  await code.variable('i', '1');
  await code.pausedAt('twice', 6);
  await code.press('stepOver');
  await code.variable('old', '1');
  await code.setVariable('old', '50');
  await code.evaluate('old * 100 + len(x)');
  await code.shows('.repl', '5004');
  await code.page.screenshot({ path: near('../target/debugging.png') });
  await code.command('Remove All Breakpoints');
  await code.press('continue');
  await code.shows('.repl', '😀 [0, 100, 4, 6] [0, 100, 104, 110]');
  await code.lacks('.debug-toolbar');
}

async function reportsAnError(code) {
  await code.open('shift.hed');
  await code.goTo(1);
  await code.press('breakpoint');
  await code.shows('.debug-breakpoints', 'shift.hed');
  await code.open('fails.hed');
  await code
    .find('.debug-breakpoints .monaco-list-row', 'Uncaught Exceptions')
    .locator('input, .monaco-checkbox')
    .click();
  await code.press('start');
  await code.pausedAt('shift.hed', 1);
  await code.press('continue');
  await code.pausedAt('shift', 3);
  await code.variable('i', '4');
  await code.press('stop');
  await code.lacks('.debug-toolbar');
  await code.open('fails.hed');
  await code.press('run');
  await code.shows('.repl', 'shift.hed:3:5: error: index 5 is out of bounds');
  await code.lacks('.debug-toolbar');
}

async function pausesAndStops(code) {
  const program = join(folder, 'endless.hed');
  await debugWith(code, { name: 'Endless', request: 'launch', program, args: ['a "b"'], stopOnEntry: true });
  await code.pausedAt('', 1);
  await code.press('continue');
  await code.shows('.repl', 'given a "b"');
  await code.press('pause');
  await code.pausedAt('', 2);
  await code.press('stop');
  await code.lacks('.debug-toolbar');
  assert.ok(
    !execFileSync('ps', ['-eww', '-o', 'args']).toString().includes('endless.hed a "b"'),
    'the program still runs',
  );
}

async function explainsAWrongOption(code) {
  await debugWith(code, { name: 'Wrong', request: 'launch', program: 'main.hed', options: ['--bakend=cpu'] });
  await code.shows('.monaco-dialog-box', 'did you mean --backend?');
  await code.keyboard.press('Escape');
}

async function attaches(code) {
  const program = start(heddle, ['--dap=127.0.0.1:0', join(folder, 'main.hed')]);
  const ended = once(program, 'exit');
  const port = Number(await awaitLine(program, /listening on .*:(\d+)/));
  await debugWith(code, { name: 'Attach', request: 'attach', port });
  await code.pausedAt('', '\\d+');
  await code.press('continue');
  await code.shows('.repl', '😀 [0, 2, 4] [0, 2, 6]');
  await code.lacks('.debug-toolbar');
  assert.deepEqual(await ended, [0, null]);
  await code.press('start');
  await code.shows('.monaco-dialog-box', `Nothing waits for a debugger at port ${port}`);
  await code.keyboard.press('Escape');
}

async function explainsAWrongPath(code) {
  write(join(folder, '.vscode/settings.json'), JSON.stringify({ 'heddle.path': join(home, 'nowhere') }));
  await code.shows('.notifications-toasts', 'Set heddle.path');
}

// Heddle and the editor then know each file by different paths.
mkdirSync(join(home, 'real'));
symlinkSync('real', folder);
write(join(folder, 'main.hed'), PROGRAM);
write(join(folder, 'fails.hed'), 'import "shift.hed"\nshift(zeros(5))\n');
write(join(folder, 'shift.hed'), 'unused = 0\nkernel shift[i](write y) {\n    y[i + 1] = 1\n}\n');
write(join(folder, 'endless.hed'), 'print("given", args[0])\nwhile true { n = 1 }\n');
write(join(home, 'config.yaml'), 'auth: none\n');
write(
  join(home, 'data/User/settings.json'),
  JSON.stringify({
    'heddle.path': heddle,
    'chat.disableAIFeatures': true,
    'telemetry.telemetryLevel': 'off',
    'workbench.secondarySideBar.defaultVisibility': 'hidden',
    'workbench.startupEditor': 'none',
  }),
);
// The first start may build Heddle, and prepare its class archives.
for (const jit of ['--no-jit', '--jit']) execFileSync(heddle, [jit, '-e', 'none']);
const own = ['--config', join(home, 'config.yaml'), '--user-data-dir', join(home, 'data')];
execFileSync('code-server', [...own, '--install-extension', near('../target/heddle.vsix')], { env });

const browser = await chromium.launch({ executablePath: which('chromium') });
const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
try {
  const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-workspace-trust'];
  const server = start('code-server', [...own, ...quiet, '--bind-addr', '127.0.0.1:0']);
  page.setDefaultTimeout(PATIENCE);
  await page.goto(`${await awaitLine(server, /listening on (http\S+)/)}?folder=${encodeURIComponent(folder)}`);
  const code = new Workbench(page);
  await code.shows('.explorer-folders-view', 'main.hed');
  for (const step of [
    edits,
    debugs,
    reportsAnError,
    pausesAndStops,
    explainsAWrongOption,
    attaches,
    explainsAWrongPath,
  ]) {
    await step(code);
  }
  console.log('passed');
} catch (error) {
  await page.screenshot({ path: near('../target/failure.png') });
  throw error;
} finally {
  await browser.close();
  for (const child of children.filter((each) => each.exitCode === null)) process.kill(-child.pid, 'SIGKILL');
  rmSync(home, { recursive: true, force: true, maxRetries: 10 });
}
