// Heddle knows a file by its real path, and VS Code by the one that it was opened with.
// Through a symbolic link they differ, and a breakpoint would then never be hit.
import { existsSync, realpathSync } from 'node:fs';
import { sep } from 'node:path';

/** A copy of a message, with the path of each source in it changed. */
function withPaths<T>(message: T, change: (path: string) => string): T {
  return JSON.parse(JSON.stringify(message), (key, value) =>
    key === 'source' && typeof value?.path === 'string' ? { ...value, path: change(value.path) } : value,
  );
}

export class SourcePaths {
  /** The editor's names for files and folders, by their real paths. */
  private readonly opened = new Map<string, string>();

  constructor(openPaths: string[]) {
    for (const path of openPaths) this.real(path);
  }

  forHeddle<T>(message: T): T {
    return withPaths(message, (path) => this.real(path));
  }

  forEditor<T>(message: T): T {
    return withPaths(message, (path) => this.asOpened(path));
  }

  private real(path: string): string {
    const real = existsSync(path) ? realpathSync(path) : path;
    this.opened.set(real, path);
    return real;
  }

  private asOpened(path: string): string {
    const inside = [...this.opened].find(([folder]) => path.startsWith(folder + sep));
    return this.opened.get(path) ?? (inside ? inside[1] + path.slice(inside[0].length) : path);
  }
}
