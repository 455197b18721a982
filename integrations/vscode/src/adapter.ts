// What launching and attaching share: passing messages on, and answering for a program that has gone.
import * as vscode from 'vscode';
import { Connection, type DapMessage } from './connection';

export function endsSession(request: DapMessage): boolean {
  return request.command === 'disconnect' || request.command === 'terminate';
}

export abstract class Adapter implements vscode.DebugAdapter {
  private readonly toEditor = new vscode.EventEmitter<vscode.DebugProtocolMessage>();
  readonly onDidSendMessage = this.toEditor.event;

  /** The requests that have no answer yet, by their number. */
  private readonly pending = new Map<number | undefined, DapMessage>();

  protected connection?: Connection;
  private whyEnded?: string;

  abstract dispose(): void;

  /** Whether the editor should get this message of the server's. */
  protected abstract passes(message: DapMessage): boolean;

  handleMessage(message: DapMessage): void {
    if (message.type === 'request') this.pending.set(message.seq, message);
    if (this.whyEnded === undefined) {
      this.forward(message);
    } else {
      this.answerPending();
    }
  }

  protected forward(message: DapMessage): void {
    this.connection?.send(message);
  }

  protected connect(port: number): Connection {
    this.connection = new Connection(port, (message) => this.receive(message));
    for (const request of this.pending.values()) this.forward(request);
    return this.connection;
  }

  /** If the first request is still open, VS Code shows the reason as why the session did not start. */
  protected end(reason: string): void {
    this.whyEnded = reason;
    this.answerPending();
    this.event('terminated', {});
  }

  protected event(event: string, body: object): void {
    this.toEditor.fire({ type: 'event', seq: 0, event, body });
  }

  /**
   * GraalVM's server may send "initialized" before its answer to "initialize". VS Code would then not
   * know its capabilities yet, and would leave out the exception breakpoints.
   */
  private receive(message: DapMessage): void {
    if (message.type === 'response') this.pending.delete(message.request_seq);
    if (message.event !== 'initialized' && this.passes(message)) this.toEditor.fire(message);
    if (message.type === 'response' && message.command === 'initialize') this.event('initialized', {});
  }

  private answerPending(): void {
    for (const request of this.pending.values()) {
      const outcome = { success: endsSession(request), message: this.whyEnded };
      this.toEditor.fire({ type: 'response', seq: 0, request_seq: request.seq, command: request.command, ...outcome });
    }
    this.pending.clear();
  }
}
