package dev.reins.projector;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.Entry;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.Json;
import dev.reins.schemas.LauncherMessage;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.util.List;

/** The records that the projector's tests feed it. */
public final class Samples {
    private Samples() {}

    /** @param fields further fields of the request, each after a comma, with single quotes for double */
    public static byte[] submit(String runId, String fields) {
        return json("{'op': 'submit', 'request': {'runId': '%s', 'harness': 'exec', 'command': ['true'] %s}}"
                .formatted(runId, fields));
    }

    public static byte[] submitAgent(String runId, String fields) {
        return json("{'op': 'submit', 'request': {'runId': '%s', 'harness': 'codex', 'prompt': 'hi' %s}}"
                .formatted(runId, fields));
    }

    public static LauncherMessage.Profile launcher(String id, String boot, String host, int slots) {
        return Json.read(
                json(
                        "{'launcherId': '%s', 'bootId': '%s', 'hostId': '%s', 'pool': 'default', 'slots': %d, 'providers': ['local']}"
                                .formatted(id, boot, host, slots)),
                LauncherMessage.Profile.class);
    }

    /** One whose only provider is reached from any host. */
    public static LauncherMessage.Profile remoteLauncher(String id, String boot, String host, int slots, String site) {
        return Json.read(
                json(
                        "{'launcherId': '%s', 'bootId': '%s', 'hostId': '%s', 'pool': 'default', 'slots': %d, 'providers': ['daytona'], 'sites': {'daytona': '%s'}}"
                                .formatted(id, boot, host, slots, site)),
                LauncherMessage.Profile.class);
    }

    public static LauncherMessage.Heartbeat heartbeat(
            LauncherMessage.Profile launcher, LauncherMessage.Report... reports) {
        return new LauncherMessage.Heartbeat(launcher, List.of(reports), false);
    }

    public static LauncherMessage.Report finished(RunKey run, long epoch) {
        return new LauncherMessage.Report(run, epoch, LauncherMessage.Outcome.FINISHED, null);
    }

    public static Heritage heritage(String sandbox, String place) {
        return Json.read(json("{'sandbox': '%s', 'place': '%s'}".formatted(sandbox, place)), Heritage.class);
    }

    static byte[] admitted() {
        return json("{'type': 'Admitted', 'at': '1970-01-01T00:00:00Z', 'harness': 'codex', 'fingerprint': 'f'}");
    }

    static Entry status(long epoch, long seq, RunStatus status) {
        return entry(epoch, seq, Entry.STATUS, Json.bytes(StatusChange.to(status, null)), status.isFinal());
    }

    static Entry line(long epoch, long seq) {
        return entry(epoch, seq, Entry.STDOUT, new byte[1], false);
    }

    static Entry piece(long epoch, long seq, String singleQuoted, boolean more) {
        return new Entry(epoch, seq, seq * 1000, Entry.STDOUT, json(singleQuoted), more, false, 0, 0);
    }

    public static byte[] json(String singleQuoted) {
        return singleQuoted.replace('\'', '"').getBytes(UTF_8);
    }

    /** Entry n is written at second n. */
    private static Entry entry(long epoch, long seq, String kind, byte[] data, boolean last) {
        return new Entry(epoch, seq, seq * 1000, kind, data, false, last, 0, 0);
    }
}
