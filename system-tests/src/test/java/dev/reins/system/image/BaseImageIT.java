package dev.reins.system.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.harnesses.Launch;
import dev.reins.harnesses.Placement;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.sandboxes.fixture.SandboxImage;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.SpyModel;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The target `base` by itself, with no launcher. */
@Tag("image")
class BaseImageIT {
    private static String image;

    @TempDir
    Path given;

    @BeforeAll
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    static void build() {
        image = SandboxImage.base();
    }

    @ParameterizedTest
    @ValueSource(strings = {"grok", "codex"})
    void aRealAgentWorksAsAnyUidWithNoNetworkButItsModelAndSeesTheSkills(String name) throws Exception {
        Harness harness = Harnesses.require(name);
        try (var model = new SpyModel().up();
                var box = Box.of(image, given)) {
            Launch launch = harness.launch(
                    Json.read(
                            Json.bytes(Map.of("prompt", "RUN: echo $(id -u) $HOME $(ls /sys/class/net) >made")),
                            RunRequest.class),
                    new Placement(
                            "/tmp/work", "/tmp", name, new Placement.Model(model.baseUrl(), "scripted"), true, null));
            for (var file : launch.homeFiles().entrySet()) {
                Path path = given.resolve("home").resolve(file.getKey());
                Files.createDirectories(path.getParent());
                Files.writeString(path, file.getValue());
            }
            Files.writeString(given.resolve("stdin"), launch.stdin());
            int port = URI.create(model.baseUrl()).getPort();
            var arguments = new ArrayList<>(List.of(
                    "" + port, harness.skillsDirectory().orElseThrow(), launch.keyVariable() + "=" + SpyModel.KEY));
            launch.env().forEach((key, value) -> arguments.add(key + "=" + value));
            arguments.addAll(launch.argv());

            Process relay = new ProcessBuilder("socat", "UNIX-LISTEN:model.sock,fork,mode=666", "TCP:127.0.0.1:" + port)
                    .directory(given.toFile())
                    .start();
            try {
                Reins.eventually().until(() -> Files.exists(given.resolve("model.sock")));
                box.bash("""
                        socat "TCP-LISTEN:$1,bind=127.0.0.1,fork" UNIX-CONNECT:/given/model.sock &>/dev/null &
                        until (: </dev/tcp/127.0.0.1/"$1") 2>/dev/null; do sleep 0.05; done
                        cp -R /given/home/. "$HOME"
                        /opt/reins/bin/link-skills "$2"
                        mkdir work && cd work
                        cat /given/stdin | env -i HOME="$HOME" PATH="$PATH" "${@:3}"
                        """, arguments.toArray(String[]::new)).successfully();
            } finally {
                relay.destroy();
            }

            assertThat(box.bash("! whoami &>/dev/null && cat work/made").successfully())
                    .isEqualTo("54321 /tmp lo\n");
            assertThat(model.saw("take frames from video", "Read GitHub issues"))
                    .as("the model saw the skills")
                    .isTrue();
        }
    }

    @Test
    void itsProgramsRunForAnyUidAndNoneIsProprietary() throws Exception {
        try (var box = Box.of(image, given)) {
            assertThat(box.bash("""
                    for program in git gh node npm codex-acp; do $program --version >/dev/null; done
                    ffmpeg -nostdin -loglevel error -f lavfi -i testsrc=duration=0.1 clip.mp4
                    find /opt/reins/{harnesses,skills,bin,node,gh} ! -type l \\( ! -readable -o -writable -o ! -user root \\)
                    ls /opt/reins/harnesses | sed 's/-[0-9a-f]*$//' | sort
                    """).successfully().lines()).containsExactly("codex", "codex-acp", "grok");
            assertThat(box.bash("/opt/reins/bin/service editor"))
                    .isEqualTo(new Exited(1, "This image has no editor. Use the sandbox image's target `full`.\n"));
        }
    }

    @Test
    void itIsNotRootAndStartsNothing() {
        assertThat(Podman.shared()
                        .run(
                                "run",
                                "--rm",
                                "--network=none",
                                image,
                                "sh",
                                "-c",
                                "id -un; pwd; touch file; ps -e -o comm="))
                .isEqualTo("agent\n/workspace\nsh\nps\n");
        assertThat(Podman.shared().run("inspect", "--format={{.Config.Entrypoint}} {{.Config.Cmd}}", image))
                .startsWith("[] [sleep infinity]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            image/sandbox/locks/gh/conda-lock.json                   | "sha256": " | does not have its locked SHA-256
            harnesses/src/main/resources/pins/grok/package-lock.json | sha512-     | npm did not install grok
            """)
    void aWrongChecksumStopsTheBuild(String lock, String before, String message) throws Exception {
        Exited.run(
                        new ProcessBuilder(
                                        "cp",
                                        "-a",
                                        "--parents",
                                        "image/sandbox",
                                        "harnesses/src/main/resources/pins",
                                        given.toString())
                                .directory(Reins.ROOT.toFile()),
                        "")
                .successfully();
        Files.writeString(
                given.resolve(lock),
                Files.readString(given.resolve(lock)).replaceFirst(before + ".{8}", before + "00000000"));

        assertThatThrownBy(() -> SandboxImage.build(given.resolve("image/sandbox"), "base"))
                .hasMessageContaining(message);
    }
}
