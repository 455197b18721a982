/** A fuzzy search of a file's lines, as an HTTP service. */
module com.example.search {
  requires dev.heddle;
  requires jdk.httpserver;
  requires static org.jspecify;

  // Heddle makes its records.
  opens com.example.search to
      dev.heddle;
}
