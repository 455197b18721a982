// What a user does in VS Code's window, and what they see there.

const DEBUG_KEYS = {
  breakpoint: 'F9',
  start: 'F5',
  run: 'Control+F5',
  continue: 'F5',
  pause: 'F6',
  stop: 'Shift+F5',
  stepOver: 'F10',
  stepInto: 'F11',
  stepOut: 'Shift+F11',
};

export class Workbench {
  constructor(page) {
    this.page = page;
    this.keyboard = page.keyboard;
  }

  find(selector, text) {
    return this.page.locator(selector).filter({ hasText: text, visible: true }).first();
  }

  async shows(selector, text) {
    await this.find(selector, text).waitFor();
    console.log(`ok: ${selector} shows ${text ?? 'up'}`);
  }

  async lacks(selector) {
    await this.find(selector).waitFor({ state: 'hidden' });
    console.log(`ok: ${selector} is gone`);
  }

  async pick(text, choice) {
    await this.keyboard.press('F1');
    await this.page.locator('.quick-input-box input').fill(text);
    await this.find('.quick-input-list .monaco-list-row.focused', choice).waitFor();
    await this.keyboard.press('Enter');
    await this.find('.quick-input-widget').waitFor({ state: 'hidden' });
  }

  command(name) {
    return this.pick(`>${name}`, name);
  }

  press(action) {
    return this.keyboard.press(DEBUG_KEYS[action]);
  }

  async open(file) {
    await this.pick(file, file);
    await this.find('.tab.active', file).waitFor();
    await this.find(`.monaco-editor.focused[data-uri$="${file}"]`).waitFor();
  }

  goTo(line, column = 1) {
    return this.pick(`:${line}:${column}`, `line ${line}`);
  }

  /** Waits until the debugger's innermost frame is there. */
  pausedAt(name, line) {
    return this.shows('.debug-call-stack .monaco-list-row[data-index="0"]', new RegExp(`${name}.*\\.hed\\s*${line}:`));
  }

  variable(name, value) {
    return this.shows('.debug-variables .monaco-list-row', new RegExp(`^\\s*${name}\\s*=\\s*${value}\\s*$`));
  }

  async setVariable(name, value) {
    await this.find('.debug-variables .monaco-list-row', new RegExp(`^\\s*${name}\\s*=`))
      .locator('.value')
      .dblclick();
    await this.page.locator('.debug-variables input').fill(value);
    await this.keyboard.press('Enter');
    await this.variable(name, value);
  }

  async evaluate(code) {
    await this.command('Debug Console: Focus on Debug Console View');
    await this.keyboard.insertText(code);
    await this.keyboard.press('Enter');
  }
}
