package dev.reins.sandboxes.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.Download;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.Visitor;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A visitor to a sandbox on this host. Only in a job's own view are links safe to follow. */
record DirectoryVisitor(Layout layout, Confinement confinement) implements Visitor {
    @Override
    public String run(List<String> argv, Duration deadline) throws IOException {
        try (InputStream output = open(argv, deadline)) {
            return new String(output.readNBytes(MAX_OUTPUT_BYTES), UTF_8);
        }
    }

    @Override
    public Download read(String path, Duration deadline) throws IOException {
        return Download.of(path, open(Download.command(path, true), deadline));
    }

    @Override
    public Visitor.Ports ports() throws SandboxRefusal {
        throw new SandboxRefusal(
                SandboxRefusal.Kind.UNSUPPORTED,
                "Services need the docker or daytona provider. This sandbox shares the launcher's network, where a port could be anyone's.");
    }

    private InputStream open(List<String> argv, Duration deadline) throws IOException {
        Confinement.View view = confinement.view(layout);
        var words = new ArrayList<>(confinement.onlooker(layout));
        words.addAll(List.of("env", "-C", view.workspace()));
        view.env().forEach((name, value) -> words.add(name + "=" + value));
        words.addAll(argv);
        return Programs.open(words, deadline);
    }
}
