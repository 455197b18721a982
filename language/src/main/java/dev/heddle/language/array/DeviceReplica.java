package dev.heddle.language.array;

/** A copy of a {@link Storage} on a device, of which parts may be newer. Positions count bytes. */
public interface DeviceReplica {
  /** Brings this part of the host's memory up to date, and notes if it is about to change. */
  void beforeHostAccess(long from, long to, boolean writes);

  /** How much {@link #beforeHostAccess} would have to fetch. */
  long newerBytes(long from, long to);

  /** The storage has been freed. */
  void discard();
}
