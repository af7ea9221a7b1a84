package dev.reins.sandboxes;

import static dev.reins.sandboxes.Specs.command;
import static dev.reins.sandboxes.Specs.sh;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.AbstractList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What every provider promises. */
@Execution(ExecutionMode.CONCURRENT)
public abstract class SandboxProviderContract {
    protected static final Spool.Exited SUCCESS = new Spool.Exited(0, Spool.Cut.NONE);

    /** A command that outlasts the test, and that no other test runs. */
    protected final String sleeper = "sleep 600." + ThreadLocalRandom.current().nextLong(1L << 40, 1L << 41);

    protected SandboxProvider provider;
    protected String place;
    protected Sandbox sandbox;
    private int jobs;

    /** A new instance each time, as another launcher would have. */
    protected abstract SandboxProvider newProvider() throws IOException;

    /** Sends KILL to the main process of the supervisor of the first job, which alone is running. */
    protected abstract void killSupervisor() throws Exception;

    /** The command lines of all processes where the sandbox runs. */
    protected abstract List<String> commandLines() throws Exception;

    /** The contents of all the sandbox's files, spools included. */
    protected abstract List<String> storedFiles() throws Exception;

    protected String sandboxName(String stem) {
        return stem;
    }

    /** The name of the test's job of this number. {@link #start} counts from 1. */
    protected String jobName(int number) {
        return "job-" + number;
    }

    /** Whether jobs may get this variable from the sandbox's image. */
    protected boolean mayBeTheImages(String variable) {
        return false;
    }

    protected boolean makesWorkspacesReadOnly() {
        return provider.abilities().readOnlyWorkspace();
    }

    @BeforeEach
    protected void createSandbox() throws Exception {
        provider = newProvider();
        place = provider.placeFor(sandboxName("run-1"));
        sandbox = provider.create(place, FencingToken.FIRST);
    }

    @AfterEach
    protected void destroySandbox() throws Exception {
        provider.destroy(place);
        provider.close();
        assertNoSleeper();
    }

    protected Job start(Specs spec) throws IOException {
        Job job = sandbox.job(jobName(++jobs));
        job.start(spec.build());
        return job;
    }

    protected Job startAtDesk(String script) throws IOException {
        Job job = sandbox.job(jobName(0));
        job.start(sh(script).desk(sandbox.desk(jobName(0))).interactive().build());
        return job;
    }

    protected Transcript run(Specs spec) throws Exception {
        return Transcript.toEnd(start(spec));
    }

    /** The stdout of a job that must succeed with nothing on stderr. */
    protected String output(Specs spec) throws Exception {
        Transcript result = run(spec);
        assertThat(result.stderr()).isEmpty();
        assertThat(result.ending()).isEqualTo(SUCCESS);
        return result.stdout();
    }

    protected void assertNoSleeper() throws Exception {
        assertThat(commandLines()).noneMatch(line -> line.contains(sleeper));
    }

    protected static SandboxFile file(String path, String content) {
        return new SandboxFile(SandboxFile.Root.WORKSPACE, path, content.getBytes(UTF_8), false);
    }

    @Test
    void passesItsProbe() {
        assertThat(provider.probe()).isEmpty();
    }

    @Test
    void aTokenShutsOutEveryLowerOneByTurnAndThenByEpoch() throws Exception {
        provider.find(place, new FencingToken(1, 9));
        Sandbox former = provider.create(place, new FencingToken(1, 10));
        sandbox = provider.find(place, new FencingToken(2, 1)).orElseThrow();
        sandbox.write(List.of(file("f", "heir's\n")));
        Job running = start(sh("cat - f").interactive());

        assertThatIOException()
                .isThrownBy(() -> provider.find(place, new FencingToken(1, 10)))
                .withMessageContaining("later owner");
        assertThatIOException()
                .isThrownBy(() -> provider.create(place, new FencingToken(1, 11)))
                .withMessageContaining("later owner");
        assertThatIOException().isThrownBy(() -> former.write(List.of(file("f", "stale"))));
        assertThatIOException().isThrownBy(() -> former.fillWorkspace(_ -> {}));
        assertThatIOException()
                .isThrownBy(() -> former.job("late").start(sh("echo stale >f").build()));
        assertThatIOException().isThrownBy(() -> former.job(jobName(1)).send(1, "stale".getBytes(UTF_8)));
        former.job(jobName(1)).stop();

        running.send(1, new byte[0]);
        Transcript result = Transcript.toEnd(running);
        assertThat(result.stdout()).isEqualTo("heir's\n");
        assertThat(result.ending()).isEqualTo(SUCCESS);
    }

