package com.example.search;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.concurrent.Executors;
import org.graalvm.polyglot.PolyglotException;

/**
 * Answers {@code GET /search?q=TEXT} on the loopback address. Every request thread uses the same
 * index.
 */
final class Service {
  private static final int THREADS = 8;

  private Service() {}

  /** Gives the port, which the system chooses if {@code port} is 0. */
  static int start(Index index, int port) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    server.createContext("/search", exchange -> answer(index, exchange));
    server.setExecutor(Executors.newFixedThreadPool(THREADS));
    server.start();
    return server.getAddress().getPort();
  }

  private static void answer(Index index, HttpExchange exchange) throws IOException {
    String query = Objects.requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
    try {
      if (query.matches("q=[^&]+")) {
        send(
            exchange,
            200,
            Main.report(index, URLDecoder.decode(query.substring(2), StandardCharsets.UTF_8)));
      } else {
        send(exchange, 400, "ask for /search?q=TEXT\n");
      }
    } catch (PolyglotException e) {
      send(exchange, e.isInterrupted() ? 503 : 500, e.getMessage() + "\n");
    }
  }

  private static void send(HttpExchange exchange, int status, String text) throws IOException {
    byte[] body = text.getBytes(StandardCharsets.UTF_8);
    try (exchange) {
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
