package dev.reins.cli.snapshot;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import java.time.Duration;
import java.util.List;

/**
 * The configuration's {@code release}, which only {@code reins snapshot} reads.
 *
 * @param folder the build context, from the repository's root
 * @param builder the docker or podman command
 * @param smokeTest for sh, in the image and with no network
 * @param repository for the provider docker. One under localhost/ stays in the engine
 */
public record ReleaseSection(
        String folder,
        String target,
        String branch,
        String prefix,
        String builder,
        List<String> buildOptions,
        String smokeTest,
        String repository,
        Integer stepMinutes,
        DaytonaRules daytona,
        ScanRules scan) {
    private static final String SMOKE_TEST =
            "test \"$(id -u)\" != 0; git --version; gh --version; ffmpeg -version; node --version; codex --version; grok --version";

    public ReleaseSection {
        folder = requireNonNullElse(folder, "image/sandbox");
        target = requireNonNullElse(target, "full");
        branch = requireNonNullElse(branch, "main");
        prefix = requireNonNullElse(prefix, "reins-sandbox");
        builder = requireNonNullElse(builder, "docker");
        smokeTest = requireNonNullElse(smokeTest, SMOKE_TEST);
        repository = requireNonNullElse(repository, "localhost/reins-sandbox");
        stepMinutes = requireNonNullElse(stepMinutes, 60);
        daytona = requireNonNullElseGet(daytona, () -> Json.MAPPER.convertValue(Json.object(), DaytonaRules.class));
        scan = requireNonNullElseGet(scan, () -> Json.MAPPER.convertValue(Json.object(), ScanRules.class));
    }

    public static ReleaseSection defaults() {
        return Json.MAPPER.convertValue(Json.object(), ReleaseSection.class);
    }

    /** How long one build, scan, push or pull may take. */
    Duration stepDeadline() {
        return Duration.ofMinutes(stepMinutes);
    }

    public void check() {
        if (!folder.matches("[^/\\x00][^\\x00]*")
                || List.of(folder.split("/", -1)).contains("..")) {
            throw Field.invalid("release.folder", "must be a path within the repository, such as image/sandbox");
        } else if (!prefix.matches(ReleaseName.PREFIX)) {
            throw Field.invalid(
                    "release.prefix",
                    "must be at most 64 lower-case letters and digits, with single dashes between them");
        } else if (!repository.matches("(localhost|[a-z0-9-]+\\.[a-z0-9.-]+)(:\\d+)?(/[a-z0-9][a-z0-9._-]*)+")) {
            throw Field.invalid(
                    "release.repository",
                    "must be a host and a path in lower case with no tag, such as ghcr.io/acme/sandbox or localhost/reins-sandbox");
        } else if (smokeTest.isBlank()) {
            throw Field.invalid("release.smokeTest", "is empty. Leave it out for the default");
        }
        Field.identifier("release.target", target);
        Field.positive("release.stepMinutes", stepMinutes);
        daytona.check();
        scan.check();
    }
}
