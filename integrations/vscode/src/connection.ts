// The socket to a program that waits for a debugger.
import { connect, type Socket } from 'node:net';
import * as vscode from 'vscode';
import { SocketMessageReader, SocketMessageWriter } from 'vscode-languageclient/node';
import { SourcePaths } from './paths';

/** What GraalVM's server says of itself. It reports even an ordinary end as "Error: null". */
export const SERVER_NOTE = /^\[Graal DAP\] (?!Error: (?!null))/;

export interface DapMessage {
  seq?: number;
  type?: string;
  command?: string;
  event?: string;
  request_seq?: number;
  body?: { category?: string; output?: string };
}

export class Connection {
  readonly socket: Socket;
  private readonly writer: SocketMessageWriter;
  private readonly paths = new SourcePaths([
    ...(vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath),
    ...vscode.workspace.textDocuments.map((document) => document.uri.fsPath),
  ]);

  /** The debug protocol frames its messages as the language server's does. */
  constructor(port: number, receive: (message: DapMessage) => void) {
    this.socket = connect(port, '127.0.0.1');
    this.writer = new SocketMessageWriter(this.socket);
    new SocketMessageReader(this.socket).listen((message) => receive(this.paths.forEditor(message as DapMessage)));
  }

  /** A write fails only once the program has gone, and its end is reported in another way. */
  send(message: DapMessage): void {
    this.writer.write(this.paths.forHeddle(message) as DapMessage & { jsonrpc: string }).catch(() => {});
  }
}
