/** The parts of Heddle that need neither Truffle nor LLVM. They are no API for applications. */
@SuppressWarnings("module") // The modules that it exports to are compiled later.
module dev.heddle.language {
  requires jdk.jfr;
  requires jdk.management;
  requires static org.jspecify;

  exports dev.heddle.language.array to
      dev.heddle,
      dev.heddle.backend;
  exports dev.heddle.language.backend to
      dev.heddle,
      dev.heddle.backend;
  exports dev.heddle.language.derivative to
      dev.heddle;
  exports dev.heddle.language.interpreter to
      dev.heddle;
  exports dev.heddle.language.diagnostic to
      dev.heddle,
      dev.heddle.backend;
  exports dev.heddle.language.ir to
      dev.heddle,
      dev.heddle.backend;
  exports dev.heddle.language.monitor to
      dev.heddle,
      dev.heddle.backend;
  exports dev.heddle.language.names to
      dev.heddle;
  exports dev.heddle.language.pass to
      dev.heddle,
      dev.heddle.backend;
  exports dev.heddle.language.range to
      dev.heddle,
      dev.heddle.backend;
  exports dev.heddle.language.scalar to
      dev.heddle,
      dev.heddle.backend;
  exports dev.heddle.language.stack to
      dev.heddle,
      dev.heddle.backend;
  exports dev.heddle.language.syntax to
      dev.heddle,
      dev.heddle.backend;
}
