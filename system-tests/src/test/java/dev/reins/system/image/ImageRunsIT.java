package dev.reins.system.image;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.sandboxes.fixture.SandboxImage;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Daytona;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SpyModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a launcher takes from the image. */
@Tag("image")
class ImageRunsIT {
    private static final String MEDIA_SKILL = "take frames from video";
    private static final String GITHUB_SKILL = "Read GitHub issues";

    private static SpyModel model;
    private static Reins reins;
    private static Api api;

    @BeforeAll
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    static void start() throws IOException {
        Daytona.shared().registerSnapshot("reins-base", SandboxImage.base());
        model = new SpyModel().up();
        reins = new Reins("image-runs")
                .env("KEY_SOURCE", SpyModel.KEY)
                .env(Daytona.KEY_VARIABLE, DaytonaDouble.API_KEY)
                .config("""
                        secrets: { MODEL_KEY: { env: KEY_SOURCE } }
                        launcher: { providers: [docker, daytona] }
                        providers:
                          docker: { host: "%s", image: "%s", network: host }
                          daytona: %s
                        models: { codex: %4$s, codex-acp: %4$s, grok: %4$s, claude-code: %4$s }
                        """.formatted(
                                Podman.shared().host(),
                                SandboxImage.base(),
                                Daytona.settings(Daytona.shared()),
                                "{ baseUrl: '%s', keySecret: MODEL_KEY }".formatted(model.baseUrl())))
                .start();
        api = reins.api();
    }

    @AfterAll
    static void stop() throws IOException {
        reins.close();
        model.close();
    }

    /** The agent lists the programs that are running, its own among them. */
    private static Request request(String harness) {
        Request request = Request.of(harness).with("sandbox.provider", "docker");
        return request.with("prompt", request.id() + "\nRUN: readlink /proc/[0-9]*/exe | grep /reins/");
    }

    private static String result(Request request) {
        return api.awaitEnd(api.submit(request), "succeeded").path("result").asText();
    }

    @ParameterizedTest
    @ValueSource(strings = {"codex", "grok", "codex-acp"})
    void aHarnessOfTheImageIsUsedInPlaceAndLoadsTheSkills(String harness) {
        Request request = request(harness);

        assertThat(result(request)).contains("/opt/reins/harnesses/" + harness).doesNotContain("/tools/");
        assertThat(model.saw(request.id(), MEDIA_SKILL, GITHUB_SKILL)).isTrue();
    }

    @Test
    void theSameHoldsOnDaytonaWhereNobodyIsRoot() {
        Request request = Daytona.on(request("grok")).with("sandbox.snapshot", "reins-base");

        assertThat(result(request)).contains("/opt/reins/harnesses/grok-");
        assertThat(model.saw(request.id(), MEDIA_SKILL)).isTrue();
    }

    @Test
    void claudeCodeIsCopiedInAndLoadsTheSkills() throws Exception {
        Reins.install("claude-code");
        Request request = request("claude-code");

        assertThat(result(request)).contains("/opt/reins/tools/claude-code-");
        assertThat(model.saw(request.id(), MEDIA_SKILL, GITHUB_SKILL)).isTrue();
    }

    @Test
    void anImageWithAnotherPinGetsTheLaunchersOwn(@TempDir Path context) throws Exception {
        Reins.install("grok");
        Files.writeString(context.resolve("Dockerfile"), """
                FROM %s
                USER root
                RUN rm -r /opt/reins/harnesses/grok-* && mkdir /opt/reins/harnesses/grok-older
                USER agent
                """.formatted(SandboxImage.base()));
        Podman.shared().run("build", "--network=none", "--tag=localhost/older:1", context.toString());

        assertThat(result(request("grok").with("sandbox.image", "localhost/older:1")))
                .contains("/opt/reins/tools/grok-");
    }

    @Test
    void aRequestsSkillReplacesTheDefaultOfItsNameAlsoWhenTheThreadChangesHarness() {
        Request first = request("codex").with("threadId", "skills");
        Request second = request("grok").with("threadId", "skills");
        result(first);
        result(second.with(
                        "workspace.files",
                        List.of(Map.of(
                                "path",
                                "own/SKILL.md",
                                "content",
                                "---\nname: media\ndescription: Paints the tides of Ys\n---\nPaint.\n")))
                .with("workspace.skills", List.of(Map.of("path", "own"))));

        assertThat(model.saw(first.id(), MEDIA_SKILL)).isTrue();
        assertThat(model.saw(second.id(), "Paints the tides of Ys", GITHUB_SKILL))
                .isTrue();
        assertThat(model.saw(second.id(), MEDIA_SKILL)).isFalse();
    }
}
