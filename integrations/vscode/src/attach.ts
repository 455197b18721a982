// Debugs a program that someone else has started.
import { Adapter } from './adapter';
import { type DapMessage, SERVER_NOTE } from './connection';

export class AttachAdapter extends Adapter {
  constructor(port: number) {
    super();
    let reason = `Nothing waits for a debugger at port ${port}. Start the program with "heddle --dap=${port}".`;
    this.connect(port)
      .socket.on('connect', () => {
        reason = 'The program has ended.';
      })
      .on('close', () => this.end(reason));
  }

  protected passes(message: DapMessage): boolean {
    return message.event !== 'output' || !SERVER_NOTE.test(message.body?.output ?? '');
  }

  dispose(): void {
    this.connection?.socket.end();
  }
}
