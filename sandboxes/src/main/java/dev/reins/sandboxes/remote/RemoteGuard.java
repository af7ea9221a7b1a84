package dev.reins.sandboxes.remote;

import dev.reins.sandboxes.Guard;
import java.io.IOException;
import java.util.Optional;

/** The guard of Reins's own image, reached through its one sudo rule. */
record RemoteGuard(RemoteSandbox sandbox, String publicKey) implements Guard {
    static Optional<Guard> of(RemoteSandbox sandbox) throws IOException {
        return sandbox.options().guardTrust().publicKey(() -> ask(sandbox)).map(key -> new RemoteGuard(sandbox, key));
    }

    private static Optional<String> ask(RemoteSandbox sandbox) throws IOException {
        Facts facts = sandbox.facts();
        // Where scripts are root and the box is not sealed, so is any job that wants to be.
        return !facts.guarded() || (facts.root() && !sandbox.options().sealed())
                ? Optional.empty()
                : sandbox.shell()
                        .run("reach the sandbox's second user through sudo", script(sandbox, "guard_identity"))
                        .find("guard");
    }

    @Override
    public int hold(byte[] order) throws IOException {
        return sandbox.shell()
                .runWithSecret(
                        "start the sandbox's key holder", script(sandbox, "guard_hold"), Seal.of(order, publicKey))
                .find("port")
                .filter(port -> port.matches("\\d{1,5}"))
                .map(Integer::parseInt)
                .orElseThrow(() -> new IOException("The sandbox's key holder named no port."));
    }

    @Override
    public void release() throws IOException {
        try {
            sandbox.shell().run("end the sandbox's key holder", script(sandbox, "guard_release"));
        } catch (Box.Gone | Shell.Fenced _) {
            // It has ended with its box, or is another's to end.
        }
    }

    private static Script script(RemoteSandbox sandbox, String function) {
        return sandbox.script(function).withArguments(sandbox.facts().asUser());
    }
}
