package dev.reins.sandboxes.daytona;

import static dev.reins.sandboxes.daytona.Http.escape;
import static io.vertx.core.http.HttpMethod.DELETE;
import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.remote.Box;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** The daemon in one sandbox, through Daytona's proxy. No call is repeated here. */
record Toolbox(Http http, String url) {
    private static final Duration REPLY = Duration.ofSeconds(15);

    /** The command is for the image's shell, which may be zsh. At the deadline Daytona kills it, and answers 408. */
    Box.Reply execute(String command, Duration deadline) throws IOException {
        JsonNode reply = http.json(
                POST,
                url + "/process/execute",
                Map.of("command", command, "timeout", Math.max(1, Math.ceilDiv(deadline.toMillis(), 1000))),
                deadline.plus(REPLY));
        if (!reply.path("exitCode").isInt()) {
            throw DaytonaException.unanswered("a command", "the reply has no exit code");
        }
        return new Box.Reply(
                reply.path("exitCode").asInt(), reply.path("result").asText(""));
    }

    void createSession(String session) throws IOException {
        http.bytes(POST, url + "/process/session", Map.of("sessionId", session), REPLY);
    }

    /** Returns the command's id. Without suppressInputEcho the daemon would copy its input to a log on disk. */
    String begin(String session, String command) throws IOException {
        return http.json(
                        POST,
                        sessionUrl(session) + "/exec",
                        Map.of("command", command, "runAsync", true, "suppressInputEcho", true),
                        REPLY)
                .path("cmdId")
                .asText("");
    }

    String log(String session, String command) throws IOException {
        return new String(http.bytes(GET, commandUrl(session, command) + "/logs", null, REPLY), UTF_8);
    }

    void input(String session, String command, String line) throws IOException {
        try {
            http.bytes(POST, commandUrl(session, command) + "/input", Map.of("data", line + "\n"), REPLY);
        } catch (DaytonaException e) {
            // Its words are dropped, as they might quote the input.
            throw new DaytonaException("a command's input", e.status(), "", e.retryAfter());
        }
    }

    void deleteSession(String session) throws IOException {
        http.bytes(DELETE, sessionUrl(session), null, REPLY);
    }

    void upload(Path file, String path, Duration deadline) throws IOException {
        http.upload(url + "/files/bulk-upload", file, path, deadline);
    }

    InputStream download(String path, Duration deadline) throws IOException {
        return http.download(url + "/files/download?path=" + escape(path), deadline);
    }

    private String sessionUrl(String session) {
        return url + "/process/session/" + escape(session);
    }

    private String commandUrl(String session, String command) {
        return sessionUrl(session) + "/command/" + escape(command);
    }
}
