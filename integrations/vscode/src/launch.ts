// Runs a program with --dap, and debugs it.
import { type ChildProcess, spawn } from 'node:child_process';
import { dirname, relative, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Adapter, endsSession } from './adapter';
import { type DapMessage, SERVER_NOTE } from './connection';

const LISTENING = /^\[Graal DAP\] .*listening on .*:(\d+)/;
const JAVA_NOTE = /^NOTE: Picked up JDK_JAVA_OPTIONS/;

/** A configuration of launch.json, as package.json describes it. */
interface Launch {
  program: string;
  args?: string[];
  options?: string[];
  cwd?: string;
  stopOnEntry?: boolean;
  noDebug?: boolean;
}

/** Heddle calls a file what it was called, in reports and in the call stack. A dash would start an option. */
function shortName(program: string, folder: string): string {
  const file = resolve(folder, program);
  const name = relative(folder, file);
  return /^[-.]/.test(name) ? file : name;
}

/**
 * The output and the end come from the process, and not from its debug server. That one does not see
 * an error's report, which is written after it has gone.
 */
export class LaunchAdapter extends Adapter {
  private readonly program: ChildProcess;
  private earlyOutput = '';

  constructor(heddle: string, launch: Launch, workspace: string | undefined) {
    super();
    const { program, args = [], options = [], cwd = '.' } = launch;
    const folder = resolve(workspace ?? dirname(program), cwd);
    const pauses = Boolean(launch.stopOnEntry && !launch.noDebug);
    const properties = `-Dpolyglot.dap.Suspend=${pauses} -Dpolyglot.dap.WaitAttached=true`;
    const child = spawn(heddle, ['run', '--dap=127.0.0.1:0', ...options, shortName(program, folder), ...args], {
      cwd: folder,
      env: { ...process.env, JDK_JAVA_OPTIONS: `${process.env.JDK_JAVA_OPTIONS ?? ''} ${properties}` },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    createInterface(child.stdout).on('line', (line) => this.printed('stdout', line));
    createInterface(child.stderr).on('line', (line) => this.printed('stderr', line));
    child.on('error', (error) =>
      this.printed('stderr', `Cannot start ${heddle} in ${folder} (${error.message}). See heddle.path and cwd.`),
    );
    child.on('close', (status) => {
      this.event('exited', { exitCode: status ?? 1 });
      this.end(this.connection ? 'The program has ended.' : this.earlyOutput);
    });
    this.program = child;
  }

  dispose(): void {
    this.program.kill('SIGKILL');
  }

  protected override forward(message: DapMessage): void {
    if (endsSession(message)) {
      this.dispose();
    } else {
      super.forward(message);
    }
  }

  protected passes(message: DapMessage): boolean {
    if (message.event === 'terminated') {
      this.connection?.socket.end();
      return false;
    }
    return message.event !== 'output' || !/^std/.test(message.body?.category ?? '');
  }

  private printed(category: string, line: string): void {
    const port = this.connection ? undefined : LISTENING.exec(line)?.[1];
    if (port) {
      this.connect(Number(port));
    } else if (!SERVER_NOTE.test(line) && !JAVA_NOTE.test(line)) {
      if (!this.connection) this.earlyOutput += `${line}\n`;
      this.event('output', { category, output: `${line}\n` });
    }
  }
}
