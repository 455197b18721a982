/** Heddle is found as a service of the polyglot API, so nothing here names it. */
module com.example.search {
  requires org.graalvm.polyglot;
  requires static org.jspecify;
}
