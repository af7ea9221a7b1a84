package dev.reins.cli.doctor;

import dev.reins.cli.server.Config;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.launcher.ModelSettings;
import dev.reins.launcher.secrets.ModelKey;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keys, which are named and never shown or sent, and the model endpoints that the configuration names. */
record ModelChecks(Config config, Map<String, String> environment) {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    List<Check> all() {
        List<Check> checks = new ArrayList<>();
        for (Harness harness : Harnesses.all()) {
            harness.vendor().ifPresent(_ -> checks.add(Check.optional("key " + harness.name(), () -> key(harness))));
            Optional.ofNullable(config.models().get(harness.name()))
                    .map(ModelSettings::baseUrl)
                    .ifPresent(
                            url -> checks.add(Check.optional("model " + harness.name(), () -> endpoint(harness, url))));
        }
        return checks;
    }

    private Finding key(Harness harness) {
        return Finding.ok(ModelKey.find(harness, config.models(), config.vault(environment))
                .map(key -> "It is in %s.".formatted(key.origin()))
                .orElse("None is sent to the configured baseUrl."));
    }

    private static Finding endpoint(Harness harness, String baseUrl) throws InterruptedException {
        URI url = URI.create(baseUrl);
        if (isVendors(url)) {
            return Finding.ok("%s is a vendor's, so it was not contacted.".formatted(url.getHost()));
        }
        // The path and query stay unsaid, as some gateways take a token there.
        String server = url.getRawAuthority();
        try (HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
            http.send(
                    HttpRequest.newBuilder(url).HEAD().timeout(PATIENCE).build(),
                    HttpResponse.BodyHandlers.discarding());
            return Finding.ok(server + " answers.");
        } catch (IOException e) {
            return Finding.warning("%s does not answer (%s). Start it, or correct models.%s.baseUrl."
                    .formatted(server, e.getClass().getSimpleName(), harness.name()));
        }
    }

    static boolean isVendors(URI url) {
        return Harnesses.all().stream()
                .flatMap(harness -> harness.vendor().stream())
                .anyMatch(vendor -> URI.create(vendor.baseUrl()).getHost().equalsIgnoreCase(url.getHost()));
    }
}
