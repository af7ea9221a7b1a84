package dev.reins.launcher.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Replaces a run's secrets, in all their {@link Spellings}, with asterisks. Masking never makes a line longer. */
public final class Masker {
    public static final Masker NONE = new Masker(List.of());

    private static final int FILTER_BITS = 18;
    private static final byte[] STARS = "***".getBytes(UTF_8);
    private static final byte[] STARS_AS_NUMBERS = Spellings.asNumbers("**").getBytes(UTF_8);

    /** By their first four bytes, longest first. */
    private final Map<Integer, List<Needle>> needles = new HashMap<>();
    /** Lets nearly every position be passed over without a look-up. */
    private final BitSet filter = new BitSet();

    private final Set<String> plain = new LinkedHashSet<>();
    private int longest;

    private record Needle(byte[] bytes, byte[] mask) {}

    private record Match(int start, int end, byte[] mask) {}

    public Masker(Collection<String> secrets) {
        for (String secret : secrets) {
            if (secret.getBytes(UTF_8).length >= Spellings.MIN_BYTES) {
                Spellings.parts(secret).stream()
                        .filter(part -> part.length() >= Spellings.MIN_BYTES)
                        .forEach(plain::add);
                for (String text : Spellings.asText(secret)) {
                    add(text, STARS);
                    add(Spellings.asNumbers(text), STARS_AS_NUMBERS);
                }
            }
        }
        needles.values().forEach(list -> list.sort(Comparator.comparingInt(needle -> -needle.bytes().length)));
    }

    private void add(String text, byte[] mask) {
        byte[] bytes = text.getBytes(UTF_8);
        int head = ByteBuffer.wrap(bytes).getInt();
        needles.computeIfAbsent(head, _ -> new ArrayList<>()).add(new Needle(bytes, mask));
        filter.set(slot(head));
        longest = Math.max(longest, bytes.length);
    }

    /** The secrets as they are, and the lines of those that have several. */
    public List<String> plainSecrets() {
        return List.copyOf(plain);
    }

    /** Every text that is masked. None spans lines. */
    public List<String> spellings() {
        return needles.values().stream()
                .flatMap(List::stream)
                .map(needle -> new String(needle.bytes(), UTF_8))
                .toList();
    }

    /** How far past a cut one must be able to see in order to know that it splits no secret. */
    public int lookAhead() {
        return longest;
    }

    public byte[] mask(byte[] line) {
        Match match = find(line, 0, line.length);
        if (match == null) {
            return line;
        }
        var out = new ByteArrayOutputStream(line.length);
        int done = 0;
        for (; match != null; match = find(line, match.start() + 1, line.length)) {
            if (match.start() > done || done == 0) {
                out.write(line, done, match.start() - done);
                out.writeBytes(match.mask());
            }
            done = Math.max(done, match.end());
        }
        out.write(line, done, line.length - done);
        return out.toByteArray();
    }

    /** Whether the first {@code length} bytes hold a secret. */
    public boolean finds(byte[] bytes, int length) {
        return find(bytes, 0, length) != null;
    }

    public String mask(String text) {
        return new String(mask(text.getBytes(UTF_8)), UTF_8);
    }

    /**
     * The cut itself, or the start of the secret that it would split. Secrets that overlap count as one, unless they
     * fill the whole piece. The line lies in {@code [from, to)}.
     */
    public int safeCut(byte[] bytes, int from, int cut, int to) {
        int visible = Math.min(to, cut + longest);
        int start = from;
        int end = from;
        Match match = find(bytes, from, visible);
        for (; match != null && match.start() < cut; match = find(bytes, match.start() + 1, visible)) {
            if (match.start() >= end) {
                start = match.start();
            }
            end = Math.max(end, match.end());
        }
        return end > cut && start > from ? start : cut;
    }

    private @Nullable Match find(byte[] bytes, int from, int to) {
        if (longest == 0) {
            return null;
        }
        int head = 0;
        for (int i = from; i < to; i++) {
            head = (head << 8) | (bytes[i] & 0xFF);
            int start = i - (Integer.BYTES - 1);
            if (start >= from && filter.get(slot(head))) {
                for (Needle needle : needles.getOrDefault(head, List.of())) {
                    int end = start + needle.bytes().length;
                    if (end <= to && Arrays.equals(bytes, start, end, needle.bytes(), 0, needle.bytes().length)) {
                        return new Match(start, end, needle.mask());
                    }
                }
            }
        }
        return null;
    }

    private static int slot(int head) {
        return (head * 0x9E3779B1) >>> (Integer.SIZE - FILTER_BITS);
    }
}
