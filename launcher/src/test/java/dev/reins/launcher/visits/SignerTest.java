package dev.reins.launcher.visits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.launcher.visits.Signer.Verdict;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class SignerTest {
    private static final Instant EXPIRY = Instant.parse("2040-01-01T00:00:00Z");
    private static final Instant BEFORE = EXPIRY.minusMillis(1);

    private final Signer signer = new Signer();
    private final String token = signer.sign(EXPIRY);

    @Test
    void aTokenIsAHostLabelOfItsOwnThatHoldsUntilItsExpiry() {
        assertThat(token).matches("[a-z0-9]{1,63}").isNotEqualTo(signer.sign(EXPIRY));
        assertThat(signer.judge(token, BEFORE)).isEqualTo(Verdict.VALID);
        assertThat(signer.judge(token, EXPIRY)).isEqualTo(Verdict.EXPIRED);
    }

    @Test
    void anyChangeAndAnotherLaunchersKeyAreRefused() {
        for (int at = 0; at < token.length(); at++) {
            char[] altered = token.toCharArray();
            altered[at] = altered[at] == '0' ? '1' : '0';
            assertThat(signer.judge(new String(altered), BEFORE)).isEqualTo(Verdict.NOT_OURS);
        }
        assertThat(List.of("", token.substring(2), token + "00", "x." + token, new Signer().sign(EXPIRY)))
                .allMatch(other -> signer.judge(other, BEFORE) == Verdict.NOT_OURS);
    }
}
