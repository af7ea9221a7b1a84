package dev.reins.sandboxes.daytona.twin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;

/** Bare HTTP to one base URL of the double, with none of the care that a real client takes. */
record Caller(String base) {
    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    record Reply(int status, String text, java.net.http.HttpHeaders headers) {
        JsonObject json() {
            return new JsonObject(text);
        }

        String field(String name) {
            return json().getString(name);
        }
    }

    static void eventually(Callable<Boolean> condition) {
        await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .until(condition);
    }

    HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(base + path))
                .header("Authorization", "Bearer " + DaytonaDouble.API_KEY);
    }

    Reply send(String method, String path, String body, String... headers) {
        var request = request(path).method(method, HttpRequest.BodyPublishers.ofString(body));
        for (int at = 0; at < headers.length; at += 2) {
            request.setHeader(headers[at], headers[at + 1]);
        }
        var response = World.io(() -> HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8)));
        return new Reply(response.statusCode(), response.body(), response.headers());
    }

    Reply get(String path, String... headers) {
        return send("GET", path, "", headers);
    }

    Reply delete(String path) {
        return send("DELETE", path, "");
    }

    /** @param fields names and values in turn */
    Reply post(String path, Object... fields) {
        var body = new JsonObject();
        for (int at = 0; at < fields.length; at += 2) {
            body.put((String) fields[at], fields[at + 1]);
        }
        return send("POST", path, body.encode());
    }

    void awaitState(String path, String state) {
        eventually(
                () -> List.of(state, "error").contains(String.valueOf(get(path).field("state"))));
        assertThat(get(path).field("state")).as(get(path).text()).isEqualTo(state);
    }

    /** Creates a sandbox, and gives its toolbox once it has started. */
    Caller started(Object... fields) {
        Reply created = post("/sandbox", fields);
        assertThat(created.status()).as(created.text()).isEqualTo(200);
        awaitState("/sandbox/" + created.field("id"), "started");
        return new Caller(created.field("toolboxProxyUrl") + "/" + created.field("id"));
    }

    String sandboxPath() {
        return "/sandbox" + base.substring(base.lastIndexOf('/'));
    }

    String run(String command) {
        return post("/process/execute", "command", command).field("result");
    }
}
