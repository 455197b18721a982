/** The Truffle language. It exports nothing: applications use {@code org.graalvm.polyglot}. */
module dev.heddle {
  requires de.siegmar.fastcsv;
  requires dev.heddle.language;
  requires java.logging;
  requires transitive org.graalvm.polyglot;
  requires org.graalvm.truffle;
  requires pngj;
  requires static org.jspecify;

  uses dev.heddle.language.backend.Backend.Provider;

  provides com.oracle.truffle.api.provider.TruffleLanguageProvider with
      dev.heddle.nodes.HeddleLanguageProvider;
}
