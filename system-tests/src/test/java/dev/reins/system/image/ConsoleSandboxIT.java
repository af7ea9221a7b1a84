package dev.reins.system.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.fixture.Podman;
import dev.reins.sandboxes.fixture.SandboxImage;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Chromium;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The console's Files and Browser tabs, on the full image with no network. The steps are in sandbox.mjs. */
@Tag("image")
class ConsoleSandboxIT {
    /** The page and the document each have a colour that the console lacks, by which they are found on the screen. */
    private static final String WORK = """
            set -e; mkdir site docs
            echo '<title>Harbour</title><body style="background:#ff00ff"><h1>Opened by the run</h1>' >site/index.html
            echo '<h1>Tides</h1><table width=100%><tr><td bgcolor=#00ff00>High<br>tide<br>at<br>noon</table>' >tides.html
            soffice --headless --convert-to 'docx:MS Word 2007 XML' --outdir docs tides.html
            head -c 900 docs/tides.docx >docs/damaged.docx
            python3 -m http.server -b 127.0.0.1 -d site 8000 >/dev/null 2>&1 &
            until curl -so /dev/null 127.0.0.1:8000; do sleep 0.1; done
            browser open http://127.0.0.1:8000
            sleep infinity
            """;

    @Test
    @Timeout(value = 40, unit = TimeUnit.MINUTES)
    void itShowsTheRunsChromiumAndAConvertedDocumentAndRefusesExpiredAndAlteredUrls() throws Exception {
        String config = """
                launcher: { providers: [docker] }
                providers: { docker: { host: "%s", image: "%s", network: none } }
                services: { ttlSeconds: 30 }
                """.formatted(Podman.shared().host(), SandboxImage.full());
        try (Reins reins = new Reins("console-sandbox").config(config).start()) {
            Api api = reins.api();
            ProcessBuilder scenes = Chromium.script("sandbox.mjs").redirectErrorStream(true);
            String id = api.submit(Request.shell(WORK).with("sandbox.ports.web", 8000));
            try {
                api.awaitLine(id, "stdout", "Harbour");
                scenes.environment().putAll(Map.of("GATEWAY", api.url().toString(), "TOKEN", api.token(), "RUN", id));
                Process playing = scenes.start();
                // Each of its waits has a deadline.
                String said = new String(playing.getInputStream().readAllBytes(), UTF_8);
                assertThat(playing.waitFor()).as(said).isZero();
            } finally {
                api.cancel(id);
                api.awaitEnd(id);
            }
        }
    }
}
