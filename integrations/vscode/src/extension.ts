// Starts the language server, and tells VS Code how to debug a program.
import * as vscode from 'vscode';
import { LanguageClient } from 'vscode-languageclient/node';
import { AttachAdapter } from './attach';
import { LaunchAdapter } from './launch';

const DEFAULT_PORT = 4711;

// biome-ignore lint/suspicious/noTemplateCurlyInString: VS Code fills it in.
const ACTIVE_FILE = '${file}';

const log = vscode.window.createOutputChannel('Heddle');
let client: LanguageClient | undefined;
let lastStart = Promise.resolve();

function heddle(): string {
  return vscode.workspace.getConfiguration('heddle').get('path', 'heddle');
}

async function startServer(): Promise<void> {
  client = new LanguageClient(
    'heddle',
    'Heddle',
    { command: heddle(), args: ['lsp'] },
    { documentSelector: ['file', 'untitled'].map((scheme) => ({ scheme, language: 'heddle' })), outputChannel: log },
  );
  await client.start().catch(() => void offerSetting());
}

async function stopServer(): Promise<void> {
  if (client?.isRunning()) await client.dispose();
}

/** One at a time, since a server that is still starting cannot be stopped. */
function restartServer(): void {
  lastStart = lastStart.then(stopServer).then(startServer, startServer);
}

async function offerSetting(): Promise<void> {
  const sentence = `"${heddle()} lsp" did not start. Set heddle.path to the full path of the heddle script.`;
  if (await vscode.window.showErrorMessage(sentence, 'Open the Setting')) {
    await vscode.commands.executeCommand('workbench.action.openSettings', 'heddle.path');
  }
}

/** Without a launch.json, F5 runs the file in the editor. */
function complete(configuration: vscode.DebugConfiguration): vscode.DebugConfiguration {
  return configuration.type
    ? configuration
    : { ...configuration, name: 'Run this file', type: 'heddle', request: 'launch', program: ACTIVE_FILE };
}

function adapter({ configuration, workspaceFolder }: vscode.DebugSession): vscode.DebugAdapterDescriptor {
  const { request, port = DEFAULT_PORT, program } = configuration;
  if (request === 'attach') return new vscode.DebugAdapterInlineImplementation(new AttachAdapter(port));
  if (typeof program !== 'string') throw new Error('A launch configuration needs a "program".');
  const launch = new LaunchAdapter(heddle(), { ...configuration, program }, workspaceFolder?.uri.fsPath);
  return new vscode.DebugAdapterInlineImplementation(launch);
}

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    log,
    vscode.debug.registerDebugConfigurationProvider('heddle', {
      resolveDebugConfiguration: (_, configuration) => complete(configuration),
    }),
    vscode.debug.registerDebugAdapterDescriptorFactory('heddle', { createDebugAdapterDescriptor: adapter }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('heddle.path')) restartServer();
    }),
  );
  restartServer();
}

export function deactivate(): Promise<void> {
  return stopServer();
}
