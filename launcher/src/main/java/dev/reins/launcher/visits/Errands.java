package dev.reins.launcher.visits;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.launcher.artifacts.SecretGuard;
import dev.reins.launcher.run.Scripts;
import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Download;
import dev.reins.sandboxes.Visitor;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Text;
import dev.reins.schemas.Visit;
import dev.reins.schemas.Visit.DirectoryEntry;
import dev.reins.schemas.WorkspacePath;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What errands.sh does in a sandbox for a viewer. All that comes back is the sandbox's word, and is checked and masked. */
record Errands(Visitor visitor, Masker masker) {

    private static final Duration LOOK_PATIENCE = Duration.ofSeconds(30);
    private static final Duration WORK_PATIENCE = Duration.ofSeconds(90);
    private static final long MAX_DOCUMENT_BYTES = 100 << 20;
    private static final int MAX_COMPLAINT_CHARS = 500;
    private static final Pattern ENTRY = Pattern.compile("(.) (\\d{1,18}) (.{1,255})", Pattern.DOTALL);
    private static final Pattern ADDRESS = Pattern.compile("([1-9]\\d{0,4}) (/[!-~]{0,2000})\\s*");

    sealed interface Sight {}

    record Directory(List<DirectoryEntry> entries, boolean truncated) implements Sight {}

    /** @param path absolute, and through no link */
    record File(String path) implements Sight {}

    record Address(int port, String path) {}

    private record Reply(String word, String text) {}

    /** @param path from the workspace, or empty */
    Sight look(String path) throws IOException {
        String inside = path.isEmpty() ? "." : WorkspacePath.relative("path", path);
        Reply reply = send(LOOK_PATIENCE, "look", inside, Integer.toString(Visit.Listing.MAX_ENTRIES + 1));
        return switch (reply.word()) {
            case "directory" -> directory(reply.text());
            case "file" -> new File(reply.text());
            case "missing" ->
                throw refusal(ErrorCode.NOT_FOUND, "The workspace has no %s. List its directory.", inside);
            case "outside" ->
                throw refusal(ErrorCode.FORBIDDEN, "%s is a link that leads out of the workspace.", inside);
            case "closed" ->
                throw refusal(ErrorCode.FORBIDDEN, "The sandbox's user may not read %s. Change its mode.", inside);
            case "special" ->
                throw refusal(ErrorCode.UNSUPPORTED, "%s is neither a regular file nor a directory.", inside);
            default -> throw silence("look at " + inside, LOOK_PATIENCE);
        };
    }

    private Directory directory(String records) {
        List<DirectoryEntry> entries = Stream.of(records.split("\0"))
                .map(ENTRY::matcher)
                .filter(Matcher::matches)
                .map(entry -> entry(entry.group(1), Long.parseLong(entry.group(2)), masker.mask(entry.group(3))))
                .toList();
        return new Directory(
                entries.stream().limit(Visit.Listing.MAX_ENTRIES).toList(), entries.size() > Visit.Listing.MAX_ENTRIES);
    }

    private static DirectoryEntry entry(String type, long size, String name) {
        return switch (type) {
            case "f" -> new DirectoryEntry(name, DirectoryEntry.Kind.FILE, size);
            case "d" -> new DirectoryEntry(name, DirectoryEntry.Kind.DIRECTORY, null);
            case "l" -> new DirectoryEntry(name, DirectoryEntry.Kind.LINK, null);
            default -> new DirectoryEntry(name, DirectoryEntry.Kind.OTHER, null);
        };
    }

    /** The PDF, which lies outside the workspace and outlasts any link to it. */
    File convert(File document) throws IOException {
        // A PDF is compressed, so a secret could not be found in it.
        try (Download content = visitor.read(document.path(), LOOK_PATIENCE)) {
            if (content.size() > MAX_DOCUMENT_BYTES) {
                throw refusal(
                        ErrorCode.TOO_LARGE,
                        "A document of over %s MiB is not converted. Download it.",
                        Long.toString(MAX_DOCUMENT_BYTES >> 20));
            }
            new SecretGuard(content, masker).transferTo(OutputStream.nullOutputStream());
        }
        Reply reply = send(WORK_PATIENCE, "convert", document.path());
        return switch (reply.word()) {
            case "file" -> new File(reply.text());
            case "lacking" -> throw lacking("convert documents");
            case "failed" ->
                throw refusal(
                        ErrorCode.UNSUPPORTED, "The file could not be converted, so download it. %s", complaint(reply));
            default -> throw silence("convert the file", WORK_PATIENCE);
        };
    }

    Address start(String service) throws IOException {
        Reply reply = send(WORK_PATIENCE, "start", service);
        Matcher address = ADDRESS.matcher(reply.text());
        if (reply.word().equals("started") && address.matches()) {
            return new Address(Integer.parseInt(address.group(1)), address.group(2));
        }
        throw switch (reply.word()) {
            case "lacking" -> lacking("start the " + service);
            case "failed", "started" ->
                refusal(
                        ErrorCode.UNSUPPORTED,
                        "The " + service + " did not start in the sandbox. %s",
                        complaint(reply));
            default -> silence("start the " + service, WORK_PATIENCE);
        };
    }

    private Reply send(Duration deadline, String... arguments) throws IOException {

        String[] words = visitor.run(Scripts.argv("errands", arguments), deadline)
                .lines()
                .reduce("", (_, line) -> line)
                .split(" ", 2);
        try {
            return new Reply(
                    words[0],
                    words.length < 2 ? "" : new String(Base64.getDecoder().decode(words[1]), UTF_8));
        } catch (IllegalArgumentException cutShort) {
            return new Reply("", "");
        }
    }

    private String complaint(Reply reply) {
        return Text.cap(masker.mask(reply.text()).strip(), MAX_COMPLAINT_CHARS);
    }

    private Refusal lacking(String purpose) {
        return refusal(
                ErrorCode.UNSUPPORTED,
                "This sandbox cannot %s. That takes Reins's full sandbox image, on docker or daytona: see docs/image.md.",
                purpose);
    }

    private Refusal silence(String purpose, Duration deadline) {
        return new Refusal(
                ErrorCode.UNAVAILABLE,
                masker.mask("The sandbox did not %s within %d s, or is being removed. Try again."
                        .formatted(purpose, deadline.toSeconds())));
    }

    private Refusal refusal(ErrorCode code, String template, String detail) {
        return new Refusal(code, template.replace("%s", masker.mask(detail)).strip());
    }
}
