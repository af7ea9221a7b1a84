package dev.reins.system.takeover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.launcher.scripted.ScriptedModelServer;
import dev.reins.system.fixture.AcpAgents;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Entries;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.GitServer;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.Sandboxes;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A run in each phase of a run's life, held there while its owner is lost, and what must be true of each afterwards. */
final class Phases implements AutoCloseable {
    private static final List<String> ACP_ONCE = List.of("initialize", "session/new", "session/prompt");
    private static final int LINES = 2000;

    private final Api api;
    private final Map<String, Gate> gates = new LinkedHashMap<>();
    private final Map<String, String> runs = new LinkedHashMap<>();
    private final Gate end = new Gate();
    private final GitServer git;
    private final ScriptedModelServer model = ScriptedModelServer.start(0);
    private Path label;
    private RandomAccessFile labelReader;
    private String approval;

    Phases(Api api, Path scratch) throws Exception {
        this.api = api;
        git = new GitServer(Files.createDirectory(scratch.resolve("repository")), "unused");
        git.commit("file", "original\n");
    }

    /** Stand-ins for a launcher's git and rm, which first run a hook if the directory that they work on has one. */
    static String pathWithHooks(Path directory) throws IOException {
        Map<String, String> hooks = Map.of(
                "git", "[ ! -f .hold ] || sh .hold",
                "rm", "for tree; do [ ! -f \"$tree/.hold-removal\" ] || sh \"$tree/.hold-removal\"; done");
        for (var hook : hooks.entrySet()) {
            Path program = Files.writeString(
                    directory.resolve(hook.getKey()),
                    "#!/bin/sh\n%s\nPATH=${PATH#*:} exec %s \"$@\"\n".formatted(hook.getValue(), hook.getKey()));
            Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
        return directory + ":" + System.getenv("PATH");
    }

    /** Returns once every run waits in its phase. */
    void enter(Sandboxes sandboxes, Path scratch) throws Exception {
        holdInCreation(sandboxes);

        Request stale = Request.shell("cat built")
                .with("workspace.source.url", git.publicUrl())
                .with("workspace.setup", List.of("cat file >>built; echo built"));
        Request current = stale.with("runId", stale.id() + "-current").with("workspace.source.depth", 1);
        List.of(stale, current).forEach(api::output);
        git.git("branch", "new");
        hold("clone");
        git.holdAt(gates.get("clone"));
        submit("clone", Request.shell("cat file").with("workspace.source.url", git.publicUrl()));
        submit("stale snapshot", stale.with("runId", stale.id() + "-again"));
        submit("current snapshot", current.with("runId", current.id() + "-again"));
        Stream.of("stale snapshot", "current snapshot")
                .forEach(phase -> api.awaitLine(runs.get(phase), "status", "Starting from the snapshot"));

        Path source = Files.createDirectory(scratch.resolve("source"));
        Exited.run(new ProcessBuilder("git", "init", source.toString()), "").successfully();
        Files.writeString(source.resolve("file"), "original\n");
        Files.writeString(source.resolve(".hold"), hold("copy"));
        submit(
                "copy",
                Request.shell("echo changed >>file; %s; cat file".formatted(end.pass()))
                        .with("workspace.source.url", source.toString()));
        submit(
                "setup",
                Request.shell("cat steps")
                        .with("workspace.setup", List.of("echo one >>steps; " + bash("setup"), "echo two >>steps")));
        submit("handshake", AcpAgents.stub("""
                hear; %s; say '"id":1,"result":{"protocolVersion":1}'
                hear; say '"id":2,"result":{"sessionId":"s"}'
                hear; message done; finish""".formatted(hold("handshake"))));
        submit(
                "line",
                Request.shell("seq %d; printf 'half \\xf0\\x9f'; %s; printf '\\x90\\x8e\\n'; seq %1$d"
                        .formatted(LINES, hold("line"))));
        submit("approval", AcpAgents.stub("""
                handshake; call push '"rawInput":{"command":"git push"}'
                ask push && complete push && message done
                finish""").with("policy.default", "ask"));
        // Only the host provider's jobs have the launcher's PATH, and so its hooks.
        submit(
                "patch",
                Request.shell("echo work >file; echo \"$HOLD\" >.hold")
                        .with("env.HOLD", hold("patch"))
                        .with("sandbox.provider", "host"));
        submit("expect", Request.shell("true").with("expect.command", bash("expect")));
        submit("teardown", Request.shell("echo \"$HOLD\" >~/.hold-removal").with("env.HOLD", hold("teardown")));
        gates.values().forEach(Gate::awaitArrival);
        // Last, since real agents wait for a command only so long before they go on without it.
        submit("scripted model", Request.codex("RUN: %s\nRUN: echo $((6 * 7))".formatted(hold("scripted model"))));
        submit(
                "turn",
                AcpAgents.grok(
                        model,
                        "RUN: echo once >>count; %s\nRUN: echo \"ran $(cat count) in all\"".formatted(hold("turn"))));
        gates.values().forEach(Gate::awaitArrival);
        approval = AcpAgents.awaitApproval(api, runs.get("approval"), "git push");
    }

    /** The provider opens a sandbox's label as it makes it. As a FIFO, that blocks until there is a reader. */
    private void holdInCreation(Sandboxes sandboxes) throws Exception {
        Request request = Request.shell("echo made");
        label = Files.createDirectory(sandboxes.of(request.id())).resolve("reins-local");
        Path fifo = label.resolveSibling("../" + request.id());
        Exited.run(new ProcessBuilder("mkfifo", fifo.toString()), "").successfully();
        Files.move(fifo, label);
        submit("creation", request);
        Sandboxes.placeOf(api, request.id());
    }

    /** Lets them all go on under their new owner. The run on a host copy then waits again, having changed its workspace. */
    void leave() throws IOException {
        labelReader = new RandomAccessFile(label.toFile(), "rw");
        for (Gate gate : gates.values()) {
            gate.open();
        }
        AcpAgents.answer(api, runs.get("approval"), approval, true);
        end.awaitArrival();
    }

    Collection<String> runIds() {
        return runs.values();
    }

    String runOnAHostCopy() {
        return runs.get("copy");
    }

    void assertAllEndAsIfUndisturbed() throws IOException {
        end.open();
        Map<String, Entries> journals = new HashMap<>();
        runs.forEach((phase, id) -> {
            long last = api.awaitEnd(id, "succeeded").path("lastSeq").asLong();
            journals.put(phase, api.journal(id).spanning(0, last));
        });
        assertThat(journals.get("creation").texts("stdout")).containsExactly("made");
        assertThat(journals.get("clone").texts("stdout")).containsExactly("original");
        assertThat(journals.get("stale snapshot").texts("setup")).containsExactly("built");
        assertThat(journals.get("current snapshot").texts("setup")).isEmpty();
        for (String phase : List.of("stale snapshot", "current snapshot")) {
            assertThat(journals.get(phase).texts("stdout")).as(phase).containsExactly("original");
        }
        assertThat(journals.get("copy").texts("stdout")).containsExactly("original", "changed");
        assertThat(journals.get("setup").texts("stdout")).containsExactly("one", "two");
        for (String phase : List.of("setup", "expect")) {
            List<String> words = journals.get(phase).texts("setup");
            assertThat(words).as(phase).hasSize(2).containsOnly(words.getFirst());
        }
        String numbers = IntStream.rangeClosed(1, LINES).mapToObj(i -> i + "\n").collect(Collectors.joining());
        Entries.assertSameBytes(journals.get("line").stdout(), (numbers + "half 🐎\n" + numbers).getBytes(UTF_8));
        assertThat(AcpAgents.methods(AcpAgents.heard(api, runs.get("handshake"))))
                .isEqualTo(ACP_ONCE);
        assertThat(AcpAgents.methods(AcpAgents.heard(api, runs.get("approval"))))
                .containsExactly("initialize", "session/new", "session/prompt", "");
        assertThat(AcpAgents.methods(AcpAgents.messages(journals.get("turn"), "stdin")))
                .filteredOn(method -> !method.isEmpty())
                .isEqualTo(ACP_ONCE);
        assertThat(result("approval")).isEqualTo("done");
        assertThat(result("turn")).contains("ran once in all");
        assertThat(result("scripted model")).contains("42");
        assertThat(api.get("/v1/runs/" + runs.get("patch") + "/patch")
                        .expect(200)
                        .text())
                .containsOnlyOnce("+work\n");
        for (String phase : List.of("scripted model", "turn", "setup", "handshake", "line", "expect")) {
            assertThat(gates.get(phase).arrivals())
                    .as("the starts in %s", phase)
                    .isOne();
        }
    }

    private String result(String phase) {
        return api.show(runs.get(phase)).path("result").asText();
    }

    private void submit(String phase, Request request) {
        runs.put(phase, api.submit(request));
    }

    /** A command for sh that prints a word of its process's own before it is held, and again after. */
    private String bash(String phase) throws IOException {
        return "bash <<'END'\nword=$SRANDOM; echo $word; %s; echo $word\nEND".formatted(hold(phase));
    }

    private String hold(String phase) throws IOException {
        var gate = new Gate();
        gates.put(phase, gate);
        return gate.pass();
    }

    @Override
    public void close() throws IOException {
        for (Gate gate : gates.values()) {
            gate.close();
        }
        if (labelReader != null) {
            labelReader.close();
        }
        end.close();
        git.close();
        model.close();
    }
}
