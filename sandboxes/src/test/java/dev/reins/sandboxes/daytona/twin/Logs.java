package dev.reins.sandboxes.daytona.twin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A session command's log, in the form that a request asks for. Every read begins at the first byte. */
final class Logs {
    private static final String MARKER = "\1\1\1|\2\2\2";
    private static final Pattern PIECE = Pattern.compile("(" + MARKER + ")(.*?)(?=" + MARKER + "|\\z)", Pattern.DOTALL);
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration AFTER_EXIT = Duration.ofMillis(100);
    private static final int FRAME_BYTES = 1024;

    private interface Sink {
        void accept(byte[] bytes) throws IOException;
    }

    private final World world;
    private final Exchange exchange;
    private final Session.Command command;
    private final String sdkVersion;
    private final boolean marked;

    Logs(World world, Exchange exchange, Session.Command command) {
        this.world = world;
        this.exchange = exchange;
        this.command = command;
        sdkVersion = exchange.header("X-Daytona-SDK-Version");
        marked = !sdkVersion.isEmpty()
                || exchange.header("X-Daytona-Split-Output").equals("true");
    }

    void serve() throws IOException {
        if (exchange.isUpgrade()) {
            ServerWebSocket socket = exchange.upgrade();
            follow(bytes -> frames(socket, marked ? bytes : stripped(bytes)));
            socket.close((short) 1000);
        } else if (exchange.query("follow", "").equals("true")) {
            exchange.begin(200);
            follow(bytes -> exchange.write(stripped(bytes)));
            exchange.end();
        } else if (wantsJson()) {
            exchange.ok(json());
        } else {
            byte[] log = command.log(0);
            exchange.send(200, "text/plain; charset=utf-8", Buffer.buffer(marked ? log : stripped(log)));
        }
    }

    JsonObject json() {
        byte[] log = command.log(0);
        if (!marked) {
            return JsonObject.of("output", new String(stripped(log), UTF_8));
        }
        String text = new String(log, UTF_8);
        return JsonObject.of("output", text, "stdout", stream(text, "\1\1\1"), "stderr", stream(text, "\2\2\2"));
    }

    private boolean wantsJson() {
        Matcher version = Pattern.compile("v?(\\d+)\\.(\\d+).*").matcher(sdkVersion);
        return version.matches() && (!version.group(1).equals("0") || Integer.parseInt(version.group(2)) >= 167);
    }

    private void follow(Sink sink) throws IOException {
        if (world.faults.logsCloseEarly) {
            byte[] log = command.log(0);
            sink.accept(Arrays.copyOf(log, log.length / 2));
            return;
        }
        long offset = 0;
        boolean over = false;
        while (!over && !exchange.isClosed()) {
            over = command.exitCode().isPresent()
                    || command.isForgotten()
                    || !exchange.query("follow", "").equals("true");
            byte[] more = command.log(offset);
            offset += more.length;
            if (more.length > 0) {
                sink.accept(more);
            }
            world.pause(over ? AFTER_EXIT : POLL);
        }
    }

    /** The first frame is two bytes long, so that it always cuts a marker. */
    private static void frames(ServerWebSocket socket, byte[] bytes) throws IOException {
        int from = 0;
        for (int to = 2; from < bytes.length; to += FRAME_BYTES) {
            byte[] frame = Arrays.copyOfRange(bytes, from, Math.min(to, bytes.length));
            Exchange.settle(socket.writeBinaryMessage(Buffer.buffer(frame)));
            from = to;
        }
    }

    private static String stream(String log, String marker) {
        return PIECE.matcher(log)
                .results()
                .filter(piece -> piece.group(1).equals(marker))
                .map(piece -> piece.group(2))
                .collect(Collectors.joining());
    }

    private static byte[] stripped(byte[] log) {
        return new String(log, ISO_8859_1).replaceAll(MARKER, "").getBytes(ISO_8859_1);
    }
}
