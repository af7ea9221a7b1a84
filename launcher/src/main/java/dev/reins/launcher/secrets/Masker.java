package dev.reins.launcher.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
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
    private static final int MAX_STRIDE = 16;
    private static final VarHandle FOUR_BYTES =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final byte[] STARS = "***".getBytes(UTF_8);
    private static final byte[] STARS_AS_NUMBERS = Spellings.asNumbers("**").getBytes(UTF_8);

    /** By their first four bytes, longest first. */
    private final Map<Integer, List<Needle>> needles = new HashMap<>();
    /** The four bytes at each of a needle's first {@code stride} places. It rules out nearly every place in a line. */
    private final long[] filter = new long[(1 << FILTER_BITS) / Long.SIZE];

    /** No needle is so short that it could lie between two places this far apart. */
    private final int stride;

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
        List<byte[]> all = needles.values().stream()
                .flatMap(List::stream)
                .map(Needle::bytes)
                .toList();
        stride = all.stream()
                .mapToInt(needle -> needle.length - (Integer.BYTES - 1))
                .reduce(MAX_STRIDE, Math::min);
        for (byte[] needle : all) {
            for (int at = 0; at < stride; at++) {
                int slot = slot(needle, at);
                filter[slot / Long.SIZE] |= 1L << slot;
            }
        }
    }

    private void add(String text, byte[] mask) {
        byte[] bytes = text.getBytes(UTF_8);
        needles.computeIfAbsent(fourAt(bytes, 0), _ -> new ArrayList<>()).add(new Needle(bytes, mask));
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
        for (int probe = from + stride - 1; probe <= to - Integer.BYTES; probe += stride) {
            int slot = slot(bytes, probe);
            Match match = (filter[slot / Long.SIZE] & (1L << slot)) == 0 ? null : findUpTo(bytes, probe, to);
            if (match != null) {
                return match;
            }
        }
        return null;
    }

    /** The first needle that starts at the probe or since the one before. */
    private @Nullable Match findUpTo(byte[] bytes, int probe, int to) {
        for (int start = probe - stride + 1; start <= probe; start++) {
            for (Needle needle : needles.getOrDefault(fourAt(bytes, start), List.of())) {
                int end = start + needle.bytes().length;
                if (end <= to && Arrays.equals(bytes, start, end, needle.bytes(), 0, needle.bytes().length)) {
                    return new Match(start, end, needle.mask());
                }
            }
        }
        return null;
    }

    private static int fourAt(byte[] bytes, int at) {
        return (int) FOUR_BYTES.get(bytes, at);
    }

    private static int slot(byte[] bytes, int at) {
        return (fourAt(bytes, at) * 0x9E3779B1) >>> (Integer.SIZE - FILTER_BITS);
    }
}
