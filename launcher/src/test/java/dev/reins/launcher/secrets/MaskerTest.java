package dev.reins.launcher.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MaskerTest {
    @Test
    void everySpellingIsFoundWhereverItLiesBetweenTheProbes() {
        for (int length = Spellings.MIN_BYTES; length <= 44; length += 5) {
            var masker = new Masker(List.of("Zq7/ké+Xw9_Lm2Tb8Rv4Hn6Jc3Pd5Fg1Ks0YaEuIoWxQ".substring(0, length)));
            for (String spelling : masker.spellings()) {
                for (int before = 0; before <= 33; before++) {
                    byte[] line = ("~".repeat(before) + spelling).getBytes(UTF_8);
                    assertThat(new String(masker.mask(line), UTF_8))
                            .as("%s after %d", spelling, before)
                            .matches("~{%d}(\\*\\*\\*|42,42)".formatted(before));
                }
            }
        }
    }
}
