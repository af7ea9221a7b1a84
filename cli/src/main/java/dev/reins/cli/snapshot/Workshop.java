package dev.reins.cli.snapshot;

import com.fasterxml.jackson.core.JacksonException;
import dev.reins.sandboxes.docker.EngineImages;
import dev.reins.schemas.Json;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Builds, scans and tries images in the engine that the provider docker uses. */
record Workshop(EngineImages engine, ReleaseSection release, Progress progress) {
    static final String PLATFORM = "linux/amd64";

    /** On an image: the name that it was built for. */
    static final String LABEL = "dev.reins.release";

    private static final Duration SMOKE_DEADLINE = Duration.ofMinutes(5);

    /** An image that has a passing tag, and loses it when closed. */
    record Candidate(EngineImages engine, String reference, EngineImages.Image image) implements AutoCloseable {
        @Override
        public void close() throws IOException {
            engine.untag(reference);
        }
    }

    Candidate build(Path folder, ReleaseName name) throws IOException, InterruptedException {
        progress.step("Building the target %s of %s".formatted(release.target(), release.folder()));
        String reference = "localhost/reins-candidate:" + UUID.randomUUID();
        List<String> arguments = new ArrayList<>(List.of(
                "build", "--target=" + release.target(), "--tag=" + reference, "--label=" + LABEL + "=" + name));
        arguments.addAll(release.buildOptions());
        // Last, so that the pins prevail.
        arguments.addAll(ImageInputs.buildArguments(folder));
        builder().succeed("The build", arguments);
        return new Candidate(
                engine,
                reference,
                engine.find(reference)
                        .orElseThrow(() -> new IOException(
                                "The build left no image in the engine. Have `%s build` load what it builds."
                                        .formatted(release.builder()))));
    }

    /** The inputs are scanned too, for the Dockerfile and the locks. */
    void scan(Checkout checkout, Candidate candidate) throws IOException, InterruptedException {
        progress.step("Scanning");
        TrivyReport ofImage = trivy(
                "image",
                "--image-src=docker",
                "--scanners=vuln,secret",
                "--image-config-scanners=secret",
                candidate.reference());
        if (!ofImage.layers().equals(candidate.image().layers())) {
            throw new IOException(
                    "The scan's report is of another image than the one that was built. Check release.scan.program.");
        }
        List<Finding> findings = new ArrayList<>(ofImage.findings());
        for (Path input : ImageInputs.paths(checkout.folder())) {
            trivy("fs", "--scanners=vuln,misconfig", input.toString())
                    .findings()
                    .forEach(finding ->
                            findings.add(finding.under(checkout.root().relativize(input))));
        }
        ScanRules.Verdict verdict = release.scan().judge(findings, LocalDate.now(ZoneOffset.UTC));
        verdict.noted().forEach(progress::note);
        Blocked.unlessEmpty(
                verdict.blocking(),
                "The scan blocks the image. Mend each finding, or give it an entry in release.scan.exceptions:");
    }

    void smokeTest(Candidate candidate) throws IOException, InterruptedException {
        progress.step("Running the smoke test");
        // The deadline is inside, since a container would outlive the command that started it.
        builder()
                .succeed(
                        "The smoke test",
                        List.of(
                                "run",
                                "--rm",
                                "--pull=never",
                                "--network=none",
                                "--entrypoint=timeout",
                                candidate.image().id(),
                                "-s",
                                "KILL",
                                Long.toString(SMOKE_DEADLINE.toSeconds()),
                                "sh",
                                "-exc",
                                release.smokeTest()));
    }

    /** It has the user's logins to registries. */
    Program builder() throws IOException {
        return program(release.builder(), Path.of("").toAbsolutePath());
    }

    /** In an empty directory, where no .trivyignore can hide a vulnerability wherever it occurs. */
    private TrivyReport trivy(String command, String... arguments) throws IOException, InterruptedException {
        Path directory = Files.createTempDirectory("reins-scan");
        Path report = directory.resolve("report.json");
        try {
            Stream<String> usual = Stream.of(
                    command,
                    "--format=json",
                    "--output=" + report,
                    "--quiet",
                    "--timeout=%dm".formatted(release.stepMinutes()));
            program(release.scan().program(), directory)
                    .succeed(
                            "The scan",
                            Stream.concat(usual, Stream.of(arguments)).toList());
            return TrivyReport.of(Json.MAPPER.readTree(report.toFile()));
        } catch (JacksonException | FileNotFoundException e) {
            throw new IOException("The scan left no report in JSON. Check release.scan.program.", e);
        } finally {
            Files.deleteIfExists(report);
            Files.delete(directory);
        }
    }

    private Program program(String command, Path directory) throws IOException {
        String host = engine.host();
        // An attestation would make the pushed digest that of an index, and not of the image.
        Map<String, String> environment = Map.of(
                "DOCKER_HOST",
                host,
                "DOCKER_CONTEXT",
                "",
                "CONTAINER_HOST",
                host,
                "BUILDX_NO_DEFAULT_ATTESTATIONS",
                "1");
        return new Program(
                command.contains("/") ? Path.of(command).toAbsolutePath().toString() : command,
                directory,
                environment,
                release.stepDeadline(),
                true);
    }
}