    @Test
    void anOwnerThatWakesInsideAFillLeavesItsHeirsWorkspaceAlone() throws Exception {
        Sandbox former = sandbox;

        assertThatIOException()
                .isThrownBy(() -> former.fillWorkspace(stale -> {
                    sandbox = provider.create(place, new FencingToken(0, 2));
                    sandbox.fillWorkspace(fresh -> Files.writeString(fresh.resolve("f"), "heir's\n"));
                    Files.writeString(stale.resolve("f"), "stale");
                }));

        assertThat(output(command("cat", "f"))).isEqualTo("heir's\n");
    }

    @Test
    void anOwnerThatWakesInsideAWriteLeavesItsHeirsFilesAlone() throws Exception {
        Sandbox former = sandbox;
        List<SandboxFile> takenOverHalfway = new AbstractList<>() {
            @Override
            public SandboxFile get(int index) {
                if (index == 1) {
                    assertThatNoException().isThrownBy(() -> {
                        sandbox = provider.create(place, new FencingToken(0, 2));
                        sandbox.write(List.of(file("0", "heir's\n"), file("1", "heir's\n")));
                    });
                }
                return file(Integer.toString(index), "stale");
            }

            @Override
            public int size() {
                return 2;
            }
        };

        assertThatIOException().isThrownBy(() -> former.write(takenOverHalfway));

        assertThat(output(command("cat", "0", "1"))).isEqualTo("heir's\nheir's\n");
    }

    @Test
    void aSandboxThatALateCreateBringsBackIsListedAndStartsNoFormerOwnersJob() throws Exception {
        Sandbox former = provider.create(place, new FencingToken(0, 2));
        provider.destroy(place);

        provider.create(place, FencingToken.FIRST);

        assertThatIOException()
                .isThrownBy(() -> former.job("agent").start(command("true").build()));
        // A service's list may lag.
        await().untilAsserted(
                        () -> assertThat(provider.list(sandboxName("run-"))).containsValue(place));
    }

    @Test
    void createAndDestroyCanBeRepeated() throws Exception {
        output(sh("echo w >w; echo h >~/h; echo t >\"$TMPDIR/t\""));
        sandbox = provider.create(place, FencingToken.FIRST);
        assertThat(output(sh("cat w ~/h \"$TMPDIR/t\""))).isEqualTo("w\nh\nt\n");

        provider.destroy(place);
        provider.destroy(place);
        assertThat(provider.find(place, FencingToken.FIRST)).isEmpty();
        assertThat(provider.find(provider.placeFor("never-made"), FencingToken.FIRST))
                .isEmpty();
        assertThatIOException().isThrownBy(() -> start(command("true"))).withMessageContaining("removed");
        assertThat(Transcript.toEnd(sandbox.job(jobName(1))).ending()).isInstanceOf(Spool.Lost.class);
    }

