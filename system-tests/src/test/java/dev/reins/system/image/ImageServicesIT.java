package dev.reins.system.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.sandboxes.fixture.SandboxImage;
import dev.reins.system.fixture.Answer;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Daytona;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.Visiting;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The full image's editor, browser and converter, for an idle thread. On docker the sandbox has no network. */
@Tag("image")
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class ImageServicesIT {
    @AutoClose
    private static DaytonaDouble daytona;

    @AutoClose
    private static Reins reins;

    @BeforeAll
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    static void start() throws IOException {
        String image = SandboxImage.full();
        daytona = DaytonaDouble.start();
        daytona.registerSnapshot("full", image);
        reins = new Reins("image-services")
                .env(Daytona.KEY_VARIABLE, DaytonaDouble.API_KEY)
                .config("""
                        launcher: { providers: [docker, daytona] }
                        providers:
                          docker: { host: "%s", image: "%s", network: none }
                          daytona: { apiUrl: "%s", snapshot: full }
                        """.formatted(Podman.shared().host(), image, daytona.apiUrl()))
                .start();
    }

    @ParameterizedTest
    @ValueSource(strings = {"docker", "daytona"})
    void servicesStartOnDemandAndADocumentIsConverted(String provider) throws Exception {
        Api api = reins.api();
        Request request = Request.shell("""
                        echo 'Quarterly figures' >report.txt && soffice --headless --convert-to docx report.txt
                        head -c 100 report.docx >broken.docx
                        """).with("sandbox.provider", provider).with("threadId", provider);
        api.output(request);
        var run = new Visiting(api, request.id());

        Answer pdf = run.download("report.docx?as=pdf").expect(200);
        assertThat(pdf.text()).startsWith("%PDF-");
        assertThat(pdf.header("Content-Type")).isEqualTo("application/pdf");
        assertThat(pdf.header("Content-Disposition")).isEqualTo("inline; filename*=UTF-8''report.pdf");
        assertThat(run.path("broken.docx?as=pdf").text()).contains("unsupported", "could not be converted");

        URI editor = run.serviceUrl("editor");
        assertThat(editor.getQuery()).isEqualTo("folder=/workspace");
        assertThat(Visiting.fetch(editor)).startsWith("HTTP/1.1 200").contains("workbench");
        try (Socket socket = Visiting.openWebSocket(editor.resolve("/?reconnectionToken=test"))) {
            assertThat(Visiting.head(socket)).startsWith("HTTP/1.1 101");
        }

        URI browser = run.serviceUrl("browser");
        assertThat(Visiting.fetch(browser)).startsWith("HTTP/1.1 200").contains("noVNC");
        try (Socket socket = Visiting.openWebSocket(browser.resolve("/websockify"))) {
            assertThat(Visiting.head(socket)).startsWith("HTTP/1.1 101");
            assertThat(socket.getInputStream().readNBytes(6))
                    .asString(ISO_8859_1)
                    .endsWith("RFB ");
        }
    }

    @Test
    void aRestartKeepsThePortAndAnIdleThreadsFilesButNoLink() throws Exception {
        Request request = Request.shell("echo kept >note").with("threadId", "restarted");
        reins.api().output(request);
        URI before = link(request);

        reins.stop();
        reins.start();

        assertThat(Visiting.fetch(before)).startsWith("HTTP/1.1 403");
        URI after = link(request);
        assertThat(after.getPort()).isEqualTo(before.getPort());
        assertThat(Visiting.fetch(after)).endsWith("kept\n");
    }

    private static URI link(Request request) {
        return URI.create(
                new Visiting(reins.api(), request.id()).path("note").expect(302).header("Location"));
    }
}
