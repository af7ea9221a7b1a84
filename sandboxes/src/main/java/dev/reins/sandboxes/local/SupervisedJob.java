package dev.reins.sandboxes.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.Spool;
import dev.reins.sandboxes.supervisor.Supervisor;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/**
 * A job under supervisor.sh. It has no state but its spool.
 *
 * @param held the spool through the owner's link. The supervisor outlasts owners, so it is given the plain path
 */
record SupervisedJob(DirectorySandbox sandbox, SpoolFiles files, SpoolFiles held, String mark) implements Job {
    @Override
    public void start(JobSpec spec) throws IOException {
        if (Files.exists(files.started()) || Files.exists(files.cancel())) {
            return;
        }
        Confinement confinement = sandbox.confinement();
        if (spec.restraints().needsIsolation() && !confinement.isolates()) {
            throw new SandboxRefusal(
                    SandboxRefusal.Kind.UNSUPPORTED,
                    "A read-only workspace, an allow list and files under /etc need isolation. Use a provider that isolates, such as local.");
        }
        Confinement.View view = confinement.view(sandbox.layout());
        byte[] launch = Supervisor.launch(spec, view.workspace(), view.env(), mark);
        prepare();
        if (spec.restraints().hasDesk()) {
            Trees.touch(held.questions());
            held.desk().furnish(spec.restraints().deskFiles());
        }
        List<String> wrapper = confinement.wrapper(sandbox.layout(), files, spec);
        Trees.publish(held.script(), Supervisor.SCRIPT.getBytes(UTF_8));
        if (spec.stdin().length > 0) {
            Trees.publish(held.stdin(), spec.stdin());
        }
        String purpose = "start the job in " + files.directory();
        String message = Programs.start(
                purpose,
                Supervisor.command(files.script(), files.directory(), mark, spec, confinement.isolates(), wrapper),
                launch);
        if (!Files.exists(files.started())) {
            throw new IOException(
                    "Cannot %s: %s".formatted(purpose, message.isEmpty() ? "its supervisor was killed" : message));
        }
    }

    @Override
    public Spool follow(long stdoutOffset, long stderrOffset) throws IOException {
        return FileSpool.open(files, sandbox.watcher(), stdoutOffset, stderrOffset);
    }

    @Override
    public void send(int number, byte[] message) throws IOException {
        String name = Supervisor.messageName(number);
        prepare();
        Trees.ensureDirectory(held.inbox());
        Trees.publish(held.inbox().resolve(name), message);
        // Also for a repeat: the first sender may have died before ringing.
        Libc.ring(held.inboxBell());
    }

    @Override
    public void answer(String questionId, byte[] answer) throws IOException {
        prepare();
        held.desk().answer(questionId, answer);
    }

    @Override
    public void stop() throws IOException {
        try {
            if (held.prepare()) {
                Trees.touch(held.cancel());
            }
        } finally {
            // The bell works on a full disk too.
            Libc.ring(held.stopBell());
        }
    }

    @Override
    public boolean hasExited() {
        return Files.exists(files.exit());
    }

    @Override
    public List<String> blockedHosts() throws IOException {
        return Files.exists(files.blocked()) ? Files.readAllLines(files.blocked()) : List.of();
    }

    private void prepare() throws IOException {
        if (!held.prepare()) {
            throw new IOException("The sandbox %s was removed, or has a later owner."
                    .formatted(sandbox.layout().directory()));
        }
    }
}