    @Test
    void racingAndRepeatedStartsRunTheCommandOnce() throws Exception {
        String contested = provider.placeFor(sandboxName("contested"));
        Callable<Transcript> attempt = () -> {
            Job job = provider.create(contested, FencingToken.FIRST).job("agent");
            job.start(sh("echo ran >>count; cat count").build());
            return Transcript.toEnd(job);
        };
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (var result : threads.invokeAll(Collections.nCopies(4, attempt))) {
                assertThat(result.get().ending()).isEqualTo(SUCCESS);
            }
            assertThat(attempt.call().stdout()).isEqualTo("ran\n");
        } finally {
            provider.destroy(contested);
        }
    }

    @Test
    void aJobWhoseSpoolIsDiscardedDoesNotStartAgain() throws Exception {
        Specs first = sh("echo ran >>count; echo said-$((6 * 7))");
        output(first);
        output(sh("echo said-$((7 * 7))"));
        sandbox.discardSpools(jobName(1)::equals);
        assertThat(storedFiles()).contains("said-49\n").doesNotContain("said-42\n");

        sandbox.job(jobName(1)).start(first.build());
        assertThat(Transcript.toEnd(sandbox.job(jobName(1))).ending()).isEqualTo(SUCCESS);
        assertThat(output(sh("cat count"))).isEqualTo("ran\n");
    }

    @Test
    void everyByteArrivesInOrderBeforeTheExit() throws Exception {
        byte[] noise = new byte[5_000_000];
        new Random(1).nextBytes(noise);
        Transcript result = run(sh("cat; printf last >&2; exit 7").stdin(noise));
        assertThat(result.stdoutBytes()).isEqualTo(noise);
        assertThat(result.stderr()).isEqualTo("last");
        assertThat(result.ending()).isEqualTo(new Spool.Exited(7, Spool.Cut.NONE));
    }

    @Test
    void anotherProviderResumesFromOffsets() throws Exception {
        try (var first = new Transcript(
                start(sh("printf abc >&2; printf one; read x; printf two").interactive())
                        .follow(0, 0))) {
            first.until("one");
        }
        provider.close();
        provider = newProvider();
        Job job = provider.find(place, FencingToken.FIRST).orElseThrow().job(jobName(1));
        try (var second = new Transcript(job.follow(2, 1))) {
            job.send(1, "\n".getBytes(UTF_8));
            assertThat(second.toEnd().stdout()).isEqualTo("etwo");
            assertThat(second.stderr()).isEqualTo("bc");
            assertThat(second.ending()).isEqualTo(SUCCESS);
        }
    }

    @Test
    void anOffsetPastTheOutputIsALoss() throws Exception {
        output(command("echo"));
        try (var transcript = new Transcript(sandbox.job(jobName(1)).follow(2, 0))) {
            assertThat(transcript.toEnd().ending()).isInstanceOf(Spool.Lost.class);
        }
    }

    @Test
    void neitherStreamStarvesTheOther() throws Exception {
        run(sh("head -c 2000000 /dev/zero; echo x >&2"));
        try (Spool spool = sandbox.job(jobName(1)).follow(0, 0)) {
            assertThat(List.of(spool.next(Duration.ZERO), spool.next(Duration.ZERO)))
                    .extracting(event -> ((Spool.Output) event).channel())
                    .containsExactlyInAnyOrder(Spool.Channel.values());
        }
    }

    @Test
    void aSilentJobIsQuietAndItsFollowerCanBeWoken() throws Exception {
        Job job = start(sh(sleeper));
        try (Spool spool = job.follow(0, 0)) {
            assertThat(spool.next(Duration.ofMillis(20))).isEqualTo(new Spool.Quiet());
            Thread.startVirtualThread(spool::wake);
            assertThat(spool.next(Duration.ofDays(1))).isEqualTo(new Spool.Quiet());
        }
        job.stop();
    }

    @Test
    void stopGivesEveryProcessTermAndTimeToAnswer() throws Exception {
        Job job = start(sh("""
                trap : TERM
                setsid sh -c 'trap "echo child; exit" TERM; %s & echo ready; wait'
                echo parent; exit 3
                """.formatted(sleeper)));
        try (var transcript = new Transcript(job.follow(0, 0)).until("ready")) {
            job.stop();
            job.stop();
            assertThat(transcript.toEnd().stdout()).isEqualTo("ready\nchild\nparent\n");
            assertThat(transcript.ending()).isEqualTo(new Spool.Exited(3, Spool.Cut.NONE));
        }
    }

    @Test
    void stopKillsAfterTheGrace() throws Exception {
        Job job = start(sh("trap '' TERM; echo ready; exec " + sleeper).grace(Duration.ofMillis(100)));
        try (var transcript = new Transcript(job.follow(0, 0)).until("ready")) {
            job.stop();
            assertThat(transcript.toEnd().ending()).isEqualTo(new Spool.Exited(137, Spool.Cut.NONE));
            assertThat(transcript.stderr()).isEmpty();
            assertNoSleeper();
        }
    }

    @Test
    void aStopStraightAfterStartNeedsNoGrace() throws Exception {
        for (int attempt = 0; attempt < 3; attempt++) {
            Job job = start(sh("exec " + sleeper));
            job.stop();
            assertThat(Transcript.toEnd(job).ending()).isEqualTo(new Spool.Exited(143, Spool.Cut.NONE));
        }
    }

    @Test
    void aJobStoppedBeforeItsStartNeverRuns() throws Exception {
        sandbox.job(jobName(1)).stop();
        assertThat(run(sh("touch ran")).ending()).isEqualTo(new Spool.Exited(143, Spool.Cut.NONE));
        assertThat(output(command("ls"))).isEmpty();
    }

    @Test
    void noDaemonOutlivesTheCommandOrHoldsUpItsExit() throws Exception {
        assertThat(output(sh("""
                mkfifo up
                (setsid env -i /bin/sh -c 'echo >up; exec %s' &)
                read x <up; setsid %s & echo done
                """.formatted(sleeper, sleeper)))).isEqualTo("done\n");
        assertNoSleeper();
    }

    @Test
    void oneJobsEndLeavesAnotherAlone() throws Exception {
        Job lasting = start(command("cat").interactive());
        output(command("true"));
        lasting.send(1, new byte[0]);
        assertThat(Transcript.toEnd(lasting).ending()).isEqualTo(SUCCESS);
    }

    @Test
    void fullPipesDoNotDeadlock() throws Exception {
        Transcript result = run(sh("head -c 262144 /dev/zero; head -c 262144 /dev/zero >&2; wc -c")
                .stdin(new byte[131072]));
        assertThat(result.stdout()).isEqualTo("\0".repeat(262144) + "131072\n");
        assertThat(result.stderr()).hasSize(262144);
        assertThat(output(command("true").stdin(new byte[1 << 20]))).isEmpty();
    }

    @Test
    void theStandardStreamsCanBeReopened() throws Exception {
        Transcript result = run(sh("echo a; cat /dev/stdin /dev/stdin >/dev/stdout; echo c >/dev/stderr")
                .stdin("b\n".getBytes(UTF_8)));
        assertThat(result.stdout()).isEqualTo("a\nb\n");
        assertThat(result.stderr()).isEqualTo("c\n");
    }

    @Test
    void messagesAreFedOnceAndInOrder() throws Exception {
        Job job = start(command("cat").stdin("0".getBytes(UTF_8)).interactive());
        try (var transcript = new Transcript(job.follow(0, 0))) {
            job.send(2, "2".getBytes(UTF_8));
            job.send(1, "1".getBytes(UTF_8));
            transcript.until("012");
            job.send(1, "again".getBytes(UTF_8));
            job.send(3, "3".getBytes(UTF_8));
            job.send(4, new byte[0]);
            assertThat(transcript.toEnd().stdout()).isEqualTo("0123");
            assertThat(transcript.ending()).isEqualTo(SUCCESS);
        }
    }

    @Test
    void aJobThatPassesTheOutputBoundIsEnded() throws Exception {
        assertThat(output(sh("head -c 1024 /dev/zero").bound(1024))).hasSize(1024);

        Transcript flood = run(sh("head -c 1025 /dev/zero; exec " + sleeper).bound(1024));
        assertThat(flood.stdout()).hasSize(1024);
        assertThat(flood.ending()).isEqualTo(new Spool.Exited(143, Spool.Cut.AT_BOUND));
        assertThat(run(sh("yes >&2").bound(1024)).stderr()).hasSize(1024);
    }

    @Test
    void aKilledSupervisorLosesTheJobAndEndsIt() throws Exception {
        Job job = start(sh("echo ready; exec " + sleeper).interactive());
        try (var transcript = new Transcript(job.follow(0, 0)).until("ready")) {
            killSupervisor();
            assertThat(transcript.toEnd().ending()).isInstanceOf(Spool.Lost.class);
            assertNoSleeper();
        }
        job.start(command("echo", "again").build());
        assertThat(Transcript.toEnd(job).stdout()).isEqualTo("ready\n");
    }

    @Test
    void destroyEndsARunningJob() throws Exception {
        Job job = start(sh("trap '' TERM; setsid %s & echo ready; wait".formatted(sleeper)));
        try (var transcript = new Transcript(job.follow(0, 0)).until("ready")) {
            provider.destroy(place);
            assertNoSleeper();
            assertThat(transcript.toEnd().ending()).isInstanceOf(Spool.Lost.class);
        }
    }

    @Test
    void secretsAreInNoFileOrArgument() throws Exception {
        String secret = UUID.randomUUID().toString();
        String setting = UUID.randomUUID().toString();
        Job job = start(sh("echo ${#KEY} ${#SETTING}; exec " + sleeper)
                .secrets(Map.of("KEY", secret))
                .env(Map.of("SETTING", setting)));
        try (var _ = new Transcript(job.follow(0, 0)).until("36 36")) {
            assertThat(storedFiles()).contains("36 36\n").noneMatch(content -> content.contains(secret));
            assertThat(commandLines())
                    .anyMatch(line -> line.contains(sleeper))
                    .noneMatch(line -> line.contains(secret) || line.contains(setting));
        }
        job.stop();
    }

    @Test
    void argumentsAndValuesStayText() throws Exception {
        var text = new StringBuilder("'\"$(touch x)`touch x` \\ % * 😀\n}\n# end ");
        for (char c = 1; c < 0x200; c++) {
            text.append(c);
        }
        String value = text.toString().repeat(50) + "\n\n";
        Specs spec = command("sh", "-c", "printf %s \"$1\" \"$A\" \"$B\"; ls", "sh", value);
        assertThat(output(spec.env(Map.of("A", value)).secrets(Map.of("B", value))))
                .isEqualTo(value.repeat(3));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start(command("true").env(Map.of("A;id", ""))));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start(command("true").secrets(Map.of("A", "a\0b"))));
    }

    @Test
    void theEnvironmentReachesOnlyTheCommand() throws Exception {
        var env = Map.of("PATH", "/nowhere", "IFS", "e/", "ENV", "/nowhere", "LD_PRELOAD", "/nowhere.so");
        Transcript result = run(command("/usr/bin/env").env(env));
        assertThat(result.ending()).isEqualTo(SUCCESS);
        assertThat(result.stderr().lines()).singleElement().asString().contains("/nowhere.so");
        assertThat(result.stdout().lines())
                .contains("PATH=/nowhere", "IFS=e/", "HOME=" + sandbox.home(), "PWD=" + sandbox.workspace());
        assertThat(result.stdout().lines().map(line -> line.split("=")[0]).filter(name -> !mayBeTheImages(name)))
                .isSubsetOf("PATH", "IFS", "ENV", "LD_PRELOAD", "HOME", "USER", "LANG", "TMPDIR", "PWD", "SHLVL", "_");
    }

    @Test
    void theCommandInheritsNoDescriptorAndIgnoresNoSignal() throws Exception {
        assertThat(output(sh("ls /proc/$$/fd; true"))).isEqualTo("0\n1\n2\n");
        assertThat(run(sh("kill -INT $$")).ending()).isEqualTo(new Spool.Exited(130, Spool.Cut.NONE));
        assertThat(run(sh("kill -PIPE $$")).ending()).isEqualTo(new Spool.Exited(141, Spool.Cut.NONE));
    }

    @Test
    void signallingItsOwnGroupDoesNotReachTheSupervisor() throws Exception {
        assertThat(run(sh("kill 0")).ending()).isEqualTo(new Spool.Exited(143, Spool.Cut.NONE));
    }

    @Test
    void aMissingProgramIsNamed() throws Exception {
        Transcript result = run(command("no-such-agent"));
        assertThat(result.ending()).isEqualTo(new Spool.Exited(127, Spool.Cut.NONE));
        assertThat(result.stderr()).startsWith("reins: cannot run no-such-agent: no such program");
    }

    @Test
    void jobsCanChangeWhatWasWrittenAndFilled() throws Exception {
        sandbox.write(List.of(file("old", "")));
        sandbox.fillWorkspace(directory ->
                Files.writeString(Files.createDirectory(directory.resolve("a")).resolve("filled"), "1"));
        sandbox.write(List.of(
                file("b/c/written", "overwritten"),
                file("b/c/written", "2"),
                new SandboxFile(SandboxFile.Root.HOME, "bin/tool", "#!/bin/sh\necho 3".getBytes(UTF_8), true)));
        assertThat(output(sh(
                        "set -e; ls; cat a/* b/c/*; ~/bin/tool; echo >>a/filled; echo >>b/c/written; rm -r a b ~/bin")))
                .isEqualTo("a\nb\n123\n");
    }

    @Test
    void writeRefusesLinksAndEscapes() throws Exception {
        output(sh("mkdir real; echo kept >real/file; ln -s real dir; ln -s real/file link; ln -s real/new dangling"));
        for (String path :
                List.of("dir/file", "link", "dangling", "../x", "real/../../x", sandbox.home() + "/x", "", ".")) {
            assertThatIOException().as(path).isThrownBy(() -> sandbox.write(List.of(file(path, "changed"))));
        }
        assertThat(output(sh("cat real/*"))).isEqualTo("kept\n");
    }

    @Test
    void aQuestionOutlastsItsFollowerAndTheFirstAnswerStands() throws Exception {
        Job job = startAtDesk("""
    cat "$DESK/note"; printf first | "$DESK/ask"
    head -c 900000 /dev/zero; echo before; read -r go; printf 'a\\0\\nb' | "$DESK/ask"
    """);
        try (var first = new Transcript(job.follow(0, 0))) {
            String id = first.nextQuestion().id();
            job.answer(id, "yes\n".getBytes(UTF_8));
            job.answer(id, "no\n".getBytes(UTF_8));
            first.until("before\n");
            job.send(1, "\n".getBytes(UTF_8));
            first.nextQuestion();
        }
        try (SandboxProvider successor = newProvider()) {
            Job adopted =
                    successor.find(place, FencingToken.FIRST).orElseThrow().job(jobName(0));
            try (var second = new Transcript(adopted.follow(0, 0))) {
                Spool.Question open = second.nextQuestion();
                assertThat(open.body()).asString(UTF_8).isEqualTo("a\0\nb");
                assertThat(second.stdout()).startsWith("noted\nyes\n").endsWith("before\n");
                adopted.answer(open.id(), "done".getBytes(UTF_8));
                assertThat(second.toEnd().ending()).isEqualTo(SUCCESS);
                assertThat(second.stdout()).endsWith("done");
            }
        }
    }

    @Test
    void largeQuestionsAskedAtOnceEachGetTheirOwnAnswer() throws Exception {
        Job job = startAtDesk("""
    for n in 1 2 3 4; do yes $n | head -c 300000 >q$n; "$DESK/ask" <q$n | cmp - q$n & done; wait
    """);
        try (var transcript = new Transcript(job.follow(0, 0))) {
            for (int asked = 0; asked < 4; asked++) {
                Spool.Question question = transcript.nextQuestion();
                job.answer(question.id(), question.body());
            }
            assertThat(transcript.toEnd().ending()).isEqualTo(SUCCESS);
            assertThat(transcript.stdout() + transcript.stderr()).isEmpty();
        }
    }

    @Test
    void garbageAndOverlongQuestionsAreSkippedAndAStopEndsTheWait() throws Exception {
        Job job = startAtDesk("""
    { echo '../../exit QQ== .'; echo '%s Q .'; head -c 5000000 /dev/zero; } >"$DESK/questions"
    head -c %d /dev/zero | "$DESK/ask" || head -c %d /dev/zero | "$DESK/ask"
    """.formatted(new UUID(0, 0), Spool.MAX_QUESTION_BYTES + 1, Spool.MAX_QUESTION_BYTES));
        try (var transcript = new Transcript(job.follow(0, 0))) {
            assertThat(transcript.nextQuestion().body().length).isEqualTo(Spool.MAX_QUESTION_BYTES);
            job.stop();
            assertThat(transcript.toEnd().ending()).isEqualTo(new Spool.Exited(143, Spool.Cut.NONE));
            assertThat(transcript.stderr()).contains("at most");
        }
        assertThat(Transcript.toEnd(job).unreadQuestions()).hasSize(1);
    }

    @Test
    void readsOutRegularFilesAsAJobWouldAndNothingElse() throws Exception {
        String odd = "-it's \n$(é)";
        String sum = output(command("sh", "-c", """
                head -c 3000000 /dev/urandom >"./$0"; : >empty; mkfifo fifo; ln -s "./$0" link; ln -s /dev/zero endless
                ln -s /etc/shadow shadow; sha256sum <link
                """, odd));
        Duration deadline = Duration.ofMinutes(1);

        for (String name : List.of(odd, "link")) {
            try (Download file = sandbox.read(sandbox.workspace() + "/" + name, deadline)) {
                assertThat(file.size()).isEqualTo(3_000_000);
                assertThat(sum)
                        .startsWith(HexFormat.of()
                                .formatHex(MessageDigest.getInstance("SHA-256").digest(file.readAllBytes())));
            }
        }
        try (Download file = sandbox.read(sandbox.workspace() + "/empty", deadline)) {
            assertThat(file.readAllBytes()).isEmpty();
        }
        for (String name : List.of("fifo", "endless", ".", provider.isolates() ? "shadow" : "missing")) {
            assertThatIOException()
                    .as(name)
                    .isThrownBy(() -> sandbox.read(sandbox.workspace() + "/" + name, deadline))
                    .isInstanceOf(Download.Unreadable.class);
        }
    }

    @Test
    void restraintsHoldOrAreRefused() throws Exception {
        sandbox.write(List.of(file("kept", "kept\n")));
        var readOnly = sh("cat kept; { touch new || rm kept || echo refused; } 2>/dev/null; touch ~/h \"$TMPDIR/t\"")
                .restraints(new Restraints(true, Map.of(), Map.of()));
        var etc = sh("cd /etc/agent; cat rules; { echo x >>rules || mv rules r || echo refused; } 2>/dev/null")
                .restraints(new Restraints(false, Map.of("agent/rules", "rule\n"), Map.of()));
        if (makesWorkspacesReadOnly()) {
            assertThat(output(readOnly)).isEqualTo("kept\nrefused\n");
        } else {
            assertThatIOException().isThrownBy(() -> start(readOnly)).withMessageContaining("isolation");
        }
        if (provider.isolates()) {
            assertThat(output(etc)).isEqualTo("rule\nrefused\n");
            assertThat(output(sh("touch new; test ! -e /etc/agent"))).isEmpty();
        } else {
            assertThatIOException().isThrownBy(() -> start(etc)).withMessageContaining("isolation");
        }
        assertThatIllegalArgumentException().isThrownBy(() -> new Restraints(false, Map.of("../x", ""), Map.of()));
        assertThatIllegalArgumentException().isThrownBy(() -> new Restraints(false, Map.of(), Map.of("ask", "")));
    }
}
