package dev.reins.sandboxes.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Spool;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** A job under supervisor.sh. It has no state but its spool. */
record SupervisedJob(DirectorySandbox sandbox, SpoolFiles files, String mark) implements Job {
    @Override
    public void start(JobSpec spec) throws IOException {
        if (Files.exists(files.started()) || Files.exists(files.cancel())) {
            return;
        }
        Confinement confinement = sandbox.confinement();
        if (spec.restraints().needsIsolation() && !confinement.isolates()) {
            throw new IllegalArgumentException(
                    "A read-only workspace and files under /etc need isolation. Use a provider that isolates, such as local.");
        }
        Confinement.View view = confinement.view(sandbox.layout());
        byte[] launch = Supervisor.launch(spec, view.workspace(), view.env(), mark);
        prepare();
        if (spec.restraints().hasDesk()) {
            Trees.touch(files.questions());
            files.desk().furnish(spec.restraints().deskFiles());
        }
        List<String> wrapper = confinement.wrapper(sandbox.layout(), files, spec);
        Trees.publish(files.script(), Supervisor.SCRIPT.getBytes(UTF_8));
        Trees.publish(files.stdin(), spec.stdin());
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
        if (number < 1) {
            throw new IllegalArgumentException("Messages are numbered from 1, not " + number);
        }
        prepare();
        Trees.ensureDirectory(files.inbox());
        Trees.publish(files.inbox().resolve(Integer.toString(number)), message);
        // Also for a repeat: the first sender may have died before ringing.
        Libc.ring(files.inboxBell());
    }

    @Override
    public void answer(String questionId, byte[] answer) throws IOException {
        prepare();
        files.desk().answer(questionId, answer);
    }

    @Override
    public void stop() throws IOException {
        try {
            if (files.prepare()) {
                Trees.touch(files.cancel());
            }
        } finally {
            // The bell works on a full disk too.
            Libc.ring(files.stopBell());
        }
    }

    @Override
    public boolean hasExited() {
        return Files.exists(files.exit());
    }

    private void prepare() throws IOException {
        if (!files.prepare()) {
            throw new IOException(
                    "The sandbox %s was removed.".formatted(sandbox.layout().directory()));
        }
    }
}
