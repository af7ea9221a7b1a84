package dev.reins.system.takeover;

import static dev.reins.system.fixture.Reins.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.artifacts.ArtifactStore;
import dev.reins.artifacts.DirectoryStore;
import dev.reins.artifacts.S3Bucket;
import dev.reins.artifacts.S3Store;
import dev.reins.artifacts.Verified;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.schemas.Artifact;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.Sha256;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Daytona;
import dev.reins.system.fixture.Docker;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.Seaweed;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

class LargeArtifactsIT {
    private static final String SMALL_HEAP = "-Xmx256m";

    @TempDir
    private Path directory;

    /** Prints the file's SHA-256. Its lines are of a length that shares no factor with any buffer's. */
    private static Request making(long bytes, String then) {
        return Request.shell("yes $(printf %%046d $RANDOM) | head -c %d >video.mp4; sha256sum <video.mp4; %s"
                        .formatted(bytes, then))
                .with("artifacts", List.of("*.mp4"));
    }

    private static String fetchHash(Api api, String id) throws IOException {
        MessageDigest digest = Sha256.digest();
        try (var bytes = new DigestInputStream(api.stream("/v1/runs/" + id + "/artifacts/video.mp4"), digest)) {
            bytes.transferTo(OutputStream.nullOutputStream());
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    private static void assertComesBack(Api api, String id, long bytes) throws IOException {
        JsonNode artifacts = api.awaitEnd(id, "succeeded").path("artifacts");
        assertThat(artifacts).hasSize(1);
        assertThat(artifacts.at("/0/size").asLong()).isEqualTo(bytes);
        assertThat(fetchHash(api, id))
                .isEqualTo(artifacts.at("/0/sha256").asText())
                .isEqualTo(api.stdout(id).text().substring(0, 64));
    }

    private List<String> storedNames() throws IOException {
        try (Stream<Path> files = Files.find(directory, 3, (_, file) -> file.isRegularFile() && file.size() > 0)) {
            return files.map(file -> file.getFileName().toString()).toList();
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void twoHundredMegabytesComeBackFromEveryProviderAcrossAKillInMidUpload() throws Exception {
        long bytes = 200_000_000;
        try (var gate = new Gate();
                Reins reins = new Reins("artifacts-kill")) {
            reins.javaOptions(SMALL_HEAP)
                    .env(Daytona.KEY_VARIABLE, DaytonaDouble.API_KEY)
                    .config("""
                    launcher: { providers: [local, docker, daytona] }
                    providers: { docker: %s, daytona: %s }
                    artifacts: { directory: "%s" }
                    """.formatted(Docker.settings(), Daytona.settings(Daytona.shared()), directory))
                    .start();
            List<String> ids = Stream.of("local", "docker", "daytona")
                    .map(provider ->
                            reins.api().submit(making(bytes, gate.pass()).with("sandbox.provider", provider)))
                    .toList();
            eventually().until(() -> gate.arrivals() == ids.size());
            gate.open();
            eventually()
                    .ignoreExceptions()
                    .until(this::storedNames, names -> names.stream().anyMatch(name -> name.startsWith("draft-")));
            reins.kill();
            assertThat(storedNames()).anyMatch(name -> name.startsWith("draft-"));

            Api api = reins.start().api();
            for (String id : ids) {
                assertComesBack(api, id, bytes);
                assertThat(api.get("/v1/runs/" + id + "/patch").expect(200).text())
                        .isEmpty();
            }
            assertThat(storedNames()).hasSize(ids.size()).allMatch(name -> name.matches("[0-9a-f]{64}"));
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void s3KeepsServesAndErasesThem() throws Exception {
        long bytes = 30_000_000;
        try (var s3 = new Seaweed(directory);
                Reins reins = new Reins("artifacts-s3")) {
            Api api = reins.javaOptions(SMALL_HEAP)
                    .env("ACCESS", Seaweed.ACCESS_KEY)
                    .env("SECRET", Seaweed.SECRET_KEY)
                    .config("""
                    secrets: { A: { env: ACCESS }, S: { env: SECRET } }
                    artifacts: { s3: { endpoint: "%s", bucket: %s, prefix: reins, accessKeySecret: A, secretKeySecret: S } }
                    """.formatted(s3.endpoint(), Seaweed.BUCKET))
                    .start()
                    .api();
            s3.awaitReady();
            Request request = making(bytes, "true");
            String keys = "reins/default/" + request.id() + "/";
            s3.beginUpload(keys + "unfinished");
            assertThat(s3.keys()).hasSize(1);

            String id = api.submit(request);
            assertComesBack(api, id, bytes);
            assertThat(s3.keys())
                    .containsExactly(
                            keys + api.show(id).at("/artifacts/0/sha256").asText());
            assertThat(api.get(
                                    "/v1/runs/" + id + "/artifacts/video.mp4",
                                    "Range",
                                    "bytes=%d-%d".formatted(47 * 500_000 - 4, 47 * 500_000 - 1))
                            .expect(206)
                            .text())
                    .matches("\\d{3}\n");
            assertThat(api.run(Request.shell("true").with("secrets", List.of("S")))
                            .at("/error/code")
                            .asText())
                    .isEqualTo("unsupported");

            api.delete("/v1/runs/" + id).expect(204);
            eventually().untilAsserted(() -> assertThat(s3.keys()).isEmpty());

            assertOnlyTheRightBytesAreStored(new DirectoryStore(directory.resolve("store")));
            assertOnlyTheRightBytesAreStored(store(s3, Seaweed.SECRET_KEY));
            assertThat(s3.keys()).isEmpty();
            assertThatThrownBy(() -> store(s3, "wrong").erase(RunKey.of("a")))
                    .isInstanceOf(Refusal.class)
                    .hasMessageContainingAll("403", "artifacts.s3");
        }
    }

    private static ArtifactStore store(Seaweed s3, String secretKey) {
        return new S3Store(
                new S3Bucket(s3.endpoint(), "eu-west-1", Seaweed.BUCKET, () -> Seaweed.ACCESS_KEY, () -> secretKey),
                "");
    }

    /** The later puts are those of a stale owner, whose sandbox has moved on. */
    private static void assertOnlyTheRightBytesAreStored(ArtifactStore store) throws IOException {
        RunKey run = RunKey.of("a");
        RunKey neighbour = RunKey.of("ab");
        for (int size : List.of(0, 10, 9_000_000)) {
            byte[] right = new byte[size];
            new Random(size).nextBytes(right);
            var artifact = new Artifact("a", size, Sha256.hex(right));
            store.put(run, artifact, new ByteArrayInputStream(right));
            store.put(neighbour, artifact, new ByteArrayInputStream(right));
            for (int wrongSize : size == 0 ? List.of(1) : List.of(size - 1, size)) {
                assertThatIOException()
                        .isThrownBy(() -> store.put(run, artifact, new ByteArrayInputStream(new byte[wrongSize])))
                        .isInstanceOf(Verified.Mismatch.class);
            }
            store.dropDrafts(run);
            store.erase(neighbour);
            assertThat(store.open(neighbour, artifact, 0)).isEmpty();
            try (InputStream kept = store.open(run, artifact, 0).orElseThrow()) {
                assertThat(Sha256.hex(kept.readAllBytes())).isEqualTo(artifact.sha256());
            }
        }
        store.erase(run);
    }
}
