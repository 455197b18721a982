package dev.heddle.language.backend;

import dev.heddle.language.diagnostic.HeddleError;
import org.jspecify.annotations.Nullable;

/**
 * Why a backend cannot run on this machine.
 *
 * @param cause a clause that can follow "because"
 * @param cure what the user can do about it, unless the cause says so itself
 */
public record Obstacle(String cause, @Nullable String cure) {
  public Obstacle(String cause) {
    this(cause, null);
  }

  /** The error that says {@code consequence} first. */
  public HeddleError error(String consequence) {
    return HeddleError.rule(consequence + ": " + cause).withHint(cure);
  }
}
