package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.launcher.holder.GuardOrder;
import dev.reins.sandboxes.Guard;
import dev.reins.schemas.RunKey;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A run's model key in the care of its sandbox's guard, for a sandbox that cannot reach the launcher's holder. */
final class GuardedKey {
    private static final String MAC = "HmacSHA256";
    private static final int TOKEN_BYTES = 24;

    private GuardedKey() {}

    /** The same for every owner of the run, so that it need be stored nowhere. */
    static String token(RunKey run, String modelKey) {
        try {
            Mac mac = Mac.getInstance(MAC);
            mac.init(new SecretKeySpec(("reins guard " + modelKey).getBytes(UTF_8), MAC));
            return "reins-"
                    + HexFormat.of()
                            .formatHex(mac.doFinal((run.tenant() + "/" + run.runId()).getBytes(UTF_8)), 0, TOKEN_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** False if the sandbox has no guard. */
    static boolean hold(RunContext run, URI baseUrl, String modelKey) throws IOException, InterruptedException {
        Optional<Guard> guard = run.sandbox().guard();
        if (guard.isEmpty()) {
            return false;
        }
        String runId = run.key().runId();
        Deadline end = Deadline.total(run.request(), run.progress().startedAt());
        byte[] order = GuardOrder.of(runId, run.credentials().guardToken(), baseUrl, modelKey, end.at());
        int port = run.steps().await(null, end, () -> guard.get().hold(order));
        run.steps().note(new Note.Guarded(GuardOrder.url(port, runId)));
        return true;
    }

    /** Once the agent has ended. */
    static void release(RunContext run) {
        if (run.progress().guarded().isEmpty()) {
            return;
        }
        run.steps().confirm();
        try {
            Optional<Guard> guard = run.sandbox().guard();
            if (guard.isPresent()) {
                guard.get().release();
            }
        } catch (IOException e) {
            run.steps().warn("The sandbox's key holder may serve until the run's timeout. " + e.getMessage());
        }
    }
}
