package dev.reins.sandboxes;

import static dev.reins.sandboxes.Specs.sh;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;

/**
 * What providers of containers promise, on an image whose user has sudo. It looks inside through jobs that run as root.
 * A container is slow to make, so a test hands its own on to the next, unless it removed it or gave it to another
 * owner. The service must therefore outlast the test class.
 */
public abstract class RemoteProviderContract extends SandboxProviderContract {
    private static final Map<Class<?>, Queue<Held>> SPARES = new ConcurrentHashMap<>();

    private final String unique = UUID.randomUUID().toString().substring(0, 8);
    private Held held;
    private String stem = unique;
    private int looks;

    private record Held(SandboxProvider provider, String stem, String place, Sandbox sandbox) {}

    @BeforeEach
    @Override
    protected void createSandbox() throws Exception {
        held = spares(getClass()).poll();
        if (held == null) {
            super.createSandbox();
            held = new Held(provider, stem, place, sandbox);
        }
        provider = held.provider();
        stem = held.stem();
        place = held.place();
        sandbox = held.sandbox();
    }

    @AfterEach
    @Override
    protected void destroySandbox() throws Exception {
        if (held.equals(new Held(provider, stem, place, sandbox)) && canBeEmptied()) {
            spares(getClass()).add(held);
        } else {
            provider.destroy(place);
            provider.close();
        }
    }

    @AfterAll
    static void destroySpares(TestInfo info) throws IOException {
        for (Held spare : spares(info.getTestClass().orElseThrow())) {
            spare.provider().destroy(spare.place());
            spare.provider().close();
        }
    }

    private static Queue<Held> spares(Class<?> contract) {
        return SPARES.computeIfAbsent(contract, _ -> new ConcurrentLinkedQueue<>());
    }

    private boolean canBeEmptied() throws InterruptedException {
        try {
            sandbox.fillWorkspace(_ -> {});
            return true;
        } catch (IOException _) {
            return false;
        }
    }

    @Override
    protected String sandboxName(String name) {
        return "reins-test-" + stem + "-" + name;
    }

    @Override
    protected String jobName(int number) {
        return unique + "-" + number;
    }

    @Override
    protected boolean mayBeTheImages(String variable) {
        return !variable.matches("(SUDO|DAYTONA)_.*|HOSTNAME|[a-z].*");
    }

    @Override
    protected void killSupervisor() throws Exception {
        asRoot("pkill -KILL -o -f '[/]%s/supervisor.sh run'".formatted(jobName(1)));
    }

    @Override
    protected List<String> commandLines() throws Exception {
        try {
            return asRoot("ps -eww -o args").lines().toList();
        } catch (IOException e) {
            assertThat(e).hasMessageContaining("removed");
            return List.of();
        }
    }

    /** Large files are the payloads of other tests, and would be slow to fetch. */
    @Override
    protected List<String> storedFiles() throws Exception {
        return List.of(asRoot("""
                find /var/lib/reins /var/log /tmp /root /home /workspace -type f -size -40 -mmin -5 \\
                    ! -name supervisor.sh ! -path '*-look-*' -print0 |
                    xargs -0 sed -sz '$s/$/<end of file>/' 2>/dev/null | tr -d '\\0'
                """).split("<end of file>"));
    }

    private String asRoot(String script) throws Exception {
        Job job = sandbox.job(unique + "-look-" + ++looks);
        job.start(sh(script).restraints(Restraints.AS_ROOT).build());
        Transcript result = Transcript.toEnd(job);
        assertThat(result.ending()).as(result.stderr()).isEqualTo(SUCCESS);
        return result.stdout();
    }

    @Test
    void aJobIsNotRootAndCannotReadItsSpool() throws Exception {
        String spool = sandbox.desk(jobName(1)).replaceFirst("/desk$", "");
        assertThat(output(sh("""
                [ "$(id -u)" != 0 ] && [ "$HOME" = "$(getent passwd "$USER" | cut -d : -f 6)" ] && pwd
                { cat "$SPOOL/stdout" || ls "$SPOOL" || touch "$SPOOL/exit" || echo refused; } 2>/dev/null
                """).env(Map.of("SPOOL", spool)))).isEqualTo("/workspace\nrefused\n");
    }

    @Test
    void aDaemonStartedWithSudoNeitherHoldsUpTheEndNorSurvivesIt() throws Exception {
        assertThat(output(sh("""
                mkfifo up
                sudo -n setsid -f prlimit --locks=unlimited sh -c 'echo >up; exec %s'
                read x <up; echo done
                """.formatted(sleeper)))).isEqualTo("done\n");
        assertNoSleeper();
    }

    @Test
    void aToolIsInstalledOnceForEveryUserToRunAndNoneToChange(@TempDir Path directory) throws Exception {
        Path tool = Files.createDirectory(directory.resolve("tool's " + unique));
        byte[] bulk = new byte[100_000];
        new Random(1).nextBytes(bulk);
        Files.write(tool.resolve("bulk"), bulk);
        Path program = Files.writeString(tool.resolve("n".repeat(120)), "#!/bin/sh\necho first");
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
        Files.createSymbolicLink(tool.resolve("run"), program.getFileName());
        Specs use = sh("cd \"$TOOL\"; ./run; wc -c <bulk; touch run new 2>/dev/null; ls | wc -l")
                .env(Map.of("TOOL", sandbox.toolPath(tool)))
                .tools(tool);
        assertThat(output(use)).isEqualTo("first\n100000\n3\n");

        Files.writeString(program, "#!/bin/sh\necho second");
        assertThat(output(use)).startsWith("first\n");
    }

    @Test
    void aReadOnlyWorkspaceHoldsAgainstSudoAndIsGivenBackAsItWas() throws Exception {
        if (!makesWorkspacesReadOnly()) {
            return;
        }
        String listing = "find . -printf '%p %u %g %m\\n' | sort";
        String before =
                output(sh("git init -q . 2>/dev/null; echo own >own; chmod 600 own; mkdir -m 777 open; " + listing));
        assertThat(output(sh("""
                cat own; git status --short
                { sudo -n touch new || chmod 777 . || touch open/new || echo x >>own || echo refused; } 2>/dev/null
                """).restraints(new Restraints(true, Map.of(), Map.of()))))
                .isEqualTo("own\n?? own\nrefused\n");
        assertThat(output(sh(listing))).isEqualTo(before);
    }
}
