package dev.reins.launcher.holder;

import dev.reins.launcher.meter.Budget;
import dev.reins.launcher.meter.Reading;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;

/** A run that a holder has admitted, and its calls. */
record Agent(KeyHolders.Admission admission, String token) {
    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    static final Budget NO_CAP = new Budget(null, null, null);

    static Agent of(KeyHolders holders, Upstream upstream, Budget budget) throws IOException, InterruptedException {
        String token = Pass.newToken();
        return new Agent(
                holders.admit(
                        "127.0.0.1",
                        upstream,
                        new Grant(token, budget),
                        Instant.now().plusSeconds(600)),
                token);
    }

    HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + admission.port() + path))
                .timeout(Duration.ofSeconds(30))
                .header("Authorization", "Bearer " + token)
                .POST(HttpRequest.BodyPublishers.ofString("x".repeat(400)));
    }

    HttpResponse<String> call() throws IOException, InterruptedException {
        return send(request("/v1/responses"));
    }

    static HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    Reading reading() throws IOException {
        return admission.pass().reading().orElseThrow();
    }

    long holderPid() {
        return HolderRecord.read(admission.holder().directory()).orElseThrow().pid();
    }
}
