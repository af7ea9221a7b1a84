package dev.reins.sandboxes.daytona.twin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The toolbox's calls under /files. Each runs in the container, so it has the rights of the image's user. */
final class FileRoutes {
    private static final String DESCRIBE = " -printf '%f\\0%s\\0%y\\0%M\\0%m\\0%U\\0%G\\0%Ts\\0'";
    private static final int DESCRIBED_FIELDS = 8;
    private static final Pattern RANGE = Pattern.compile("bytes=(\\d+)-(\\d*)");
    private static final Pattern BULK_FIELD = Pattern.compile("files\\[(\\d+)]\\.(path|file)");

    private final World world;

    FileRoutes(World world) {
        this.world = world;
    }

    void addTo(Routes<Daemon> routes) {
        routes.add("GET /files/download", this::download);
        routes.add("POST /files/bulk-download", FileRoutes::bulkDownload);
        routes.add("POST /files/bulk-upload", FileRoutes::bulkUpload);
        routes.add("POST /files/upload", FileRoutes::upload);
        routes.add("POST /files/upload-v2", FileRoutes::upload);
        routes.add("GET /files/info", (exchange, daemon) -> exchange.ok(info(daemon, path(exchange, "path"))));
        routes.add(
                "GET /files",
                (exchange, daemon) ->
                        exchange.ok(describe(daemon, exchange.query("path", "."), "-mindepth 1 -maxdepth 1")));
        routes.add("POST /files/folder", (exchange, daemon) -> {
            check(daemon.shell("mkdir -p -m \"$2\" -- \"$1\"", path(exchange, "path"), exchange.query("mode", "755")));
            exchange.empty(201);
        });
        routes.add("POST /files/move", (exchange, daemon) -> {
            check(daemon.shell("mv -T -- \"$1\" \"$2\"", path(exchange, "source"), path(exchange, "destination")));
            exchange.empty(200);
        });
        routes.add("POST /files/permissions", (exchange, daemon) -> {
            check(daemon.shell(
                    "set -e; [ -z \"$2\" ] || chmod -- \"$2\" \"$1\"; [ -z \"$3$4\" ] || chown -- \"$3${4:+:$4}\" \"$1\"",
                    path(exchange, "path"),
                    exchange.query("mode", ""),
                    exchange.query("owner", ""),
                    exchange.query("group", "")));
            exchange.empty(200);
        });
        routes.add("DELETE /files", (exchange, daemon) -> {
            boolean recursive = exchange.query("recursive", "").equals("true");
            check(daemon.shell(recursive ? "rm -r -- \"$1\"" : "rm -- \"$1\"", path(exchange, "path")));
            exchange.empty(204);
        });
    }

    private void download(Exchange exchange, Daemon daemon) throws IOException {
        String path = path(exchange, "path");
        long size = readableSize(daemon, path);
        long from = 0;
        long to = size;
        Matcher range = RANGE.matcher(exchange.header("Range"));
        boolean partial = range.matches() && size > 0 && !world.faults.rangeIgnored;
        if (partial) {
            from = Long.parseLong(range.group(1));
            to = range.group(2).isEmpty() ? size : Math.min(size, Long.parseLong(range.group(2)) + 1);
            exchange.setHeader("Content-Range", "bytes " + (from < to ? from + "-" + (to - 1) : "*") + "/" + size);
            Refusal.unless(from < to, 416, "");
        }
        exchange.setHeader("Content-Length", to - from);
        exchange.begin(partial ? 206 : 200);
        copy(daemon, path, from, to, exchange);
        exchange.end();
    }

    /** The official SDK downloads even one file this way. */
    private static void bulkDownload(Exchange exchange, Daemon daemon) throws IOException {
        String boundary = UUID.randomUUID().toString();
        exchange.setHeader("Content-Type", "multipart/form-data; boundary=" + boundary);
        exchange.begin(200);
        String head = "--" + boundary
                + "\r\nContent-Disposition: form-data; name=\"%s\"; filename=\"%s\"\r\nContent-Type: application/%s\r\n\r\n";
        for (Object named : exchange.json().getJsonArray("paths")) {
            String path = named.toString();
            try {
                long size = readableSize(daemon, path);
                exchange.write(head.formatted("file", path, "octet-stream").getBytes(UTF_8));
                copy(daemon, path, 0, size, exchange);
            } catch (Refusal refusal) {
                var error = JsonObject.of("statusCode", refusal.status, "message", "cannot read " + path);
                exchange.write((head.formatted("error", path, "json") + error).getBytes(UTF_8));
            }
            exchange.write("\r\n".getBytes(UTF_8));
        }
        exchange.write(("--" + boundary + "--\r\n").getBytes(UTF_8));
        exchange.end();
    }

