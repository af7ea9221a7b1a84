package dev.reins.launcher.artifacts;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.launcher.secrets.Masker;
import dev.reins.schemas.Artifact;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunError;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decides which files to keep, from what artifacts.sh found. That ran where the agent did, so all is checked again. */
public final class Manifest {
    public static final int MAX_FILES = 1000;

    /** Enough for that many of Linux's longest paths. */
    public static final int MAX_BYTES = 5 << 20;

    /** The list is part of the run's final entry, which is one record. */
    private static final int MAX_LIST_BYTES = 384 * 1024;

    private static final Pattern LINE = Pattern.compile("(?s)([a-z]+) (\\d{1,18}) (-|[0-9a-f]{64}) (.+)");

    private final Map<String, Artifact> files = new LinkedHashMap<>();
    private final Set<RunError> faults = new LinkedHashSet<>();
    private final List<String> warnings = new ArrayList<>();
    private final long maxBytes;
    private final Masker masker;
    private long bytes;
    private long listBytes;

    public Manifest(byte[] text, long maxBytes, Masker masker) {
        this.maxBytes = maxBytes;
        this.masker = masker;
        Pattern.compile("\0")
                .splitAsStream(new String(text, ISO_8859_1))
                .filter(line -> !line.isEmpty())
                .forEach(this::read);
    }

    public List<Artifact> files() {
        return List.copyOf(files.values());
    }

    /** Why the run cannot hand back all that was asked for. */
    public List<RunError> faults() {
        return List.copyOf(faults);
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    public static RunError notKept(String path, String why) {
        return ErrorCode.ARTIFACT_FAILED.error("The artifact %s was not kept: %s".formatted(path, why));
    }

    private void read(String text) {
        Matcher line = LINE.matcher(text);
        if (!line.matches()) {
            garbled();
            return;
        }
        byte[] name = line.group(4).getBytes(ISO_8859_1);
        String path = spell(masker.mask(name));
        switch (line.group(1)) {
            case "unmatched" ->
                faults.add(ErrorCode.EXPECTATION_FAILED.error(
                        "No file in the workspace matches the artifact pattern %s. See the agent's result and the run's warnings, or correct `artifacts`."
                                .formatted(path)));
            case "outside" ->
                warnings.add("%s is a link that leads out of the workspace, so it is not an artifact.".formatted(path));
            case "unreadable" ->
                faults.add(notKept(path, "the sandbox's user may not read it. Have the agent correct its mode."));
            case "large" -> tooLarge(path);
            case "file" ->
                consider(
                        new Artifact(path, Long.parseLong(line.group(2)), line.group(3)),
                        masker.finds(name, name.length));
            default -> garbled();
        }
    }

    private void consider(Artifact file, boolean namesSecret) {
        int listed = Json.bytes(file).length;
        if (!Artifact.isPlain(file.path()) || file.sha256().equals("-")) {
            garbled();
        } else if (namesSecret) {
            faults.add(
                    notKept(file.path(), "its name holds one of the run's secrets. Have the agent name it otherwise."));
        } else if (files.containsKey(file.path())) {
            faults.add(notKept(
                    file.path(), "its name is not UTF-8, and is spelt as another's is. Have the agent rename it."));
        } else if (files.size() == MAX_FILES || listBytes + listed > MAX_LIST_BYTES) {
            faults.add(ErrorCode.ARTIFACT_FAILED.error(
                    "Not all artifacts were kept: a run may have %d, in a list of %d KiB. Narrow `artifacts`, or have the agent put the files in one archive."
                            .formatted(MAX_FILES, MAX_LIST_BYTES / 1024)));
        } else if (file.size() > maxBytes - bytes) {
            tooLarge(file.path());
        } else {
            files.put(file.path(), file);
            bytes += file.size();
            listBytes += listed;
        }
    }

    private void tooLarge(String path) {
        faults.add(notKept(
                path,
                "the run's artifacts would pass %d bytes. Narrow `artifacts`, or raise artifacts.maxGigabytes in the configuration."
                        .formatted(maxBytes)));
    }

    private void garbled() {
        faults.add(ErrorCode.ARTIFACT_FAILED.error(
                "The list of artifacts is garbled. Check that the sandbox has GNU's findutils, coreutils and sed."));
    }

    /** Each byte that is not UTF-8 becomes %XX. */
    private static String spell(byte[] name) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(name);
        CharBuffer out = CharBuffer.allocate(3 * name.length);
        while (decoder.decode(in, out, true).isError()) {
            out.put("%%%02X".formatted(in.get()));
        }
        return out.flip().toString();
    }
}
