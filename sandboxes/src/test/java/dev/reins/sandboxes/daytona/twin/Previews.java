package dev.reins.sandboxes.daytona.twin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.Socket;
import java.time.Instant;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

/**
 * URLs that lead to a port of a sandbox. Daytona tells them apart by host name. Here each has a loopback port of its
 * own, so that no name has to be resolved. A connection is judged by its first request.
 */
final class Previews {
    private final World world;
    private final Fleet fleet;
    private final Queue<Relay> relays = new ConcurrentLinkedQueue<>();
    private final Map<String, Instant> expiries = new ConcurrentHashMap<>();

    Previews(World world, Fleet fleet) {
        this.world = world;
        this.fleet = fleet;
    }

    void addTo(Routes<Exchange> routes) {
        routes.add("GET /sandbox/*/ports/*/preview-url", exchange -> {
            Machine machine = fleet.find(exchange.segment(1));
            Predicate<String> admits = head -> machine.json().getBoolean("public")
                    || head.lines().anyMatch(("X-Daytona-Preview-Token: " + machine.token())::equalsIgnoreCase);
            exchange.ok(open(exchange, admits).put("token", machine.token()));
        });
        routes.add("GET /sandbox/*/ports/*/signed-preview-url", exchange -> {
            int seconds = Integer.parseInt(exchange.query("expiresInSeconds", "60"));
            Refusal.unless(seconds >= 1 && seconds <= 86_400, 400, "expiresInSeconds must be between 1 and 86400");
            String token = UUID.randomUUID().toString().replace("-", "");
            expiries.put(token, world.now().plusSeconds(seconds));
            exchange.ok(open(exchange, _ -> world.now().isBefore(expiries.get(token)))
                    .put("token", token)
                    .put("port", Integer.parseInt(exchange.segment(2))));
        });
        routes.add("POST /sandbox/*/ports/*/signed-preview-url/*/expire", exchange -> {
            expiries.replace(exchange.segment(3), Instant.MIN);
            exchange.empty(200);
        });
    }

    void close() {
        relays.forEach(Relay::close);
    }

    private JsonObject open(Exchange exchange, Predicate<String> admits) throws IOException {
        Machine machine = fleet.find(exchange.segment(1));
        int port = Integer.parseInt(exchange.segment(2));
        Refusal.unless(port >= 1 && port <= 65_535, 400, "Invalid port");
        var relay = new Relay(world, Relay.listen(0), client -> {
            String head = head(client);
            if (admits.test(head)) {
                forward(client, head, machine, port);
            } else {
                answer(client, "307 Temporary Redirect\r\nLocation: /login");
            }
        });
        relays.add(relay);
        return JsonObject.of("sandboxId", machine.id, "url", "http://127.0.0.1:" + relay.port());
    }

    private void forward(Socket client, String head, Machine machine, int port) throws IOException {
        Socket server;
        try {
            server = machine.daemon().inItsNetwork(() -> Relay.connect(port));
        } catch (Refusal refusal) {
            answer(client, refusal.status + " Unavailable");
            return;
        } catch (IllegalStateException _) {
            answer(client, "502 Bad Gateway");
            return;
        }
        Runnable leave = machine.visit(() -> !client.isClosed());
        try {
            server.getOutputStream().write(head.getBytes(ISO_8859_1));
            Relay.join(world, client, server);
        } finally {
            leave.run();
        }
    }

    private static String head(Socket client) throws IOException {
        var head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = client.getInputStream().read();
            if (next < 0 || head.length() > 65_536) {
                throw new IOException("Not an HTTP request");
            }
            head.append((char) next);
        }
        return head.toString();
    }

    private static void answer(Socket client, String status) throws IOException {
        client.getOutputStream()
                .write(("HTTP/1.1 " + status + "\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
                        .getBytes(ISO_8859_1));
    }
}
