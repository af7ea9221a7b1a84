package dev.reins.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.harnesses.Architecture;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.harnesses.Pin;
import dev.reins.launcher.pins.PinCache;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Restraints;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.Spool;
import dev.reins.schemas.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Tries out each provider, and each installed harness in the default provider's sandbox. */
record SandboxChecks(List<SandboxProvider> providers, PinCache pins) {
    private static final Duration VERSION_PATIENCE = Duration.ofSeconds(20);
    private static final int MAX_OUTPUT_BYTES = 64 * 1024;
    private static final int MAX_QUOTED_CHARS = 400;

    List<Check> all() {
        List<Check> checks = new ArrayList<>();
        providers.forEach(provider -> checks.add(Check.vital("sandbox " + provider.name(), () -> isolation(provider))));
        for (Harness harness : Harnesses.all()) {
            harness.pin().ifPresent(pin -> checks.add(Check.optional("harness " + harness.name(), () -> harness(pin))));
        }
        return checks;
    }

    private static Finding isolation(SandboxProvider provider) throws IOException {
        Optional<String> problem = provider.probe();
        if (problem.isPresent()) {
            return Finding.problem(problem.get());
        } else if (provider.abilities().namedSnapshots()) {
            return Finding.ok("It accepts the key, and has the configured snapshot.");
        } else if (provider.abilities().images()) {
            return Finding.ok("Its engine answers.");
        }
        return provider.isolates()
                ? Finding.ok("It starts, and confines what runs in it.")
                : Finding.warning(
                        "It starts, but confines nothing. Use the local provider for agents that you do not trust.");
    }

    private Finding harness(Pin pin) throws IOException, InterruptedException {
        if (Stream.of(Architecture.values())
                .allMatch(any -> pins.installed(pin.on(any)).isEmpty())) {
            return missing(pin);
        }
        SandboxProvider provider = providers.getFirst();
        if (provider.probe().isPresent()) {
            return Finding.warning("Installed, but not tried. Mend the %s sandbox first.".formatted(provider.name()));
        }
        if (provider.abilities().namedSnapshots()) {
            return Finding.ok(
                    "Installed. Not tried, as it would be uploaded to a %s sandbox.".formatted(provider.name()));
        }
        return Trial.on(provider, sandbox -> {
            Pin build = pin.on(sandbox.architecture());
            Optional<Path> home = pins.installed(build);
            return home.isPresent() ? version(sandbox, build, home.get()) : missing(build);
        });
    }

    private Finding missing(Pin pin) {
        return pins.obstacle(pin)
                .map(Finding::warning)
                .orElse(Finding.ok(
                        "Not installed yet. Its first run fetches it, as does `%s`.".formatted(PinCache.command(pin))));
    }

    private static Finding version(Sandbox sandbox, Pin pin, Path home) throws IOException, InterruptedException {
        Job job = sandbox.job("version");
        job.start(new JobSpec(
                List.of(sandbox.toolPath(home) + "/" + pin.executable(), "--version"),
                Map.of(),
                Map.of(),
                new byte[0],
                false,
                List.of(home),
                MAX_OUTPUT_BYTES,
                Duration.ZERO,
                Restraints.NONE));
        var stdout = new ByteArrayOutputStream();
        var stderr = new ByteArrayOutputStream();
        try (Spool spool = job.follow(0, 0)) {
            Spool.Event event = spool.next(VERSION_PATIENCE);
            for (; event instanceof Spool.Output output; event = spool.next(VERSION_PATIENCE)) {
                (output.channel() == Spool.Channel.STDOUT ? stdout : stderr).writeBytes(output.bytes());
            }
            if (event instanceof Spool.Exited exited && exited.status() == 0) {
                return Finding.ok(quote(stdout));
            }
            return Finding.warning("Its --version %s in a sandbox (%s). Delete %s, then run `%s`.%s"
                    .formatted(
                            event instanceof Spool.Exited exited ? "exited with " + exited.status() : "did not end",
                            quote(stderr),
                            home,
                            PinCache.command(pin),
                            pin.needsGlibc() ? " It needs an image with glibc, which Alpine lacks." : ""));
        }
    }

    private static String quote(ByteArrayOutputStream said) {
        return Text.cap(said.toString(UTF_8).strip(), MAX_QUOTED_CHARS);
    }
}
