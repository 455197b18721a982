package dev.heddle.language.array;

import java.util.ArrayList;
import java.util.List;

/**
 * Keeps Java from closing the arenas of some storages during native code, with one hold for each
 * arena.
 */
public final class ArenaHolds {
  private final List<Storage> held = new ArrayList<>();

  public void add(Storage storage) {
    Object lifetime = storage.lifetime();
    if (lifetime == null) {
      return;
    }
    for (Storage earlier : held) {
      if (lifetime.equals(earlier.lifetime())) {
        return;
      }
    }
    held.add(storage);
  }

  public Runnable around(Runnable code) {
    Runnable work = code;
    for (Storage storage : held) {
      Runnable inner = work;
      work = () -> storage.hold(inner);
    }
    return work;
  }
}
