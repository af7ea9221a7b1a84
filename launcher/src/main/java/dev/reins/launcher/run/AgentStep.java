package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.harnesses.Launch;
import dev.reins.harnesses.Pin;
import dev.reins.harnesses.Placement;
import dev.reins.harnesses.policy.CommandPolicy;
import dev.reins.harnesses.policy.Gate;
import dev.reins.launcher.ModelProbe;
import dev.reins.launcher.pins.PinCache;
import dev.reins.sandboxes.EgressFilter;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Restraints;
import dev.reins.sandboxes.SandboxFile;
import dev.reins.schemas.RunError;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Installs, configures and runs the agent itself. */
final class AgentStep {
    static final String STEP = "agent";

    private final RunContext run;
    private final Deadline setupDeadline;
    private final ModelAccess access;

    AgentStep(RunContext run) {
        this.run = run;
        this.access = new ModelAccess(run);
        this.setupDeadline = Deadline.setup(run.request(), run.progress().startedAt());
    }

    void perform() throws IOException, InterruptedException {
        Optional<Pin> pin = pin();
        List<Path> tools = supplyHarness();
        Optional<CommandPolicy> policy = CommandPolicy.of(run.request());
        Optional<CommandPolicy> gated = policy.filter(_ -> run.harness().isGated());
        var placement = new Placement(
                run.sandbox().workspace(),
                run.sandbox().home(),
                pin.map(it -> bundled(it).orElseGet(() -> run.sandbox().toolPath(tools.getFirst())) + "/"
                                + it.executable())
                        .orElse(null),
                access.arrange(),
                run.provider().isolates(),
                gated.isPresent() ? Gate.hookCommand(run.steps().desk(STEP)) : null,
                run.succession().session().orElse(null));
        Launch launch = run.harness().launch(run.request(), placement);
        if (!launch.homeFiles().isEmpty()) {
            if (run.succession().isThreaded() && run.progress().settings().isEmpty()) {
                run.steps()
                        .intend(
                                new Note.Configuring(launch.homeFiles().keySet().stream()
                                        .sorted()
                                        .toList()),
                                setupDeadline);
            }
            run.steps()
                    .change(
                            // An heir that gives the agent another holder writes its settings anew.
                            "configure"
                                    + run.progress()
                                            .held()
                                            .map(held -> "-" + held.passId())
                                            .or(() -> run.progress()
                                                    .guarded()
                                                    .map(guarded -> "-"
                                                            + URI.create(guarded.url())
                                                                    .getPort()))
                                            .orElse(""),
                            null,
                            setupDeadline,
                            () -> run.sandbox().write(homeFiles(launch)));
        }
        var restraints = new Restraints(
                run.request().isReadOnly(),
                launch.etcFiles(),
                gated.map(Gate::deskFiles).orElse(Map.of()));
        var plan = new JobPlan(
                STEP,
                JobPlan.Role.AGENT,
                StatusChange.to(RunStatus.RUNNING, null),
                run.steps().network().forAgent(spec(launch, pin, tools, restraints), placement.model()),
                Deadline.total(run.request(), run.progress().startedAt()));
        MeterWatch meter =
                run.progress().held().map(held -> new MeterWatch(run, held)).orElse(null);
        Steps.Change agent = () -> run.steps()
                .agent(plan, policy.orElse(null), meter, cue -> run.harness().reply(cue, run.request(), placement));
        Optional<EgressFilter> filter = run.provider().egressFilter();
        Placement.Model model = placement.model();
        if (filter.isPresent() && model != null) {
            new EgressWatch(
                            run,
                            new ModelProbe(
                                    run.sandbox(),
                                    filter.get(),
                                    URI.create(model.servedBy()),
                                    run.request().env()))
                    .during(agent);
        } else {
            agent.make();
        }
        Optional<RunError> refused = meter == null ? Optional.empty() : meter.verdict(plan.deadline());
        if (refused.isPresent()) {
            throw new Halt(refused.get());
        }
    }

    /** Puts the harness in the sandbox, unless its image has that very pin. Returns what it supplied. */
    List<Path> supplyHarness() throws IOException, InterruptedException {
        Optional<Pin> lacking = pin().filter(pin -> bundled(pin).isEmpty());
        return lacking.isPresent() ? List.of(supply(lacking.get())) : List.of();
    }

    private Optional<String> bundled(Pin pin) {
        return run.sandbox().bundled("harnesses/" + run.services().pins().directoryName(pin));
    }

    private Optional<Pin> pin() {
        return run.harness()
                .pin()
                .filter(_ -> run.request().command().isEmpty())
                .map(any -> any.on(run.sandbox().architecture()));
    }

    /** As part of setup: a slow upload can be cancelled, and is not held against the agent's own start. */
    private Path supply(Pin pin) throws IOException, InterruptedException {
        Path tool = install(pin);
        if (run.progress().beganAt(STEP).isEmpty() && run.sandbox().lacksTool(tool)) {
            run.steps().await("Copying %s into the sandbox".formatted(pin.name()), setupDeadline, () -> {
                run.sandbox().supplyTool(tool);
                return tool;
            });
        }
        return tool;
    }

    private Path install(Pin pin) throws IOException, InterruptedException {
        PinCache pins = run.services().pins();
        Optional<Path> installed = pins.installed(pin);
        return installed.isPresent()
                ? installed.get()
                : run.steps()
                        .await(
                                "Installing %s (first use only)".formatted(pin.name()),
                                setupDeadline,
                                () -> pins.install(pin, run.request().limits().setup()));
    }

    private JobSpec spec(Launch launch, Optional<Pin> pin, List<Path> tools, Restraints restraints) {
        Map<String, String> env = new HashMap<>(run.request().env());
        env.putAll(launch.env());
        env.putAll(access.proxyExemption());
        Map<String, String> secrets = new HashMap<>(run.credentials().variables());
        if (launch.keyVariable() != null) {
            secrets.put(launch.keyVariable(), access.key());
        }
        return new JobSpec(
                pin.filter(Pin::needsGlibc)
                        .map(it -> withGlibc(it, launch.argv()))
                        .orElse(launch.argv()),
                env,
                secrets,
                launch.stdin().getBytes(UTF_8),
                run.harness().converses(),
                tools,
                Steps.MAX_OUTPUT_BYTES,
                Steps.STOP_GRACE,
                restraints);
    }

    static List<String> withGlibc(Pin pin, List<String> argv) {
        return Stream.concat(
                        Scripts.argv("glibc", pin.architecture().glibcLoader(), pin.name()).stream(), argv.stream())
                .toList();
    }

    private static List<SandboxFile> homeFiles(Launch launch) {
        return launch.homeFiles().entrySet().stream()
                .map(file -> new SandboxFile(
                        SandboxFile.Root.HOME, file.getKey(), file.getValue().getBytes(UTF_8), false))
                .toList();
    }
}
