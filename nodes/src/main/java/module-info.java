/**
 * The Truffle language. Applications use {@code org.graalvm.polyglot}, and the helper {@link
 * dev.heddle.Heddle}.
 */
module dev.heddle {
  requires ch.randelshofer.fastdoubleparser;
  requires com.fasterxml.jackson.core;
  requires de.siegmar.fastcsv;
  requires dev.heddle.language;
  requires java.logging;
  requires java.management;
  requires transitive org.graalvm.polyglot;
  requires org.graalvm.truffle;
  requires pngj;
  requires org.apache.commons.compress;
  requires static java.desktop;
  requires static org.apache.xmlgraphics.batik.svggen;
  requires static org.jspecify;
  requires static xchart;

  exports dev.heddle;
  exports dev.heddle.jmx;

  uses dev.heddle.language.backend.Backend.Provider;

  provides com.oracle.truffle.api.provider.TruffleLanguageProvider with
      dev.heddle.nodes.HeddleLanguageProvider;
}