    private static long readableSize(Daemon daemon, String path) {
        JsonObject file = info(daemon, path);
        Refusal.unless(!file.getBoolean("isDir"), 400, "");
        check(daemon.shell(": <\"$1\"", path));
        return file.getLong("size");
    }

    private static void copy(Daemon daemon, String path, long from, long to, Exchange exchange) throws IOException {
        try (Guest reader = daemon.script("exec tail -c \"+$2\" <\"$1\" 2>/dev/null", path, String.valueOf(from + 1))) {
            for (long left = to - from; left > 0; ) {
                byte[] chunk = new byte[(int) Math.min(left, 1 << 18)];
                if (reader.output().readNBytes(chunk, 0, chunk.length) < chunk.length) {
                    throw new IOException(path + " ended early");
                }
                exchange.write(chunk);
                left -= chunk.length;
            }
        }
    }

    private static void upload(Exchange exchange, Daemon daemon) throws IOException {
        String path = path(exchange, "path");
        if (exchange.line().endsWith("-v2") && !exchange.header("Content-Type").startsWith("multipart/")) {
            store(daemon, path, exchange.upload());
        } else {
            var parts = new Multipart(exchange);
            Optional<String> field = parts.next();
            while (!field.orElseThrow(() -> new Refusal(400, "")).equals("file")) {
                field = parts.next();
            }
            store(daemon, path, parts);
        }
        exchange.ok(JsonObject.of("name", path.substring(path.lastIndexOf('/') + 1), "path", path, "type", "file"));
    }

    private static void bulkUpload(Exchange exchange, Daemon daemon) throws IOException {
        var parts = new Multipart(exchange);
        Map<String, String> paths = new HashMap<>();
        for (Optional<String> name = parts.next(); name.isPresent(); name = parts.next()) {
            Matcher field = BULK_FIELD.matcher(name.get());
            if (!field.matches()) {
                continue;
            }
            String index = field.group(1);
            if (field.group(2).equals("path")) {
                paths.put(index, new String(parts.readNBytes(4096), UTF_8));
            } else {
                Refusal.unless(paths.containsKey(index), 400, "file[" + index + "]: missing .path metadata");
                store(daemon, paths.get(index), parts);
            }
        }
        exchange.empty(200);
    }

    /** In place, so a broken upload leaves part of a file. */
    private static void store(Daemon daemon, String path, InputStream content) throws IOException {
        Daemon.Output stored = daemon.feed(content, "mkdir -p -- \"$(dirname -- \"$1\")\" && exec cat >\"$1\"", path);
        Refusal.unless(stored.status() == 0, 400, path + ": " + stored.text().strip());
    }

    private static JsonObject info(Daemon daemon, String path) {
        return describe(daemon, path, "-maxdepth 0").getFirst();
    }

    private static List<JsonObject> describe(Daemon daemon, String path, String depth) {
        Daemon.Output found =
                daemon.shell("find -L \"$1\" " + depth + DESCRIBE, path.startsWith("/") ? path : "./" + path);
        check(found);
        return Stream.of(found.text().split("\0"))
                .gather(java.util.stream.Gatherers.windowFixed(DESCRIBED_FIELDS))
                .filter(fields -> fields.size() == DESCRIBED_FIELDS)
                .map(fields -> JsonObject.of("name", fields.get(0), "size", Long.parseLong(fields.get(1)))
                        .put("isDir", fields.get(2).equals("d"))
                        .put("mode", fields.get(3))
                        .put("permissions", "0" + fields.get(4))
                        .put("owner", fields.get(5))
                        .put("group", fields.get(6))
                        .put(
                                "modifiedAt",
                                Instant.ofEpochSecond(Long.parseLong(fields.get(7)))
                                        .toString()))
                .toList();
    }

    private static String path(Exchange exchange, String parameter) {
        String path = exchange.query(parameter, "");
        Refusal.unless(!path.isEmpty(), 400, "");
        return path;
    }

    /** File errors have no body. */
    private static void check(Daemon.Output output) {
        if (output.status() != 0) {
            Refusal.unless(!output.text().contains("No such file"), 404, "");
            throw new Refusal(output.text().contains("Permission denied") ? 403 : 400, "");
        }
    }
}
