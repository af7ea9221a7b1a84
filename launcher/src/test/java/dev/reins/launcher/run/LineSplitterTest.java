package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.launcher.secrets.Masker;
import dev.reins.schemas.Entry;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class LineSplitterTest {
    private static final int PIECE = Entry.MAX_DATA_BYTES;
    private static final String SECRET = "s3cr/t \"é\"~";
    private static final Masker MASKER = new Masker(List.of(SECRET));
    /** Written out as other programs print them. */
    private static final List<String> SPELLINGS = List.of(
            SECRET,
            "s3cr/t \\\"é\\\"~",
            "s3cr/t \\\"\\u00e9\\\"~",
            "s3cr\\/t \\\"é\\\"~",
            "s3cr%2Ft%20%22%C3%A9%22~",
            "s3cr%2Ft+%22%C3%A9%22%7E",
            "733363722f742022c3a9227e",
            Base64.getEncoder().encodeToString(SECRET.getBytes(UTF_8)));

    /** @param text the piece and its newline, a character for each byte */
    private record Piece(String text, long offsetAfter) {}

    @Property(seed = "1", tries = 30)
    void anyBytesInAnyChunksRejoinExactly(@ForAll long seed) {
        var random = new Random(seed);
        byte[] spool = spool(random, "\r");

        List<Piece> pieces = split(spool, 0, Masker.NONE, random);

        assertThat(Arrays.mismatch(joined(pieces).getBytes(ISO_8859_1), spool)).isEqualTo(-1);
        assertThat(pieces.getLast().offsetAfter()).isEqualTo(spool.length);
    }

    @Property(seed = "2", tries = 15)
    void aNewOwnerGoesOnWithTheSamePieces(@ForAll long seed) {
        var random = new Random(seed);
        byte[] spool = spool(random, SECRET);
        List<Piece> pieces = split(spool, 0, MASKER, random);

        for (int i = 0; i < pieces.size(); i++) {
            List<Piece> resumed = split(spool, (int) pieces.get(i).offsetAfter(), MASKER, random);
            assertThat(resumed.equals(pieces.subList(i + 1, pieces.size())))
                    .as("after piece %d", i)
                    .isTrue();
        }
    }

    @Test
    void eachSpellingIsMaskedWhereverAPieceEnds() {
        SPELLINGS.forEach(spelling -> assertMaskedAtEveryCut(MASKER, spelling, "***"));
        assertMaskedAtEveryCut(MASKER, "115,51,99,114,47,116,32,34,195,169,34,126", "42,42");
    }

    @Test
    void secretsThatOverlapAreMaskedWhereverAPieceEnds() {
        assertMaskedAtEveryCut(new Masker(List.of("first-shared", "shared-second")), "first-shared-second", "***");
    }

    @Test
    void aSecretIsMaskedByItsLinesAndWithoutItsLineEnd() {
        var masker = new Masker(List.of("line-one\r\nline-two", "pin42\n"));
        assertThat(masker.mask("line-two, pin42")).isEqualTo("***, ***");
    }

    @Test
    void aLongTextIsCutBetweenCharacters() {
        List<Piece> pieces = split(("x" + "😀".repeat(PIECE / 2)).getBytes(UTF_8), 0, Masker.NONE, new Random(1));
        assertThat(pieces).extracting(Piece::offsetAfter).containsExactly(PIECE - 3L, 2L * PIECE - 3, 2L * PIECE + 1);
    }

    private static void assertMaskedAtEveryCut(Masker masker, String printed, String mask) {
        for (int before = 0; before <= printed.getBytes(UTF_8).length; before++) {
            byte[] line = (".".repeat(PIECE - before) + printed + ".".repeat(300)).getBytes(UTF_8);
            assertThat(joined(split(line, 0, masker, new Random(before))).substring(PIECE - before))
                    .as("%s cut after %d bytes", printed, before)
                    .isEqualTo(mask + ".".repeat(300));
        }
    }

    /** Lines of random bytes, empty, short, or about one or two pieces long; the last may lack its newline. */
    private static byte[] spool(Random random, String lineEnd) {
        var spool = new ByteArrayOutputStream();
        for (int line = 0; line < 4; line++) {
            byte[] bytes = new byte[Math.max(0, random.nextInt(3) * PIECE + random.nextInt(-8, 4))];
            random.nextBytes(bytes);
            spool.writeBytes(new String(bytes, ISO_8859_1).replace('\n', ' ').getBytes(ISO_8859_1));
            spool.writeBytes((lineEnd + "\n".repeat(random.nextInt(3))).getBytes(UTF_8));
        }
        return spool.toByteArray();
    }

    /** Chunks are of any size, and a few bytes long where a piece may end. */
    private static List<Piece> split(byte[] spool, int from, Masker masker, Random random) {
        List<Piece> pieces = new ArrayList<>();
        var splitter = new LineSplitter(from, masker, (piece, more, after) -> {
            assertThat(piece.length).isLessThanOrEqualTo(PIECE);
            pieces.add(new Piece(new String(piece, ISO_8859_1) + (more ? "" : "\n"), after));
        });
        for (int at = from; at < spool.length; ) {
            int toCut = Math.min(at % PIECE, PIECE - at % PIECE);
            int end = Math.min(spool.length, at + 1 + random.nextInt(8 + toCut * 3 / 2));
            splitter.feed(Arrays.copyOfRange(spool, at, end));
            at = end;
        }
        splitter.finish();
        return pieces;
    }

    private static String joined(List<Piece> pieces) {
        return pieces.stream().map(Piece::text).collect(Collectors.joining());
    }
}
